// Checking a pile: the page on one side, and on the other one field above the grid of them all.

import { newestOnly } from "../api/newest.js";
import { button } from "../ui/controls.js";
import { betweenClicks, fill, h } from "../ui/dom.js";
import { acceptDrops, cameraButton, fileButton, PAGE_FILES } from "../ui/files.js";
import { capitalised, count, oneLine, plural } from "../ui/format.js";
import { notify, report } from "../ui/notices.js";
import { linkedOption } from "../ui/pages.js";
import { attention } from "./attention.js";
import { offerDownload } from "./download.js";
import { grid } from "./grid.js";
import { columnWarning, inspector } from "./inspector.js";
import { pageView } from "./page-view.js";
import { pictureOf } from "./pictures.js";
import { Pile } from "./pile.js";
import { dismiss, sendFiles, sending, transfersTo } from "./sending.js";

const POLL_MS = { busy: 1000, idle: 20_000 };
const KEY = {
  unsure: "In doubt",
  not_a_digit: "No number",
  accepted: "Accepted",
  checked: "Checked",
  blank: "Blank",
};

export function checkingPage() {
  let [pile, sheet, field, timer] = [null, null, null, null];
  let [hasChosen, isResting, pageShown] = [false, false, null];
  const showNews = betweenClicks(show);

  const [title, tally] = [h("h1"), h("p.tally", { "aria-live": "polite" })];
  const [page, sheetNote, missing] = [pageView(), h(".sheet-note"), h("p.empty")];
  const fields = grid(pick);
  const troubles = attention({ onPick: pick, onRemove: remove });
  const closer = inspector({
    save(text, options) {
      const isNews = text !== field.text || !field.reviewed || field.doubt;
      if (isNews) pile.label([field], text, options);
      else pile.mishaps.delete(field.cell.id);
      go(pile.nextDoubt(field));
    },
    skip: (step) => go(pile.nextDoubt(field, step)),
    move: (down, across) => go(pile.neighbour(field, down, across)),
    undo: () => go(pile.undo()),
    pick: go,
    emptyColumn() {
      const column = pile.columnOf(field);
      if (!confirm(columnWarning(column))) return;
      pile.label(column, "");
      go(pile.nextDoubt(field));
    },
  });

  const pictures = newestOnly({
    ask: pictureOf,
    show(picture, wanted) {
      const onPage = sheet.fields.filter(({ cell }) => cell.corners && cell.page === wanted?.id);
      const instead = sheet.isUnread ? "Not read yet." : "No picture of this page is kept.";
      page.show(picture, onPage.map(mark), instead);
      if (field && closer.needsPicture()) closer.showPicture(picture);
      const next = pile.nextDoubt(field);
      if (next) pictureOf(pageOf(next.sheet, next)).catch(report);
    },
    fail: report,
  });

  const mark = (each) => ({
    corners: each.cell.corners,
    state: each.state,
    title: `${each.name}: ${oneLine(each.text)}`,
    isCurrent: each === field,
    onclick: () => go(each),
  });

  function go(next) {
    pick((next ?? field).sheet, next ?? field);
  }

  function pick(
    nextSheet,
    nextField = nextSheet.fields.find((each) => each.needsLook) ?? nextSheet.fields[0],
  ) {
    [sheet, field, hasChosen] = [nextSheet, nextField, true];
    show({ moved: true });
    // On a phone, the grid and the page are far below.
    (field ? closer.element.firstChild : page.element).scrollIntoView({ block: "nearest" });
  }

  /** Finds the chosen field among the newest sheets, or else chooses. Says whether it found it. */
  function keepPlace() {
    const kept = pile.sheets.find(({ id }) => id === sheet?.id);
    const same =
      field &&
      (pile.fields.find(({ key }) => key === field.key) ??
        kept?.fields.find(({ name }) => name === field.name));
    if (same || (hasChosen && kept && !kept.fields.length)) {
      [sheet, field] = [same?.sheet ?? kept, same];
      return true;
    }
    field =
      (hasChosen && kept?.fields[0]) ||
      pile.nextDoubt() ||
      (!pile.isReading && pile.fields[0]) ||
      null;
    sheet = field?.sheet ?? pile.sheets.find((each) => !each.isUnread) ?? pile.sheets[0];
    return false;
  }

  /** News from the service never moves a person off the field that they are on. */
  function show({ moved = false } = {}) {
    const [hadField, isInPlace] = [Boolean(field), keepPlace()];
    moved ||= !isInPlace;
    showSummary();
    troubles.show(pile);
    desk.hidden = !sheet;
    if (!sheet) return pictures.cancel();
    closer.element.hidden = !field;
    if (field) closer.show(field, { moved, mishap: pile.mishaps.get(field.cell.id) });
    // Their sheet is gone, and the rest of a number must not land in another field.
    if (hadField && !isInPlace && closer.element.contains(document.activeElement))
      document.activeElement.blur();
    const problems = sheet.isUnread ? "" : capitalised(sheet.problems.join("; "));
    fill(sheetNote, h("bdi.code", sheet.reference), problems && h("p.complaint", problems));
    fields.show(pile, sheet, field);
    if (moved) fields.reveal();
    const wanted = pageOf(sheet, field);
    // A value could be copied from the last sheet's picture, while this one's is on its way.
    if (pageShown !== (pageShown = wanted?.id)) page.show(null, [], "Loading the page…");
    pictures.now(wanted);
  }

  function showSummary() {
    const [doubts, all] = [pile.doubts.length, pile.fields.length];
    const isDone = all > 0 && !doubts && !pile.isSaving && !isBusy();
    const left = doubts
      ? `${plural(doubts, "doubt")} left`
      : isDone
        ? "No doubt is left"
        : "No doubts so far";
    const words = all ? `${left}, of ${count(all)} fields` : "";
    if (tally.textContent !== words) tally.textContent = words;
    tally.dataset.verdict = doubts ? "unsure" : isDone ? "accepted" : "none";
    download.classList.toggle("primary", isDone);
    tools.hidden = !pile.about;
    missing.hidden = pile.about !== null || transfersTo(pile.batch).length > 0;
  }

  const isBusy = () => pile.isReading || transfersTo(pile.batch, "waiting", "sent").length > 0;

  async function poll() {
    clearTimeout(timer);
    isResting = false;
    const [polled, started, sent] = [pile, performance.now(), transfersTo(pile.batch, "sent")];
    await pile.load().then(() => sent.length && dismiss(...sent), report);
    if (polled !== pile || !element.isConnected) return;
    isResting = !isBusy();
    // A large pile is fetched less often, so that the service has time left to read it.
    const pause = Math.max(POLL_MS[isResting ? "idle" : "busy"], 4 * (performance.now() - started));
    clearTimeout(timer);
    timer = setTimeout(poll, pause);
  }

  function onSending() {
    if (!element.isConnected) return;
    showNews();
    if (isResting && isBusy()) poll();
  }

  function add(files) {
    return pile.about && sendFiles(pile.batch, files, pile.how);
  }

  async function replace(files) {
    const [owner, old] = [pile, sheet.pages];
    const transfers = await add(files);
    const isOpened = ({ state, pages }) =>
      state === "sent" && pages.some((page) => page.state !== "failed");
    if (!transfers.every(isOpened))
      return notify("The sheet was kept, as its replacement was not added.");
    // The same file again takes the place of a page that failed, under its id.
    const fresh = transfers.flatMap(({ pages }) => pages.map(({ id }) => id));
    await owner.removePages(old.filter(({ id }) => !fresh.includes(id)));
  }

  function remove(sheets) {
    const what = sheets.length > 1 ? plural(sheets.length, "sheet") : `“${sheets[0].reference}”`;
    if (confirm(`Remove ${what} from this pile for good?`))
      pile.removePages(sheets.flatMap(({ pages }) => pages));
  }

  const download = button("Download", () => offerDownload(pile));
  const tools = h(
    ".row",
    cameraButton(add),
    fileButton("Add files", add, { multiple: true, accept: `${PAGE_FILES},.zip` }),
    download,
  );
  const desk = h(
    ".checking-desk",
    closer.element,
    h(
      ".stack.whole-page",
      page.element,
      h(
        ".spread",
        sheetNote,
        h(
          ".row",
          fileButton("Replace", replace, { multiple: true, accept: PAGE_FILES }),
          button("Remove", () => remove([sheet])),
        ),
      ),
      h(
        "ul.colour-key",
        Object.entries(KEY).map(([state, name]) => h("li.badge", { "data-verdict": state }, name)),
      ),
    ),
    fields.element,
  );
  const back = h("a.back", { href: "#documents" }, "Documents");
  const element = h(
    ".checking",
    h(".title-row", h("div", back, title), tally, tools),
    troubles.element,
    missing,
    desk,
  );
  acceptDrops(element, add);
  sending.addEventListener("change", onSending);

  function enter() {
    const batch = linkedOption("batch");
    if (!batch) return location.replace("#documents");
    if (batch !== pile?.batch) {
      const opened = (pile = new Pile(batch, () => opened === pile && showNews()));
      [sheet, field, hasChosen] = [null, null, false];
      fill(title, h("bdi", batch));
      missing.textContent = "There is no pile of this name. It may have been deleted.";
      show();
    }
    return poll();
  }

  return { element, enter, leave: () => clearTimeout(timer) };
}

const pageOf = (sheet, field) =>
  sheet.pages.find(({ id }) => id === field?.cell.page) ?? sheet.pages[0];
