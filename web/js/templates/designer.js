// Design a form: its fields on one side, and on the other the sheet as it will be printed.

import { get, post } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { Problem } from "../api/problem.js";
import { button, checkbox, field as labelled, figure, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { linkedOption } from "../ui/pages.js";
import { DesignDraft } from "./design-draft.js";
import { editing } from "./editing.js";
import { fieldList } from "./field-list.js";
import { fieldActions, fieldSettings, setting } from "./field-settings.js";
import { print } from "./list.js";
import { nameFrom } from "./naming.js";
import { sumList } from "./sums.js";

const REST_MS = 400;
const MOST_COPIES = 5000;

export function formDesigner({ onSaved }) {
  let [page, timer] = [1, null];
  const edit = editing({
    onShow: show,
    onChange() {
      clearTimeout(timer);
      timer = setTimeout(previews.soon, REST_MS);
    },
    async onSaved(version) {
      onSaved(version);
      await print(version);
    },
  });

  const controls = {
    title: h("input", { maxlength: 200, autocomplete: "off", required: true, form: "design" }),
    instructions: h("textarea", { maxlength: 2000, rows: 2 }),
    paper: select([
      ["A4", "A4"],
      ["Letter", "US Letter"],
    ]),
    copies: h("input", {
      type: "number",
      min: 0,
      max: MOST_COPIES,
      placeholder: "none",
      form: "design",
    }),
  };
  for (const [name, control] of Object.entries(controls)) {
    control.addEventListener("input", () => {
      const { draft } = edit;
      if (name === "title" && edit.name.value === nameFrom(draft.sheet.title) && !draft.id)
        edit.name.value = nameFrom(control.value);
      draft.sheet = {
        ...draft.sheet,
        [name]: name === "copies" ? Number(control.value) : control.value,
      };
      edit.change(control);
    });
  }

  const list = fieldList(edit, {
    noun: "field",
    settingsOf: (fields) => printSettings(edit, fields),
  });
  const sums = sumList(edit);
  const picture = h("img", { alt: "The sheet, as it will be printed", hidden: true });
  const pageNumber = h("span.note", { "aria-live": "polite" });
  const turn = (label, by) => button(label, () => previews.now((page += by)), { hidden: true });
  const [earlier, later] = [turn("Page before", -1), turn("Next page", 1)];

  const previews = newestOnly({
    async ask(_, signal) {
      if (!edit.draft) return null;
      const { options } = edit.draft;
      const design = { ...options, title: options.title.trim() || "Title" };
      return post("drafts/design", design, { query: { page: Math.max(page, 1) }, signal });
    },
    show(preview) {
      if (!preview) return;
      page = Math.min(Math.max(page, 1), preview.pages);
      [picture.src, picture.hidden] = [preview.picture, false];
      picture.classList.remove("outdated");
      pageNumber.textContent = `Page ${page} of ${preview.pages}`;
      earlier.hidden = later.hidden = preview.pages === 1;
      [earlier.disabled, later.disabled] = [page === 1, page === preview.pages];
    },
    fail(error) {
      if (!(error instanceof Problem)) throw error;
      picture.classList.add("outdated");
      edit.refusal.say(error.message);
    },
  });

  function show(draft) {
    bench.hidden = finishing.hidden = !draft;
    if (!draft) return;
    for (const [name, control] of Object.entries(controls)) {
      const value = name === "copies" ? Number(control.value) : control.value;
      if (value !== draft.sheet[name]) control.value = draft.sheet[name];
    }
    list.show(draft.fields);
    sums.show();
  }

  const addField = () =>
    edit.refusal.over(() => {
      const field = edit.draft.add();
      edit.change();
      list.focus(field);
    });

  function open(draft) {
    [page, picture.hidden, pageNumber.textContent] = [1, true, ""];
    edit.open(draft);
  }

  const finishing = edit.saveForm("Save and print");
  finishing.id = "design";
  const bench = h(
    ".editor-bench.design-bench",
    h(
      ".figures",
      figure(
        "Heading",
        null,
        labelled("Title", controls.title),
        labelled("Instructions", controls.instructions),
      ),
      figure(
        "Fields",
        "Each is printed in this order, and becomes a column.",
        list.element,
        h(".row", button("Add a field", addField), edit.tools),
      ),
      sums.element,
      figure(
        "Copies",
        "Numbered copies show which never came back. With none, you get one sheet to photocopy.",
        h(
          ".rules",
          labelled("Paper", controls.paper),
          labelled("Numbered copies", controls.copies),
        ),
      ),
    ),
    h(".stack.proof", h(".row", pageNumber, earlier, later), picture),
  );
  show(null);

  const back = h("a.back", { href: "#documents" }, "Documents");
  const title = h("h1", "A new form. ", h("em", "Say what it asks."));
  return {
    element: h(
      ".editor",
      h(".title-row", h("div", back, title), finishing),
      edit.refusal.element,
      bench,
    ),
    /** Work that is under way stays, unless another design is asked for. */
    async enter() {
      const id = linkedOption("id");
      if (!id) return edit.draft?.isChanged || open(DesignDraft.blank());
      if (id === edit.draft?.id || !edit.mayDiscard()) return;
      open(null);
      await edit.refusal.over(async () => {
        const stored = await get(`templates/${encodeURIComponent(id)}`);
        if (stored.printing) open(await DesignDraft.ofTemplate(stored));
        else location.replace(location.hash.replace("/design", "/template"));
      });
    },
  };
}

function printSettings(edit, fields) {
  const [first] = fields;
  const printed = (name, how) => setting(edit, fields, "more", name, how);
  function tick(label, checked, set) {
    function onchange({ target }) {
      set(target.checked);
      edit.change();
    }
    return h(".wide", checkbox(label, { checked, onchange }));
  }
  function makeOut(isOn) {
    for (const field of edit.draft.fields) field.isMadeOut = isOn && field === first;
  }
  const more = (kind) => [
    kind === "text" &&
      printed("lines", { label: "Lines", type: "number", min: 1, max: 20, placeholder: 1 }),
    fields.length === 1 && [
      kind === "roster" &&
        tick("Print a copy for each id, with its name", first.isMadeOut, makeOut),
      printed("caption", {
        label: "Printed beside it",
        maxlength: 500,
        placeholder: "its name",
        isWide: true,
      }),
      printed("heading", {
        label: "Heading above it",
        maxlength: 200,
        placeholder: "none",
        isWide: true,
      }),
      tick("Begin a new page", first.more.new_page, (isOn) => (first.more.new_page = isOn)),
    ],
  ];
  return fieldSettings(edit, fields, { more, actions: fieldActions(edit), labels: { skip: null } });
}
