// The template editor: one sheet, and beside it the fields that are marked on it.

import { formWith, post } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { loaded } from "../documents/pictures.js";
import { button, field, figure, form } from "../ui/controls.js";
import { h, warnBeforeLeaving } from "../ui/dom.js";
import { acceptDrops, cameraButton, fileButton, hasTouchScreen, PAGE_FILES } from "../ui/files.js";
import { count } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { linkedOption } from "../ui/pages.js";
import { Draft } from "./draft.js";
import { fieldList } from "./field-list.js";
import { liveReadings } from "./readings.js";
import { stage } from "./stage.js";
import { sumList } from "./sums.js";
import { tryDraft } from "./trial.js";

const BY_MOUSE =
  "Click a dashed field to take it, or drag around several. Drag on the sheet to draw one. Arrow keys move the chosen box, and resize it with Shift.";
const BY_TOUCH =
  "Tap a dashed field to take it, or press Draw and drag. Drag the chosen box to move it, or a corner to resize it.";

export function templateEditor({ onSaved }) {
  let [draft, chosen] = [null, null];
  const [refusal, openingRefusal] = [complaint(), complaint()];

  const on = {
    change,
    pick(field, { reveal = false } = {}) {
      chosen = field;
      show();
      if (reveal) sheet.reveal(field);
      else list.reveal(field);
    },
    rename: (field) => list.focus(field),
    take: (proposal) => added(() => draft.add(proposal)),
    draw: (box) => added(() => draft.addAround(box)),
    remove(field) {
      draft.remove(field);
      change((chosen = null));
    },
    reorder: (field, by) => change(draft.reorder(field, by)),
    copyToAll({ kind, rules: { min, max, decimals, fixed_decimals, dash, length, years } }) {
      for (const field of draft.fields.filter(
        (each) => kind !== "roster" && each.kind !== "roster",
      )) {
        field.kind = kind;
        field.rules = { ...field.rules, min, max, decimals, fixed_decimals, dash, length, years };
      }
      change();
    },
  };
  const [sheet, list, sums] = [stage(on), fieldList(on), sumList(change)];
  const readings = liveReadings({
    onRead: () => draft && show(),
    onFail(error) {
      if (!(error instanceof Problem)) throw error;
      refusal.say(error.message);
    },
  });

  const takeAll = button("", () => added(() => draft.untaken.map((each) => draft.add(each))[0]));
  const pageNumber = h("input", { type: "number", min: 1, "aria-label": "Page of the file" });
  pageNumber.addEventListener(
    "change",
    () => pageNumber.reportValidity() && openFile(draft.file, pageNumber.valueAsNumber || 1),
  );
  const whichPage = h("label.check.page-number", "Page", pageNumber);
  const name = h("input", {
    required: true,
    maxlength: 100,
    pattern: "[^:\\/]*[^:\\/ ][^:\\/]*",
    title: "Any name without : or /",
  });
  const saving = h("button.primary", "Save the template");
  const status = h("p.note", { "aria-live": "polite" });

  async function added(add) {
    const field = await refusal.over(add);
    draft.isChanged = true;
    readings.update(draft);
    if (!field) return show();
    on.pick(field);
    if (!hasTouchScreen()) list.focus(field);
  }

  function change() {
    draft.isChanged = true;
    refusal.say("");
    readings.update(draft);
    show();
  }

  function show() {
    opening.hidden = Boolean(draft);
    bench.hidden = finishing.hidden = !draft;
    if (!draft) return;
    const untaken = draft.untaken.length;
    takeAll.textContent = draft.proposals
      ? `Take all ${count(untaken)} proposed`
      : "Looking for fields…";
    [takeAll.disabled, takeAll.hidden] = [!untaken, Boolean(draft.proposals) && !untaken];
    sheet.show(draft, chosen);
    list.show(draft, chosen, readings.of);
    sums.show(draft);
  }

  const mayDiscard = () =>
    !draft?.isChanged || confirm("Discard the fields that you have not saved?");
  const openFile = (file, page) => mayDiscard() && open(() => Draft.ofFile(file, page));

  async function open(make) {
    show((draft = chosen = null));
    status.textContent = "Opening the sheet…";
    const opened = await openingRefusal.over(make);
    status.textContent = "";
    if (!opened) return;
    draft = opened;
    [name.value, pageNumber.value, pageNumber.max, whichPage.hidden] = [
      draft.name,
      draft.page,
      draft.pages,
      draft.pages === 1,
    ];
    show();
    readings.update(draft);
    await refusal.over(() => opened.propose());
    show();
  }

  async function turn() {
    const { image } = await loaded(draft.picture);
    const canvas = h("canvas", { width: image.naturalHeight, height: image.naturalWidth });
    const context = canvas.getContext("2d");
    context.setTransform(0, 1, -1, 0, canvas.width, 0);
    context.drawImage(image, 0, 0);
    canvas.toBlob((png) => openFile(new File([png], "sheet.png")));
  }

  async function save() {
    saving.disabled = true;
    const version = await refusal.over(() =>
      post("templates", formWith(draft.file, { ...draft.options, name: name.value.trim() })),
    );
    saving.disabled = false;
    if (!version) return;
    show((draft = chosen = null));
    onSaved(version);
  }

  const take = ([file]) => openFile(file);
  const opening = h(
    ".drop-zone",
    h("p", "Open one sheet of the form, blank or filled. A flat, upright scan works best."),
    h(".row", cameraButton(take), fileButton("Open a sheet", take, { accept: PAGE_FILES })),
    status,
    openingRefusal.element,
  );
  acceptDrops(opening, take);
  const tryOn = ([file]) => refusal.over(() => tryDraft(draft, file));
  const finishing = form(
    ".row",
    save,
    field("Name of the template", name),
    fileButton("Try another sheet", tryOn, { accept: PAGE_FILES }),
    saving,
  );
  const bench = h(
    ".editor-bench",
    h(
      ".stack",
      h(
        ".row",
        takeAll,
        button("Add a field", () => added(() => draft.add({ box: sheet.freeBox() }))),
        sheet.tools,
        button("Turn", turn),
        whichPage,
        fileButton("Change the sheet", take, { accept: PAGE_FILES }),
      ),
      sheet.element,
      h("p.note", hasTouchScreen() ? BY_TOUCH : BY_MOUSE),
    ),
    h(
      ".figures",
      figure(
        "Fields",
        "Each becomes a column. Beside its name is what is read there on this sheet.",
        list.element,
      ),
      figure("Sums", "A sum settles near calls, and one that fails is shown to you.", sums.element),
    ),
  );
  show();

  warnBeforeLeaving(() => draft?.isChanged);

  const back = h("a.back", { href: "#documents" }, "Documents");
  return {
    element: h(
      ".editor",
      h(
        ".title-row",
        h("div", back, h("h1", "A template. ", h("em", "Mark where the numbers are."))),
        finishing,
      ),
      refusal.element,
      opening,
      bench,
    ),
    /** Work that is under way stays. */
    startWith(file) {
      if (draft?.isChanged) return;
      if (file) openFile(file);
      else show((draft = chosen = null));
    },
    enter() {
      const id = linkedOption("id");
      if (id && id !== draft?.id && mayDiscard())
        open(() => Draft.ofTemplate(encodeURIComponent(id)));
    },
  };
}
