import { get, remove } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { unlessGone } from "../api/problem.js";
import { write } from "../api/writes.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, moment, plural } from "../ui/format.js";
import { notify, report } from "../ui/notices.js";
import { NOT_YOURS } from "./batch.js";
import { stopSending } from "./sending.js";

const AT_A_TIME = 12;
const POLL_MS = 3000;

export const linkToBatch = (batch) => `#documents/check?${new URLSearchParams({ batch })}`;

export function batchList() {
  let [limit, timer] = [AT_A_TIME, null];
  const list = h("ul.shelf", { "data-empty": "None yet." });
  const older = button("Show older batches", () => refresh((limit += 4 * AT_A_TIME)), {
    hidden: true,
  });

  const { now: refresh, cancel } = newestOnly({
    ask: () => get("piles", { limit }),
    show({ items, next_cursor }) {
      fill(list, items.map(item));
      older.hidden = !next_cursor;
      clearTimeout(timer);
      if (items.some(({ done, total }) => done < total)) timer = setTimeout(refresh, POLL_MS);
    },
    fail: report,
  });

  function item({ batch, done, total, created_at }) {
    const progress = `${done < total ? `${count(done)} read of ` : ""}${plural(total, "page")}`;
    return h(
      "li",
      h(
        "div",
        h("a", { href: linkToBatch(batch) }, h("bdi", batch)),
        h("small", `${progress} · ${moment(created_at)}`),
      ),
      button("Delete", () => discard(batch), { class: "quiet", "aria-label": `Delete ${batch}` }),
    );
  }

  async function discard(batch) {
    if (!confirm(`Delete “${batch}” for good, with its pages and corrections?`)) return;
    stopSending(batch);
    await write("documents", async () => {
      for (let cursor; cursor !== null;) {
        const { items, next_cursor } = await get("documents", { batch, cursor });
        for (const { id } of items) await remove(`documents/${id}`).catch(unlessGone);
        cursor = next_cursor;
      }
    });
    if ((await get("piles", { batch })).items.length) notify(NOT_YOURS);
    refresh();
  }

  function stop() {
    cancel();
    clearTimeout(timer);
  }

  return { element: h(".stack", list, older), refresh, stop };
}
