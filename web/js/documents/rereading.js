// How a batch was read, and the offers to read it again: with a mended template, or a learnt hand.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";

const LABELS_TO_LEARN = 20; // the service's least
const DOUBTS_WORTH_LEARNING = 10;

export function rereading(batch) {
  const [facts, refusal] = [h(".rereading-facts", { "aria-live": "polite" }), complaint()];
  let shown = null;

  function show() {
    element.hidden = !batch.uploads;
    if (element.hidden) return;
    const { read_with: templates, reread } = batch.uploads;
    const isLearnt = Boolean(reread?.learning?.used);
    const isIdle = !batch.isReading;
    const offersLearning = isIdle && isWorthLearning(batch, reread?.learning?.labels ?? 0);
    const untemplated = batch.isOfTables
      ? "Read as tables."
      : "Read by its regions, with no template.";
    // Drawn again only on news, so that no button moves under the hand.
    const news = JSON.stringify([templates, untemplated, reread, isIdle, offersLearning]);
    if (shown === (shown = news)) return;

    const again = (options) => refusal.over(() => batch.reread(options));
    const template = templates.map(({ id, newest }) => newest ?? id);
    const isMended = isIdle && templates.some(({ newest }) => newest);
    fill(
      facts,
      h("p", templates.length ? ["Read with ", templates.map(linkTo), "."] : untemplated),
      isIdle && reread && h("p", outcomeOf(reread)),
      isMended &&
        button("Read again with the mended template", () => again({ template, learn: isLearnt })),
      offersLearning && button("Learn this hand from your labels", () => again({ learn: true })),
    );
  }

  function linkTo({ id, name, version, deleted, newest }, index) {
    const href = `#documents/template?${new URLSearchParams({ id: newest ?? id, batch: batch.name })}`;
    return [
      index > 0 && " and ",
      deleted && !newest ? h("bdi", name) : h("a", { href }, h("bdi", name)),
      `, version ${version}`,
      deleted && " (since deleted)",
    ];
  }

  const element = h(".rereading", facts, refusal.element);
  return { element, show };
}

/** It is offered again once there are twice as many labels as last time. */
function isWorthLearning({ fields, doubts }, labelsLastTime) {
  const numbers = fields.filter(
    ({ reviewed, text }) => reviewed && /^[^\p{L}]*\d[^\p{L}]*$/u.test(text),
  );
  const enough = Math.max(LABELS_TO_LEARN, 2 * labelsLastTime);
  return numbers.length >= enough && doubts.length >= DOUBTS_WORTH_LEARNING;
}

function outcomeOf({ learning, doubts_removed: removed, unchanged, labels_without_field: lost }) {
  const doubts = plural(Math.abs(removed), "doubt");
  const change = removed < 0 ? `added ${doubts}` : `removed ${doubts}`;
  const pages = unchanged.map(({ reference, number }) =>
    number ? `${reference}, page ${number}` : reference,
  );
  return [
    learning && !learning.used && learning.why,
    `${learning?.used ? "Learning the hand" : "Reading again"} ${change}.`,
    pages.length &&
      `${plural(pages.length, "page")} stayed as before, among them ${pages[0]}: ${unchanged[0].why}`,
    lost && `${count(lost)} of the labels are on fields that the template no longer has.`,
  ]
    .filter(Boolean)
    .join(" ");
}
