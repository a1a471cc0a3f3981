// What a field may hold: its kind, its range, its roster.

import { formWith, post } from "../api/client.js";
import { button, field as labelled, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { fileButton } from "../ui/files.js";
import { plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { idsOf, KINDS } from "./kinds.js";

const MOST_DIGITS = 500;
const RULES = {
  min: { label: "At least", step: "any" },
  max: { label: "At most", step: "any" },
  decimals: { label: "Decimal places", min: 0, max: MOST_DIGITS },
  fixed_decimals: { label: "Fixed decimals", min: 1, max: MOST_DIGITS },
  dash: { label: "A dash is", type: "text", pattern: "0|empty", placeholder: "0 or empty" },
  length: { label: "Digits", min: 1, max: MOST_DIGITS },
  years: { label: "Years", type: "text", pattern: "\\d{4}(-\\d{4})?", placeholder: "1930-1975" },
  boxes: { label: "Comb boxes", min: 1, max: MOST_DIGITS },
};

/** `on` has change(), copyToAll(field), reorder(field, by) and remove(field). */
export function fieldSettings(field, on) {
  const rules = h(".rules");
  const kind = select(Object.entries(KINDS).map(([name, { label }]) => [name, label]));
  kind.value = field.kind;
  kind.addEventListener("change", () => {
    field.kind = kind.value;
    // A range would make an id a number, which loses its zeros.
    if (field.kind === "digits") field.rules.min = field.rules.max = null;
    showRules();
    on.change();
  });

  function rule(name) {
    const { label, ...bounds } = RULES[name];
    const given = field.rules[name];
    const shown = Array.isArray(given)
      ? { [bounds.type === "text" ? "value" : "placeholder"]: given.join("-") }
      : { value: given, placeholder: name === "boxes" ? "none" : "any" };
    function oninput({ target: { type, value, validity } }) {
      const typed = type === "number" ? Number(value) : value;
      on.change((field.rules[name] = value && validity.valid ? typed : null));
    }
    return labelled(label, h("input", { type: "number", oninput, ...shown, ...bounds }));
  }

  const showRules = () =>
    fill(
      rules,
      [...KINDS[field.kind].takes, "boxes"].map(rule),
      field.kind === "roster" && rosterChoice(field, on.change),
    );

  showRules();
  const quiet = (label, action) => button(label, action, { class: "quiet" });
  return h(
    ".stack.settings",
    labelled("Kind", kind),
    rules,
    h(
      ".row",
      quiet("Use for all fields", () => on.copyToAll(field)),
      quiet("Earlier", () => on.reorder(field, -1)),
      quiet("Later", () => on.reorder(field, 1)),
      quiet("Remove", () => on.remove(field)),
    ),
  );
}

function rosterChoice(field, onChange) {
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
      onChange(describe());
    });
  }

  function describe() {
    const ids = field.roster && idsOf(field.roster);
    about.textContent = ids
      ? `${plural(ids.length, "id")} from “${field.roster.id_column}”, such as ${ids[0]}.`
      : "A CSV or Excel list of the ids. Its other columns, such as names, join the result.";
  }

  describe();
  whichColumn.hidden = true;
  const choose = fileButton("Choose the roster", (files) => read(([file] = files)), {
    accept: ".csv,.tsv,.txt,.xlsx",
  });
  return h(".stack.roster", about, h(".row", choose, whichColumn), refusal.element);
}
