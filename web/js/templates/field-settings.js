// What the chosen fields may hold: their kind, their range, a roster.

import { formWith, post } from "../api/client.js";
import { button, field as labelled, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { fileButton } from "../ui/files.js";
import { plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { changeKind, idsOf, KINDS } from "./kinds.js";

const MOST_DIGITS = 500;
const RULES = {
  min: { label: "At least", type: "number", step: "any", placeholder: "any" },
  max: { label: "At most", type: "number", step: "any", placeholder: "any" },
  decimals: {
    label: "Decimal places",
    type: "number",
    min: 0,
    max: MOST_DIGITS,
    placeholder: "any",
  },
  fixed_decimals: {
    label: "Fixed decimals",
    type: "number",
    min: 1,
    max: MOST_DIGITS,
    placeholder: "no",
  },
  dash: {
    label: "A dash is",
    options: [
      ["", "Unsure"],
      ["0", "0"],
      ["empty", "Empty"],
    ],
  },
  length: {
    label: "Digits",
    pattern: "[1-9]\\d*(-[1-9]\\d*)?",
    placeholder: "any",
    title: "6, or 4-6",
  },
  years: {
    label: "Years",
    pattern: "\\d{4}(-\\d{4})?",
    placeholder: "1930-1975",
    title: "1930-1975",
  },
  boxes: { label: "Digit boxes", type: "number", min: 1, max: MOST_DIGITS, placeholder: "none" },
  choices: { label: "Choices, in order", placeholder: "Yes, No", isList: true, isWide: true },
  direction: {
    label: "A line runs",
    options: [
      ["", "Longways"],
      ["across", "Across"],
      ["down", "Down"],
    ],
  },
  digit_order: { label: "Digits of a line", pattern: "\\d{2,10}", placeholder: "0123456789" },
};

export const quiet = (label, action) => button(label, action, { class: "quiet" });

/**
 * A control that sets `field[part][name]` in all the fields. Beside the attributes of an <input>,
 * `how` has a `label`, and may have `options`, `isList` or `isWide`.
 */
export function setting(edit, fields, part, name, how) {
  const { label, options, isList, isWide, ...attributes } = how;
  const texts = new Set(
    fields.map((field) => [field[part][name] ?? ""].flat().join(isList ? ", " : "-")),
  );
  const [text] = texts.size === 1 ? texts : [null];
  const control = options ? select(options) : h("input", { autocomplete: "off", ...attributes });
  control.value = text ?? (options ? "various" : "");
  if (text === null && !options) control.placeholder = "various";
  control.addEventListener(options ? "change" : "input", () => {
    const { type, value, validity } = control;
    const typed = isList ? listIn(value) : type === "number" ? Number(value) : value;
    for (const field of fields) field[part][name] = value && validity.valid ? typed : null;
    edit.change(options ? null : control);
  });
  control.addEventListener("change", () => control.reportValidity()); // or it would be dropped unseen
  const element = labelled(label, control);
  element.classList.toggle("wide", Boolean(isWide));
  return element;
}

const listIn = (text) =>
  text
    .split(text.includes(",") ? "," : /\s+/)
    .map((each) => each.trim())
    .filter(Boolean);

/**
 * `more(kind)` gives further controls, and `actions` are buttons. `labels` overrule those of the
 * kinds, and a null one leaves its kind out.
 */
export function fieldSettings(edit, fields, { more = () => null, actions, labels = {} }) {
  const rules = h(".rules");
  const isMixed = fields.some((field) => field.kind !== fields[0].kind);
  const offered = Object.keys(KINDS).filter((name) => labels[name] !== null);
  const kind = select(offered.map((name) => [name, labels[name] ?? KINDS[name].label]));
  if (isMixed) kind.prepend(h("option", { value: "", disabled: true }, "Various"));
  kind.value = isMixed ? "" : fields[0].kind;
  kind.addEventListener("change", () => {
    for (const field of fields) changeKind(field, kind.value);
    showRules();
    edit.change();
  });

  function showRules() {
    const { takes = [], hasRoster } = KINDS[kind.value] ?? {};
    fill(
      rules,
      takes.map((name) => setting(edit, fields, "rules", name, RULES[name])),
      hasRoster && fields.length === 1 && rosterChoice(edit, fields[0]),
      more(kind.value),
    );
  }

  const selectAlike = () =>
    edit.choose(
      edit.draft
        .listOf(fields[0])
        .filter((other) => fields.some(({ kind }) => kind === other.kind)),
    );

  showRules();
  return h(
    ".stack.settings",
    labelled("Kind", kind),
    rules,
    h(".row", quiet("Select all like it", selectAlike), actions),
  );
}

/** The buttons for fields that are no part of a table. */
export function fieldActions(edit) {
  const act = (label, action) =>
    quiet(label, () => {
      action(edit.draft);
      edit.change();
    });
  return [
    act("Earlier", (draft) => draft.reorderChosen(-1)),
    act("Later", (draft) => draft.reorderChosen(1)),
    act("Remove", (draft) => draft.removeChosen()),
  ];
}

function rosterChoice(edit, field) {
  let file = null;
  const [about, refusal] = [h("p.note"), complaint()];
  const column = h("input", { placeholder: "its heading or number", onchange: read });
  const whichColumn = labelled("Column of ids", column);

  function read() {
    whichColumn.hidden = false;
    return refusal.over(async () => {
      field.roster = await post("drafts/roster", formWith(file), {
        query: { column: column.value.trim() },
      });
      describe();
      edit.change();
    });
  }

  function describe() {
    const ids = field.roster && idsOf(field.roster);
    about.textContent = ids
      ? `${plural(ids.length, "id")} from “${field.roster.id_column}”, such as ${ids[0]}.`
      : "A roster is a CSV or Excel list of the ids. Its other columns, such as names, join the result.";
  }

  describe();
  whichColumn.hidden = true;
  const choose = fileButton("Choose the roster", (files) => read(([file] = files)), {
    accept: ".csv,.tsv,.txt,.xlsx",
  });
  return h(".stack.wide", about, h(".row", choose, whichColumn), refusal.element);
}
