// Fields by name, or a table's columns or rows. Those that are chosen show their settings.

import { fill, h } from "../ui/dom.js";
import { count, oneLine, reasonFor, VERDICTS } from "../ui/format.js";
import { KINDS } from "./kinds.js";

/**
 * `settingsOf(chosen)` builds the settings, and `onPick(field)` hears of one that is chosen here.
 * `usualName(index)` stands for a name that is left out. `labels` overrule those of the kinds.
 */
export function fieldList(
  edit,
  { noun, settingsOf, onPick, usualName, labels = {}, maxlength = 100 },
) {
  const rows = new WeakMap();
  const list = h("ol.field-list", { "data-empty": "No fields yet." });
  const several = h(".several");
  let [fields, opened] = [[], []];

  function rowOf(field) {
    function onkeydown(event) {
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      rows.get(fields[fields.indexOf(field) + step])?.name.focus();
    }
    function pick() {
      edit.choose([field]);
      onPick?.(field);
    }
    const name = h("input", {
      "aria-label": `Name of the ${noun}`,
      value: field.name,
      maxlength,
      autocomplete: "off",
      autocapitalize: "off",
      onkeydown,
      oninput() {
        field.name = name.value.trim();
        edit.change(name);
      },
      onfocus: () => pick(name.select()),
    });
    const tick = h("input", { type: "checkbox", onchange: () => edit.toggle(field) });
    const [kind, reading, settings] = [h("small"), h("b"), h("div")];
    const summary = h(
      ".summary",
      h("label.check", tick),
      name,
      h("span", { onclick: pick }, kind, reading),
    );
    const element = h("li", summary, settings);
    return rows.set(field, { element, tick, name, kind, reading, settings }).get(field);
  }

  /** `readingOf(field)` is null while it is being read, and undefined if it will not be. */
  function show(next, readingOf = () => undefined) {
    const isReordered = !isSame(next, fields);
    fields = [...next];
    const chosen = fields.filter((field) => edit.draft.chosen.includes(field));
    fields.forEach((field, i) => {
      const row = rows.get(field) ?? rowOf(field);
      const read = readingOf(field);
      row.element.setAttribute("aria-current", (row.tick.checked = chosen.includes(field)));
      row.name.placeholder = usualName?.(i) ?? "";
      row.tick.setAttribute("aria-label", `Select ${field.name || `${noun} ${i + 1}`}`);
      row.kind.textContent = labels[field.kind] ?? KINDS[field.kind].label;
      row.reading.textContent = read
        ? oneLine(read.text) || VERDICTS[read.verdict].toLowerCase()
        : read === null
          ? "…"
          : "";
      row.reading.dataset.verdict = read?.verdict ?? "none";
      row.reading.title = read?.reason && read.verdict !== "blank" ? reasonFor(read.reason) : "";
    });
    if (isReordered) {
      const focused = list.contains(document.activeElement) && document.activeElement;
      fill(
        list,
        fields.map((field) => rows.get(field).element),
      );
      if (focused) focused.focus();
    }
    if (isSame(chosen, opened)) return;
    for (const field of opened) fill(rows.get(field).settings);
    opened = chosen;
    if (chosen.length === 1) fill(rows.get(chosen[0]).settings, settingsOf(chosen));
    fill(
      several,
      chosen.length > 1 && [
        h("h3", `${count(chosen.length)} ${noun}s selected`),
        settingsOf(chosen),
      ],
    );
  }

  function reveal(field) {
    const { offsetTop, offsetHeight } = rows.get(field).element;
    list.scrollTop = offsetTop - (list.clientHeight - offsetHeight) / 2;
  }

  return {
    element: h("div", list, several),
    show,
    reveal,
    focus: (field) => rows.get(field).name.focus(),
  };
}

const isSame = (some, others) =>
  some.length === others.length && some.every((each, i) => each === others[i]);
