// The draft's tables, each with its columns and its rows.

import { field as labelled } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { fieldList } from "./field-list.js";
import { fieldSettings, quiet, setting } from "./field-settings.js";
import { KINDS } from "./kinds.js";
import { across, DIRECTIONS, divide, joinToNext, split, usualName } from "./table.js";

const MOST_LINES = 200;
const LONGEST_NAME = 50;
const RANGE = "\\d{1,4}(-\\d{1,4})?";
const NUMBERS = { pattern: ` *${RANGE}( *, *${RANGE})* *` };
const NOUNS = { columns: "column", rows: "row" };
const LABELS = { columns: {}, rows: { any: "As its column", roster: null } };

export function tableList(edit, onPick) {
  const panels = new WeakMap();
  const element = h(".stack", { "data-empty": "No tables yet." });

  function show({ tables }) {
    for (const table of tables)
      if (!panels.has(table)) panels.set(table, tablePanel(edit, table, onPick));
    const elements = tables.map((table) => panels.get(table).show());
    if (elements.length !== element.children.length || elements.some((each) => !each.parentNode))
      fill(element, elements);
  }

  function listOf(line) {
    const { table, direction } = edit.draft.placeOf(line);
    return panels.get(table).open(direction);
  }

  function reveal(line) {
    const list = listOf(line);
    list.reveal(line);
    // Where the sheet is beside the list, it stays in sight while the page scrolls.
    if (matchMedia("(min-width: 961px)").matches) list.element.scrollIntoView({ block: "nearest" });
  }

  return { element, show, reveal, focus: (line) => listOf(line).focus(line) };
}

function tablePanel(edit, table, onPick) {
  const name = h("input", { value: table.name, maxlength: LONGEST_NAME, autocomplete: "off" });
  name.addEventListener("input", () => {
    table.name = name.value.trim();
    edit.change(name);
  });

  function remove() {
    Object.assign(edit.draft, {
      tables: edit.draft.tables.filter((other) => other !== table),
      chosen: [],
    });
    edit.change();
  }

  function partOf(direction) {
    const count = h("input", { type: "number", min: 1, max: MOST_LINES, required: true });
    count.addEventListener("change", () => {
      if (!count.reportValidity()) return;
      divide(table, direction, count.valueAsNumber);
      edit.draft.chosen = [table[direction][0]];
      edit.change(count);
    });
    const list = fieldList(edit, {
      noun: NOUNS[direction],
      labels: LABELS[direction],
      maxlength: LONGEST_NAME,
      usualName: (index) => usualName(direction, index),
      settingsOf: (lines) => lineSettings(edit, table, direction, lines),
      onPick,
    });
    const details = h(
      "details.lines",
      { open: direction === "columns" },
      h("summary", `Its ${direction}`),
      list.element,
    );
    return { count, list, details };
  }

  const parts = { columns: partOf("columns"), rows: partOf("rows") };
  const element = h(
    "fieldset.table-panel",
    { "aria-label": "A table" },
    h(
      ".row",
      labelled("Name of the table", name),
      DIRECTIONS.map((each) => labelled(capitalised(each), parts[each].count)),
    ),
    DIRECTIONS.map((each) => parts[each].details),
    quiet("Remove the table", remove),
  );

  return {
    show() {
      for (const direction of DIRECTIONS) {
        const { count, list } = parts[direction];
        if (count !== document.activeElement) count.value = table[direction].length;
        list.show(table[direction]);
      }
      return element;
    },
    open(direction) {
      parts[direction].details.open = true;
      return parts[direction].list;
    },
  };
}

function lineSettings(edit, table, direction, lines) {
  const index = () => table[direction].indexOf(lines[0]);
  const total = (name, label, placeholder) =>
    setting(edit, lines, "more", name, { label, placeholder, ...NUMBERS });
  const act = (label, action) =>
    quiet(label, () => {
      const totals = JSON.stringify(lines[0].more);
      action(table, direction, index());
      edit.change();
      if (totals === JSON.stringify(lines[0].more)) return;
      edit.choose([]); // so that its settings are built again, with the new numbers
      edit.choose(lines);
    });
  const isOne = lines.length === 1;
  return fieldSettings(edit, lines, {
    labels: LABELS[direction],
    more: (kind) =>
      isOne &&
      KINDS[kind].adds &&
      h(
        ".rules.wide",
        total("sum_of", `Sum of ${direction}`, "none"),
        total("mean_of", "Or mean of", "none"),
        total("within", `In ${across(direction)}`, "all"),
        h("p.note.wide", `Give the ${direction} by number, as in 2-6, 9.`),
      ),
    actions: isOne && [act("Split", split), act("Join to the next", joinToNext)],
  });
}
