// The template editor: one sheet, and beside it the fields and tables that are marked on it.

import { get } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { loaded } from "../documents/pictures.js";
import { button, field as labelled, figure } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { acceptDrops, cameraButton, fileButton, hasTouchScreen, PAGE_FILES } from "../ui/files.js";
import { count, plural } from "../ui/format.js";
import { linkedOption } from "../ui/pages.js";
import { editing } from "./editing.js";
import { fieldList } from "./field-list.js";
import { fieldActions, fieldSettings } from "./field-settings.js";
import { KINDS } from "./kinds.js";
import { liveReadings } from "./readings.js";
import { SheetDraft, sheetOf } from "./sheet-draft.js";
import { stage } from "./stage.js";
import { sumList } from "./sums.js";
import { tableList } from "./table-list.js";
import { tryDraft } from "./trial.js";

const MOST_PAGES = 20;
const BY_MOUSE =
  "Click a dashed field to take it, or drag to draw one. Drag around several to take or select them, or click with Shift. Arrow keys move a box, and resize it with Shift.";
const BY_TOUCH =
  "Tap a dashed field to take it, or press Draw and drag. Drag the chosen box to move it, or a corner to resize it.";
const FOR_TABLES =
  "Drag the table's corners, or the rules of the chosen column or row. With the sheet in focus, arrow keys move its far rule, and with Shift its near one.";

export function templateEditor({ onSaved }) {
  const readings = liveReadings({
    onRead: () => edit.show(),
    onFail(error) {
      if (!(error instanceof Problem)) throw error;
      edit.refusal.say(error.message);
    },
  });
  const edit = editing({ onShow: show, onChange: readings.update, onSaved });
  const listOf = (field) => (field.box ? list : tables);
  const sheet = stage(edit, {
    onPick: (field) => listOf(field).reveal(field),
    onRename: (field) => list.focus(field),
    onTake: (proposal) => added((draft) => [draft.add(proposal)]),
    onDraw: drawn,
  });
  const list = fieldList(edit, { noun: "field", settingsOf, onPick: sheet.reveal });
  const [tables, sums] = [tableList(edit, sheet.reveal), sumList(edit)];

  const takeAll = button("", () =>
    added((draft) => draft.untaken.map((each) => draft.add(each)), { chooseAll: true }),
  );
  const takeTables = button("", () =>
    added((draft) => draft.untakenTables.map((each) => draft.addTable(each).columns[0])),
  );
  const pageNumber = h("input", { type: "number", min: 1, "aria-label": "Page of the file" });
  pageNumber.addEventListener(
    "change",
    () =>
      pageNumber.reportValidity() &&
      changeSheet(edit.draft.sheet.file, pageNumber.valueAsNumber || 1),
  );
  const whichPage = h("label.check.page-number", "Page", pageNumber);
  const pagesPerSheet = h("input", { type: "number", min: 1, max: MOST_PAGES, required: true });
  pagesPerSheet.addEventListener("change", () => {
    if (!pagesPerSheet.reportValidity()) return;
    edit.draft.sheet = { ...edit.draft.sheet, pagesPerSheet: pagesPerSheet.valueAsNumber };
    edit.change();
  });
  const [status, help] = [h("p.note", { "aria-live": "polite" }), h("p.note")];

  function settingsOf(fields) {
    const more = (kind) => KINDS[kind]?.advice && h("p.note.wide", KINDS[kind].advice);
    return fieldSettings(edit, fields, { more, actions: fieldActions(edit) });
  }

  /** `add(draft)` returns what it added. It may add some, and then refuse the rest. */
  function added(add, { chooseAll = false } = {}) {
    let [fields, refused] = [[], null];
    try {
      fields = add(edit.draft);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      refused = error;
    }
    edit.draft.chosen = chooseAll ? fields : fields.slice(0, 1);
    edit.change();
    if (refused) return edit.refusal.say(refused.message);
    if (chooseAll) return;
    listOf(fields[0]).reveal(fields[0]);
    if (!hasTouchScreen()) listOf(fields[0]).focus(fields[0]);
  }

  /** A box that is drawn around several proposals or fields is no field itself. */
  function drawn(box) {
    const [proposals, fields] = edit.draft.around(box);
    if (fields.length > 1) edit.choose(fields);
    else
      added((draft) =>
        (proposals.length > 1 ? proposals : [{ box }]).map((each) => draft.add(each)),
      );
  }

  function show(draft) {
    opening.hidden = Boolean(draft);
    bench.hidden = finishing.hidden = !draft;
    if (!draft) return;
    const [untaken, untakenTables] = [draft.untaken.length, draft.untakenTables.length];
    takeAll.textContent = draft.isLooking
      ? "Looking for fields…"
      : `Take all ${count(untaken)} proposed`;
    [takeAll.disabled, takeAll.hidden] = [!untaken, !draft.isLooking && !untaken];
    takeTables.textContent =
      untakenTables === 1 ? "Take the table" : `Take ${plural(untakenTables, "table")}`;
    takeTables.hidden = !untakenTables;
    [pageNumber.max, whichPage.hidden] = [draft.sheet.pages, draft.sheet.pages === 1];
    if (pageNumber !== document.activeElement) pageNumber.value = draft.sheet.page;
    if (pagesPerSheet !== document.activeElement) pagesPerSheet.value = draft.sheet.pagesPerSheet;
    const isInTable = draft.chosen.some(({ box }) => !box);
    const name = draft.chosen.length === 1 && draft.chosen[0].name;
    const advice = isInTable ? FOR_TABLES : hasTouchScreen() ? BY_TOUCH : BY_MOUSE;
    fill(help, name && [h("b", h("bdi", name), " is chosen."), " "], advice);
    sheet.show();
    list.show(draft.fields, (field) => readings.of(draft, field));
    tables.show(draft);
    sums.show();
  }

  /** Nothing changes until `fetch()` has succeeded, and then `use` gets what it gave. */
  async function load(fetch, use) {
    const before = edit.draft;
    status.textContent = "Opening the sheet…";
    const fetched = await edit.refusal.over(fetch);
    status.textContent = "";
    if (!fetched || (before && before !== edit.draft)) return;
    use(fetched);
    await edit.refusal.over(() => edit.draft.propose());
    edit.show();
  }

  const changeSheet = (file, page) =>
    load(
      () => sheetOf(file, page),
      (next) =>
        edit.draft ? edit.change(edit.draft.changeSheet(next)) : edit.open(SheetDraft.of(next)),
    );

  async function turnedSheet() {
    const { image } = await loaded(edit.draft.sheet.picture);
    const canvas = h("canvas", { width: image.naturalHeight, height: image.naturalWidth });
    const context = canvas.getContext("2d");
    context.setTransform(0, 1, -1, 0, canvas.width, 0);
    context.drawImage(image, 0, 0);
    const png = await new Promise((resolve) => canvas.toBlob(resolve));
    return sheetOf(new File([png], "sheet.png"));
  }

  function turn() {
    const { draft } = edit;
    const from = draft.sheet.picture; // a second press may come before the first has turned it
    return load(
      turnedSheet,
      (turned) => from === draft.sheet.picture && edit.change(draft.turnTo(turned)),
    );
  }

  async function storedDraft(id) {
    const stored = await get(`templates/${encodeURIComponent(id)}`);
    if (!stored.printing) return SheetDraft.ofTemplate(stored);
    location.replace(location.hash.replace("/template", "/design"));
  }

  const take = ([file]) => changeSheet(file);
  const opening = h(
    ".drop-zone",
    h("p", "Open one sheet of the form, blank or filled. A flat, upright scan works best."),
    h(".row", cameraButton(take), fileButton("Open a sheet", take, { accept: PAGE_FILES })),
    h("p.note", "No form yet? ", h("a", { href: "#documents/design" }, "Design one"), "."),
  );
  acceptDrops(opening, take);
  const tryOn = ([file]) => edit.refusal.over(() => tryDraft(edit.draft, file));
  const finishing = edit.saveForm(
    "Save the template",
    fileButton("Try another sheet", tryOn, { accept: PAGE_FILES }),
  );
  const bench = h(
    ".editor-bench",
    h(
      ".stack.sheet-side",
      h(
        ".row",
        takeTables,
        takeAll,
        edit.tools,
        sheet.tools,
        button("Turn", turn),
        whichPage,
        fileButton("Change the sheet", take, { accept: PAGE_FILES }),
      ),
      sheet.element,
      help,
    ),
    h(
      ".figures",
      figure(
        "Fields",
        "Each becomes a column. Beside its name is what is read there on this sheet.",
        list.element,
        h(
          ".row",
          button("Add a field", () => added((draft) => [draft.add({ box: sheet.freeBox() })])),
        ),
      ),
      figure(
        "Tables",
        "Name the columns, and say what each holds.",
        tables.element,
        h(
          ".row",
          button("Add a table", () => added((draft) => draft.drawTable(sheet.freeBox()).columns)),
        ),
      ),
      sums.element,
      figure(
        "Pages",
        null,
        h(
          ".row.pages",
          labelled("Pages to a sheet, with any that have nothing to read", pagesPerSheet),
        ),
      ),
    ),
  );
  edit.show();

  const back = h("a.back", { href: "#documents" }, "Documents");
  const title = h("h1", "A template. ", h("em", "Mark what is to be read."));
  return {
    element: h(
      ".editor",
      h(".title-row", h("div", back, title), finishing),
      edit.refusal.element,
      opening,
      status,
      bench,
    ),
    /** Work that is under way stays. */
    startWith(file) {
      if (edit.draft?.isChanged) return;
      edit.open(null);
      if (file) changeSheet(file);
    },
    enter() {
      const id = linkedOption("id");
      if (!id || id === edit.draft?.id || !edit.mayDiscard()) return;
      edit.open(null);
      load(() => storedDraft(id), edit.open);
    },
  };
}
