// The log, newest first.

import { get, getBlob, referenceTo, remove } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { unlessGone } from "../api/problem.js";
import { write } from "../api/writes.js";
import { session } from "../session.js";
import { button, table } from "../ui/controls.js";
import { fill, h, saveAs } from "../ui/dom.js";
import { confidence, count, moment, oneLine } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { badge, sourceOf, thumbnail } from "./entries.js";
import { logFilters } from "./filters.js";
import { relabel } from "./relabel.js";

const PAGE_SIZE = 20;
const COLUMNS = [
  "Seen",
  "Read",
  "Verdict",
  { number: "Confidence" },
  "Review",
  "Source",
  "Model",
  "When",
];

export function logPage() {
  let cursors = []; // of each page after the first, up to the one showing
  let nextCursor = null;
  const filters = logFilters(() => open([]));
  const [entries, pageNumber] = [h(".entries"), h("span.note")];
  const newer = button("Newer", () => open(cursors.slice(0, -1)), { disabled: true });
  const older = button("Older", () => open([...cursors, nextCursor]), { disabled: true });

  const { now: open } = newestOnly({
    ask(trail, signal) {
      const page = { limit: PAGE_SIZE, cursor: trail.at(-1), thumbnails: true };
      return Promise.all([
        get("predictions", { ...filters.query(), ...page }, { signal }),
        get("predictions/count", filters.query(), { signal }),
      ]);
    },
    show([{ items, next_cursor }, matches], trail) {
      if (!items.length && trail.length) return open(trail.slice(0, -1));
      [cursors, nextCursor] = [trail, next_cursor];
      [newer.disabled, older.disabled] = [!trail.length, !nextCursor];
      pageNumber.textContent = position(trail.length + 1, matches);
      const columns = [...COLUMNS, h("span.unseen", "Actions")];
      fill(entries, items.length ? table("The log", columns, items.map(row)) : nothing());
    },
    fail: report,
  });

  function row(entry) {
    return h(
      "tr",
      h("td", thumbnail(entry)),
      h("th.read", { scope: "row" }, entry.text || "–"),
      h("td", badge(entry)),
      h("td.number", confidence(entry.confidence)),
      h("td", reviewOf(entry)),
      h("td.source", h("bdi", sourceOf(entry)), entry.batch && h("small", h("bdi", entry.batch))),
      h("td.code", referenceTo(entry.model)),
      h("td.when", moment(entry.created_at)),
      h(
        "td.actions",
        button("Change", () => relabel(entry, () => open(cursors)), { class: "quiet" }),
        session.isAdmin && button("Delete", () => discard(entry), { class: "quiet" }),
      ),
    );
  }

  async function discard(entry) {
    if (!confirm("Delete this entry and its ink for good?")) return;
    await write("log", () => remove(`predictions/${entry.id}`).catch(unlessGone));
    await filters.refresh(); // its batch may have gone with it
    open(cursors);
  }

  async function download() {
    saveAs("predictions.csv", await getBlob("predictions", { ...filters.query(), format: "csv" }));
  }

  const pager = h(".row.pager", newer, older, pageNumber, button("Download CSV", download));
  return {
    label: "Log",
    element: h(".stack.log", filters.element, entries, pager),
    async enter() {
      await filters.refresh();
      open([]);
    },
  };
}

function position(page, { count: total, more }) {
  if (more) return `Page ${page} · over ${count(total)} entries`;
  const pages = Math.max(page, Math.ceil(total / PAGE_SIZE));
  return `Page ${page} of ${count(pages)} · ${count(total)} ${total === 1 ? "entry" : "entries"}`;
}

function reviewOf({ label, text }) {
  if (label === null) return null;
  if (label === text) return "Confirmed";
  return h("span.corrected", "Really ", h("bdi", oneLine(label) || "nothing"));
}

const nothing = () =>
  h("p.empty", h("span", "No entries match. ", h("a", { href: "#recognise" }, "Read something.")));
