// The uploaded files, read one after another, each with its answer.

import { Problem } from "../api/problem.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { oneLine, plural, textOf, VERDICTS } from "../ui/format.js";
import { framePicture } from "../ui/raster.js";
import { isSame } from "./asking.js";
import { LogEntry } from "./logbook.js";

/** An upload is {question, entry, outcome}; its outcome is the promise of a reply. */
export function uploadTray({ onPick, onEmpty }) {
  let [uploads, stop] = [[], new AbortController()];
  const list = h("ul");
  const header = h(
    "header",
    h("h2", "Uploads"),
    button("Empty the list", empty, { class: "quiet" }),
  );
  const element = h("section.uploads", { hidden: true }, header, list);
  // The list may be far below the fold, so this stands beside the answer.
  const refusals = button(null, () => element.scrollIntoView(), {
    class: "quiet refusals",
    hidden: true,
  });

  function empty() {
    stop.abort();
    [uploads, stop] = [[], new AbortController()];
    show();
    onEmpty();
  }

  function show() {
    fill(
      list,
      uploads.map(({ card }) => h("li", card)),
    );
    element.hidden = !uploads.length;
    countRefusals();
  }

  function countRefusals() {
    const refused = uploads.filter(({ card }) => card.dataset.verdict === "refused").length;
    refusals.hidden = !refused || uploads.length < 2;
    refusals.textContent = `${plural(refused, "file")} could not be read. See which.`;
  }

  /** Files that come together form a batch, to be reviewed and exported together. */
  function add(files, settings) {
    const batch = files.length > 1 ? `upload ${new Date().toLocaleString("sv")}` : null;
    const together = files.map((file) => ({ question: { file, batch }, entry: new LogEntry() }));
    for (const upload of together) {
      Object.assign(upload, { together, card: button(null, () => onPick(upload)) });
      read(upload, settings);
    }
    uploads = [...together, ...uploads];
    show();
    onPick(together[0]);
  }

  /** Settings hold for all the files that came together, starting with the one on show. */
  function readAgain(first, settings) {
    for (const upload of new Set([first, ...first.together])) {
      if (!isSame(upload.question, { ...upload.question, ...settings })) read(upload, settings);
    }
  }

  async function read(upload, settings) {
    const { signal } = stop;
    upload.question = { ...upload.question, ...settings };
    const outcome = (upload.outcome = upload.entry.read(upload.question, signal));
    describe(upload, { verdict: "waiting", words: "Reading…" });
    try {
      const reply = await outcome;
      if (outcome === upload.outcome)
        describe(upload, { verdict: reply.verdict, words: VERDICTS[reply.verdict], reply });
    } catch (error) {
      if (signal.aborted || outcome !== upload.outcome) return;
      if (!(error instanceof Problem)) throw error;
      describe(upload, { verdict: "refused", words: error.message });
    }
  }

  function describe(upload, found = upload.found) {
    const { card, question, entry } = Object.assign(upload, { found });
    const { verdict, words, reply } = found;
    const isChecked = entry.label !== null;
    const text = entry.label ?? (reply && textOf(reply));
    card.dataset.verdict = isChecked ? "checked" : verdict;
    fill(
      card,
      h(".frame", reply?.frame && framePicture(reply.frame, "Frame")),
      h(
        "span.about",
        h("bdi", question.file.name),
        h("small", isChecked ? "Checked by you" : words),
      ),
      h("b", text && oneLine(text)),
    );
    countRefusals();
  }

  function mark(chosen) {
    for (const upload of uploads) upload.card.setAttribute("aria-pressed", upload === chosen);
  }

  return { element, refusals, add, readAgain, describe, mark };
}
