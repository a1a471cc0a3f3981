// The fields by name, each with what is read there. The chosen one opens to show its settings.

import { fill, h } from "../ui/dom.js";
import { oneLine, reasonFor, VERDICTS } from "../ui/format.js";
import { fieldSettings } from "./field-settings.js";
import { KINDS } from "./kinds.js";

/** `on` has pick(field) and change(), and what `fieldSettings` needs. */
export function fieldList(on) {
  const rows = new WeakMap();
  const element = h("ol.field-list", { "data-empty": "No fields yet." });
  let [fields, opened] = [[], null];

  function rowOf(field) {
    function onkeydown(event) {
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      rows.get(fields[fields.indexOf(field) + step])?.name.focus();
    }
    const name = h("input", {
      "aria-label": "Name of the field",
      value: field.name,
      maxlength: 100,
      autocomplete: "off",
      autocapitalize: "off",
      onkeydown,
      oninput: () => on.change((field.name = name.value.trim())),
      onfocus() {
        name.select();
        on.pick(field, { reveal: true });
      },
    });
    const [kind, reading, settings] = [h("small"), h("b"), h("div")];
    const summary = h(
      ".summary",
      name,
      h("span", { onclick: () => on.pick(field, { reveal: true }) }, kind, reading),
    );
    return rows
      .set(field, { element: h("li", summary, settings), name, kind, reading, settings })
      .get(field);
  }

  function show(draft, chosen, readingOf) {
    const isReordered =
      draft.fields.length !== fields.length || draft.fields.some((field, i) => field !== fields[i]);
    fields = [...draft.fields];
    for (const field of fields) {
      const row = rows.get(field) ?? rowOf(field);
      const read = readingOf(field);
      row.element.setAttribute("aria-current", field === chosen);
      row.kind.textContent = KINDS[field.kind].label;
      row.reading.textContent = read
        ? oneLine(read.text) || VERDICTS[read.verdict].toLowerCase()
        : "…";
      row.reading.dataset.verdict = read?.verdict ?? "none";
      row.reading.title = read?.reason && read.verdict !== "blank" ? reasonFor(read.reason) : "";
    }
    if (isReordered) {
      const focused = element.contains(document.activeElement) && document.activeElement;
      fill(
        element,
        fields.map((field) => rows.get(field).element),
      );
      if (focused) focused.focus();
    }
    if (opened === chosen) return;
    if (opened) fill(rows.get(opened).settings);
    if ((opened = chosen)) fill(rows.get(chosen).settings, fieldSettings(chosen, on));
  }

  function reveal(field) {
    const { offsetTop, offsetHeight } = rows.get(field).element;
    element.scrollTop = offsetTop - (element.clientHeight - offsetHeight) / 2;
  }

  return { element, show, reveal, focus: (field) => rows.get(field).name.focus() };
}
