// How a batch was read, and the offer to read it again with a mended template.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";

export function rereading(batch) {
  const [facts, refusal] = [h(".rereading-facts", { "aria-live": "polite" }), complaint()];
  let shown = null;

  function show() {
    element.hidden = !batch.uploads;
    if (element.hidden) return;
    const { read_with: templates, reread } = batch.uploads;
    const isIdle = !batch.isReading;
    // Drawn again only on news, so that no button moves under the hand.
    if (shown === (shown = JSON.stringify([templates, reread, isIdle]))) return;

    const again = (options) => refusal.over(() => batch.reread(options));
    const template = templates.map(({ id, newest }) => newest ?? id);
    const isMended = isIdle && templates.some(({ newest }) => newest);
    fill(
      facts,
      h("p", templates.length ? ["Read with ", templates.map(linkTo), "."] : "Read as tables."),
      isIdle && reread && h("p", outcomeOf(reread)),
      isMended && button("Read again with the mended template", () => again({ template })),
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
