// A sheet's pages, one at a time, and what can be done about one that went wrong.

import { newestOnly } from "../api/newest.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { fileButton, PAGE_FILES } from "../ui/files.js";
import { capitalised, oneLine, plural } from "../ui/format.js";
import { complaint, report } from "../ui/notices.js";
import { pageView, turnOf } from "./page-view.js";
import { pictureOf } from "./pictures.js";

const KEY = {
  unsure: "In doubt",
  not_a_digit: "No number",
  accepted: "Accepted",
  checked: "Checked",
  blank: "Blank",
};

/** The names of the form's parts that a template gives. */
const partsOf = ({ name, parts }) =>
  parts > 1 ? Array.from({ length: parts }, (_, i) => `${name}, page ${i + 1}`) : name;

export function pagePanel(batch, { onPick, onRemove }) {
  let [sheet, field, page] = [null, null, null];
  let turn = null; // how the page lies, once the person has turned it
  let offered = null;
  const [view, note, refusal] = [pageView(), h(".sheet-note"), complaint()];
  const [pager, remedies, tools] = [h(".row.page-turner"), h(".row"), h(".row")];

  const onPage = () => sheet.fields.filter(({ cell }) => cell.page === page.id);
  const placed = () => onPage().filter(({ cell }) => cell.corners);
  const turnAsRead = () => turnOf(placed()[0]?.cell.corners);

  const pictures = newestOnly({
    ask: pictureOf,
    show(picture) {
      const instead = sheet.isUnread ? "Not read yet." : "No picture of this page is kept.";
      view.show(picture, placed().map(mark), instead, turn ?? turnAsRead());
    },
    fail: report,
  });

  const mark = (each) => ({
    corners: each.cell.corners,
    state: each.state,
    title: `${each.name}: ${oneLine(each.text)}`,
    isCurrent: each === field,
    onclick: () => onPick(each),
  });

  function show(nextSheet, nextField, { moved }) {
    [sheet, field] = [nextSheet, nextField];
    element.hidden = !sheet.pages.length;
    const withId = (wanted) => sheet.pages.find(({ id }) => id === wanted);
    if (element.hidden) return pictures.cancel();
    open((!moved && withId(page?.id)) || (withId(field?.cell.page) ?? sheet.pages[0]));
  }

  function open(next) {
    if (next.pictureKey !== page?.pictureKey) {
      // A value could be copied from the last page's picture, while this one's is on its way.
      view.show(null, [], "Loading the page…");
      refusal.say("");
      turn = null;
    }
    page = next;
    const problems = sheet.isUnread ? "" : capitalised(sheet.problems.join("; "));
    fill(note, h("bdi.code", sheet.reference), problems && h("p.complaint", problems));
    showButtons();
    pictures.now(page);
  }

  /** They are drawn again only on news, so that none loses the focus. */
  function showButtons() {
    const index = sheet.pages.indexOf(page);
    [earlier.disabled, later.disabled] = [index === 0, index === sheet.pages.length - 1];
    which.textContent = `Page ${index + 1} of ${sheet.pages.length}`;
    pager.hidden = sheet.pages.length < 2;
    turner.hidden = !page.size;
    replacer.hidden = !batch.uploads;
    const parts = batch.uploads?.read_with.flatMap(partsOf);
    const isTurned = turn !== null && turn !== turnAsRead();
    const choices =
      !parts || sheet.isUnread || !page.size
        ? []
        : [
            ...(isTurned && batch.isOfTables ? [["Read it this way up", { turn }]] : []),
            ...(page.state === "unmatched"
              ? parts.map((name, part) => [
                  parts.length > 1 ? `Type it as ${name}` : "Type its fields",
                  { part },
                ])
              : []),
          ];
    if (offered === (offered = JSON.stringify(choices))) return;
    const reread = (options) => refusal.over(() => batch.rereadPage(page, options));
    fill(
      remedies,
      choices.map(([label, options]) => button(label, () => reread(options))),
    );
  }

  function turnRight() {
    turn = ((turn ?? turnAsRead()) + 270) % 360;
    open(page);
  }

  async function replace([file]) {
    const [old, labels] = [page, onPage().filter(({ reviewed }) => reviewed).length];
    const warning = `Replace this page? Its ${plural(labels, "checked field")} will be read anew.`;
    if (labels && !confirm(warning)) return;
    replacer.lastChild.textContent = "Reading…";
    await refusal.over(() => batch.replacePage(old, file));
    replacer.lastChild.textContent = "Replace";
  }

  const step = (by) => open(sheet.pages[sheet.pages.indexOf(page) + by]);
  const earlier = button("‹", () => step(-1), { "aria-label": "The page before" });
  const later = button("›", () => step(1), { "aria-label": "The next page" });
  const which = h("span.note", { "aria-live": "polite" });
  const turner = button("Turn", turnRight);
  const replacer = fileButton("Replace", replace, { accept: PAGE_FILES });
  fill(pager, earlier, which, later);
  fill(
    tools,
    turner,
    replacer,
    button("Remove", () => onRemove([sheet])),
  );
  const element = h(
    ".stack.whole-page",
    view.element,
    pager,
    h(".spread", note, tools),
    remedies,
    refusal.element,
    h(
      "ul.colour-key",
      Object.entries(KEY).map(([state, name]) => h("li.badge", { "data-verdict": state }, name)),
    ),
  );
  return { element, show };
}
