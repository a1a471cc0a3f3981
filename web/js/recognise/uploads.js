// The uploaded files, read one after another, each with its answer.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { oneLine, textOf, VERDICTS } from "../ui/format.js";
import { framePicture } from "../ui/raster.js";
import { LogEntry } from "./logbook.js";

/** An upload is {question, entry, outcome}; its outcome is the promise of a reply. */
export function uploadTray(onPick) {
  const list = h("ul");
  const empty = button("Empty the list", () => show([]), { class: "quiet" });
  const header = h("header", h("h2", "Uploads"), empty);
  const element = h("section.uploads", { hidden: true }, header, list);
  const stalled = new Set(); // through no fault of the file's
  let turn = Promise.resolve();

  function show(items) {
    fill(list, items);
    element.hidden = !items.length;
  }

  /** Files that come together form a batch, to be reviewed and exported together. */
  function add(files, settings) {
    const batch = files.length > 1 ? `upload ${new Date().toLocaleString("sv")}` : null;
    const uploads = files.map((file) => {
      const upload = { question: { file, batch }, entry: new LogEntry() };
      upload.card = button(null, () => {
        if (stalled.has(upload)) read(upload);
        onPick(upload);
      });
      read(upload, settings);
      return upload;
    });
    show([...uploads.map(({ card }) => h("li", card)), ...list.children]);
    onPick(uploads[0]);
  }

  function read(upload, settings) {
    const question = (upload.question = { ...upload.question, ...settings });
    upload.outcome = turn.then(() => upload.entry.log(question));
    stalled.delete(upload);
    describe(upload, "waiting", "Reading…");
    turn = upload.outcome.then(
      (reply) => describe(upload, reply.verdict, VERDICTS[reply.verdict], reply),
      (error) => {
        if (error.isPassing) stalled.add(upload);
        describe(upload, "refused", error.message);
      },
    );
  }

  function describe({ card, question }, verdict, words, reply) {
    card.dataset.verdict = verdict;
    fill(
      card,
      h(".frame", reply?.frame && framePicture(reply.frame, "Frame")),
      h("span.about", h("bdi", question.file.name), h("small", words)),
      h("b", reply && oneLine(textOf(reply))),
    );
  }

  function mark(upload) {
    for (const { firstChild: card } of list.children) {
      card.setAttribute("aria-pressed", card === upload?.card);
    }
  }

  return { element, add, read, mark, retry: () => [...stalled].forEach((each) => read(each)) };
}
