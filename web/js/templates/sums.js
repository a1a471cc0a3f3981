// Which fields should add up to which.

import { button, checkbox, field as labelled, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { canBeAdded } from "./kinds.js";

export function sumList(onChange) {
  let [draft, drawn] = [null, null];
  const list = h(".stack");
  const adding = button("Add a sum", add);
  const numbers = () => draft.fields.filter(canBeAdded);

  /** The likeliest one: the last field is the total of those since the sum before. */
  function add() {
    const fields = numbers();
    const first = fields.indexOf(draft.sums.at(-1)?.total) + 1;
    draft.sums.push({ parts: fields.slice(first, -1), total: fields.at(-1) });
    onChange();
  }

  function sumOf(sum) {
    const fields = numbers();
    const total = select(fields.map(({ name }, i) => [String(i), name]));
    total.value = fields.indexOf(sum.total);
    total.addEventListener("change", () => redraw((sum.total = fields[total.value])));
    const others = fields.filter((field) => field !== sum.total);
    function part(field) {
      const onchange = ({ target }) =>
        onChange(
          (sum.parts = others.filter((each) =>
            each === field ? target.checked : sum.parts.includes(each),
          )),
        );
      return checkbox(h("bdi", field.name), { checked: sum.parts.includes(field), onchange });
    }
    const quiet = (label, change) => button(label, () => redraw(change()), { class: "quiet" });
    return h(
      "fieldset.sum",
      { "aria-label": "A sum" },
      h(
        ".row",
        labelled("Total", total),
        quiet("All", () => (sum.parts = others)),
        quiet("None", () => (sum.parts = [])),
        quiet("Remove the sum", () => (draft.sums = draft.sums.filter((other) => other !== sum))),
      ),
      h(".parts", h("span.note", "is the sum of"), others.map(part)),
    );
  }

  function redraw() {
    drawn = null;
    onChange();
  }

  function show(next) {
    const now = JSON.stringify([
      next.sums.length,
      next.fields.filter(canBeAdded).map(({ name }) => name),
    ]);
    if (next === draft && now === drawn) return;
    [draft, drawn] = [next, now];
    adding.disabled = numbers().length < 2;
    fill(list, draft.sums.map(sumOf));
  }

  return { element: h(".stack", list, h(".row", adding)), show };
}
