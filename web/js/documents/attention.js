// Accounting for every file and sheet: those on their way, and those that went wrong.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { capitalised, count, plural } from "../ui/format.js";
import { dismiss, sendFiles, stopSending, transfersTo } from "./sending.js";

const QUIET = { class: "quiet" };

export function attention({ onPick, onRemove }) {
  const [progress, list, summary] = [h(".progress"), h("ul"), h("summary")];
  const removeAll = h("div");
  const troubles = h("details.attention", summary, list, removeAll);
  let listed = null;

  function show(pile) {
    showProgress(pile);
    const unsent = transfersTo(pile.batch, "refused", "duplicate");
    const troubled = pile.troubled;
    // Drawn again only on news, so that no button moves under the hand.
    const news = [
      pile.batch,
      unsent.map(({ file }) => file.name),
      troubled.map(({ id, problems }) => [id, problems]),
    ];
    if (listed === (listed = JSON.stringify(news))) return;

    const parts = [
      [unsent, "file", "not added"],
      [troubled, "sheet", "with a problem"],
    ];
    summary.textContent = parts
      .filter(([some]) => some.length)
      .map(([some, noun, what]) => `${plural(some.length, noun)} ${what}`)
      .join(", ");
    troubles.hidden = !summary.textContent;
    troubles.open ||= unsent.length > 0;
    fill(list, unsent.map(unsentFile), troubled.map(troubledSheet));
    const useless = troubled.filter(({ fields }) => !fields.length);
    const label = `Remove the ${count(useless.length)} with nothing read`;
    fill(removeAll, useless.length > 1 && button(label, () => onRemove(useless)));
  }

  function showProgress(pile) {
    const waiting = transfersTo(pile.batch, "waiting").length;
    const { done = 0, total = 0 } = pile.about ?? {};
    const idle =
      pile.isReading &&
      !pile.sheets.some(({ pages }) => pages.some(({ state }) => state === "reading"));
    const words = [
      waiting && `Sending ${plural(waiting, "file")}. Keep this page open until they have gone.`,
      pile.isReading && `Read ${count(done)} of ${plural(total, "page")}.`,
      pile.isReading &&
        !waiting &&
        (idle
          ? "Waiting for a worker."
          : "You can start checking, or close this page and come back."),
    ].filter(Boolean);
    progress.hidden = !words.length;
    if (progress.dataset.words === (progress.dataset.words = words.join(" "))) return;
    fill(
      progress,
      h(
        "p",
        words.join(" "),
        " ",
        waiting > 0 && button("Stop sending", () => stopSending(pile.batch), QUIET),
      ),
      h("progress", { "aria-label": "Pages read", value: done, max: total + waiting || 1 }),
    );
  }

  function unsentFile(transfer) {
    const { batch, file, how, state, why } = transfer;
    function again() {
      dismiss(transfer);
      sendFiles(batch, [file], how);
    }
    return h(
      "li",
      h("span", h("bdi.code", file.name), " ", why ?? "The pile has this file already."),
      state === "refused" && button("Try again", again, QUIET),
      button("Dismiss", () => dismiss(transfer), QUIET),
    );
  }

  const troubledSheet = (sheet) =>
    h(
      "li",
      h("span", h("bdi.code", sheet.reference), " ", capitalised(sheet.problems.join("; "))),
      button("Show", () => onPick(sheet), { ...QUIET, "aria-label": `Show ${sheet.reference}` }),
      button("Remove", () => onRemove([sheet]), {
        ...QUIET,
        "aria-label": `Remove ${sheet.reference}`,
      }),
    );

  return { element: h("div", progress, troubles), show };
}
