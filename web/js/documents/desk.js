// Checking one field at a time: the page on one side, and on the other the field above the grid.

import { newestOnly } from "../api/newest.js";
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { grid } from "./grid.js";
import { inkOf } from "./ink.js";
import { inspector } from "./inspector.js";
import { pagePanel } from "./page-panel.js";
import { pictureOf } from "./pictures.js";

const CLAIMED_AHEAD = 10;

/** `onRemove` gets sheets. */
export function desk(checklist, { onRemove }) {
  let [sheet, field, hasChosen] = [null, null, false];
  let goBack = null; // to the wall, after a closer look at one of its fields
  let isEntering = false;

  const fields = grid(pick);
  const page = pagePanel(checklist, { onPick: go, onRemove });
  const closer = inspector({
    save(label) {
      const { field, text } = label;
      if (text !== field.text || !field.reviewed || field.doubt) checklist.label([label]);
      else checklist.mishaps.delete(field.key);
    },
    skip,
    move: (down, across) => go(checklist.neighbour(field, down, across)),
    undo: () => go(checklist.undo()[0]),
    pick: go,
    emptyColumn() {
      const cells = writtenBelow(field, checklist.fields);
      const where = `from row ${field.place.row + 1} down, on every sheet`;
      const purpose = "This is for a column of names or signatures.";
      if (!confirm(`Empty ${plural(cells.length, "cell")} of this column, ${where}? ${purpose}`))
        return;
      checklist.label(cells.map((field) => ({ field, text: "" })));
      skip(1);
    },
  });

  const claims = newestOnly({
    ask: () =>
      checklist.claim(
        [field ?? [], checklist.doubtsAfter(field)].flat().filter(hasEntry),
        CLAIMED_AHEAD,
      ),
    show() {
      if (!isEntering) return;
      isEntering = false;
      show({ moved: true });
    },
    fail: report,
  });

  const pictures = newestOnly({
    async ask(wanted) {
      const picture = await pictureOf(pageOf(wanted));
      return [picture, !picture && wanted.cell.id ? await inkOf(wanted.cell.id) : null];
    },
    show(found) {
      closer.showPicture(...found);
      const next = checklist.nextDoubt(field);
      if (next) pictureOf(pageOf(next)).catch(report);
    },
    fail(error) {
      closer.showPictureMissing();
      report(error);
    },
  });

  function skip(step) {
    closer.commit();
    if (goBack) goBack();
    else go(checklist.nextDoubt(field, step));
  }

  function go(next) {
    pick((next ?? field).sheet, next ?? field);
  }

  function pick(
    nextSheet,
    nextField = nextSheet.fields.find((each) => each.needsLook) ?? nextSheet.fields[0],
  ) {
    closer.commit();
    [sheet, field, hasChosen, isEntering] = [nextSheet, nextField, true, false];
    show({ moved: true });
    if (!goBack) claims.soon();
    // On a phone, the grid and the page are far below.
    (field ? closer.element.firstChild : page.element).scrollIntoView({ block: "nearest" });
  }

  /** Finds the chosen field among the newest sheets, or else chooses. Says whether it found it. */
  function keepPlace() {
    const kept = checklist.sheets.find(({ id }) => id === sheet?.id);
    const same =
      field && (checklist.find(field.key) ?? kept?.fields.find(({ name }) => name === field.name));
    if (same || (hasChosen && kept && !kept.fields.length)) {
      [sheet, field] = [same?.sheet ?? kept, same];
      return true;
    }
    field =
      (hasChosen && kept?.fields[0]) ||
      checklist.nextDoubt() ||
      (!checklist.isReading && checklist.fields[0]) ||
      null;
    sheet = field?.sheet ?? checklist.sheets.find((each) => !each.isUnread) ?? checklist.sheets[0];
    return false;
  }

  /** News from the service never moves a person off the field that they are on. */
  function show({ moved = false } = {}) {
    if (isEntering) return;
    const [hadField, isInPlace] = [Boolean(field), keepPlace()];
    moved ||= !isInPlace;
    element.hidden = !sheet;
    closer.element.hidden = !field;
    if (!field) pictures.cancel();
    if (!sheet) return;
    if (field) closer.show(field, { moved, mishap: checklist.mishaps.get(field.key) });
    if (field && closer.needsPicture()) pictures.now(field);
    // Their sheet is gone, and the rest of a number must not land in another field.
    if (hadField && !isInPlace && closer.element.contains(document.activeElement))
      document.activeElement.blur();
    element.classList.toggle("by-page", !field?.cell.corners);
    page.show(sheet, field, { moved });
    fields.show(checklist, sheet, field);
    if (moved) fields.reveal();
  }

  /** With no sheet given, it opens at the first doubt that no other reviewer holds. */
  function enter({ sheet: wantedSheet, field: wantedField, then = null } = {}) {
    goBack = then;
    if (wantedSheet) return pick(wantedSheet, wantedField);
    [sheet, field, hasChosen, isEntering, element.hidden] = [null, null, false, true, true];
    claims.now();
  }

  const element = h(".checking-desk", closer.element, page.element, fields.element);
  return { element, enter, show, leave: claims.cancel, commit: closer.commit };
}

const hasEntry = ({ cell }) => cell.id;
const pageOf = ({ sheet, cell }) => sheet.pages.find(({ id }) => id === cell.page);

/** What is written from this cell down, in every table of its shape. Printed headings stay. */
function writtenBelow({ place }, fields) {
  const isBelow = (other) =>
    ["table", "column", "width"].every((key) => other?.[key] === place[key]) &&
    other.row >= place.row;
  const isHeading = ({ sheet, place, cell, text }) =>
    (cell.printed && !/\p{L}/u.test(text) && /\d/.test(text)) ||
    (place.row === 0 && sheet.tables[place.table][0].some((other) => other?.printed));
  return fields.filter(
    (field) =>
      isBelow(field.place) && hasEntry(field) && (field.text || field.doubt) && !isHeading(field),
  );
}
