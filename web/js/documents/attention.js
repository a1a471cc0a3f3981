// Accounting for every file and sheet: those on their way, and those that went wrong.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { capitalised, count, plural } from "../ui/format.js";
import { isExpected } from "./batch.js";
import { dismiss, send, stopSending, transfersTo } from "./sending.js";

const QUIET = { class: "quiet" };

export function attention({ onPick, onRemove }) {
  const [progress, list, summary] = [h(".progress"), h("ul"), h("summary")];
  const removeAll = h("div");
  const troubles = h("details.attention", summary, list, removeAll);
  let listed = null;

  function show(batch) {
    showProgress(batch);
    const unsent = transfersTo(batch.name, "refused");
    const repeated = batch.summary?.repeated_files ?? [];
    const isUnsent = (sheet) =>
      isExpected(sheet) && unsent.some(({ reference }) => reference === sheet.reference);
    const troubled = batch.troubled.filter((sheet) => !isUnsent(sheet));
    // Drawn again only on news, so that no button moves under the hand.
    const news = [
      batch.name,
      unsent.map(({ file }) => file.name),
      repeated,
      troubled.map(({ id, problems }) => [id, problems]),
    ];
    if (listed === (listed = JSON.stringify(news))) return;

    const parts = [
      [unsent, "file", "not added"],
      [repeated, "file", "sent twice"],
      [troubled, "sheet", "with a problem"],
    ];
    summary.textContent = parts
      .filter(([some]) => some.length)
      .map(([some, noun, what]) => `${plural(some.length, noun)} ${what}`)
      .join(", ");
    troubles.hidden = !summary.textContent;
    troubles.open ||= unsent.length > 0;
    fill(
      list,
      unsent.map((each) => unsentFile(each, batch)),
      troubled.map(troubledSheet),
      repeated.map(repeatedFile),
    );
    const useless = troubled.filter(({ fields }) => !fields.length);
    const label = `Remove the ${count(useless.length)} with nothing read`;
    fill(removeAll, useless.length > 1 && button(label, () => onRemove(useless)));
  }

  function showProgress(batch) {
    const waiting = transfersTo(batch.name, "waiting").length;
    const { done = 0, total = 0 } = batch.uploads ?? {};
    const idle =
      batch.isReading &&
      !batch.sheets.some(({ pages }) => pages.some(({ state }) => state === "reading"));
    const words = [
      waiting && `Sending ${plural(waiting, "file")}. Keep this page open until they have gone.`,
      batch.isReading && `Read ${count(done)} of ${plural(total, "page")}.`,
      batch.isReading &&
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
        waiting > 0 && button("Stop sending", () => stopSending(batch.name), QUIET),
      ),
      h("progress", { "aria-label": "Pages read", value: done, max: total + waiting || 1 }),
    );
  }

  function unsentFile(transfer, batch) {
    const { file, reference, why } = transfer;
    async function giveUp() {
      const sheet = batch.sheets.find((each) => isExpected(each) && each.reference === reference);
      await batch.removePages(sheet?.pages ?? []);
      dismiss(transfer);
    }
    return h(
      "li",
      h("span", h("bdi.code", file.name), " ", why),
      button("Try again", () => send(transfer), QUIET),
      button("Dismiss", giveUp, QUIET),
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

const repeatedFile = ({ reference, same_as: first }) =>
  h(
    "li",
    h(
      "span",
      h("bdi.code", reference),
      first === reference ? " came twice" : [" is the same file as ", h("bdi.code", first)],
      ", and was read once.",
    ),
  );
