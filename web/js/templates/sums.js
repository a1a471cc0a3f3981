// Which fields should add up to which.

import { button, checkbox, field as labelled, figure, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { canBeAdded } from "./kinds.js";

export function sumList(edit) {
  let [sums, drawn] = [null, null];
  const list = h(".stack");
  const adding = button("Add a sum", add);

  /** With any cells of tables that the sums name. */
  function numbers() {
    const { fields, sums } = edit.draft;
    const named = sums.flatMap(({ parts, total }) => [...parts, total]);
    return [...new Set([...fields, ...named])].filter(canBeAdded);
  }

  /** The likeliest one: the last field is the total of those since the sum before. */
  function add() {
    const fields = numbers();
    const first = fields.indexOf(sums.at(-1)?.total) + 1;
    sums.push({ parts: fields.slice(first, -1), total: fields.at(-1) });
    edit.change();
  }

  function sumOf(sum) {
    const fields = numbers();
    const total = select(fields.map(({ name }, i) => [String(i), name]));
    total.value = fields.indexOf(sum.total);
    total.addEventListener("change", () => redraw((sum.total = fields[total.value])));
    const others = fields.filter((field) => field !== sum.total);
    function part(field) {
      function onchange({ target }) {
        sum.parts = others.filter((each) =>
          each === field ? target.checked : sum.parts.includes(each),
        );
        edit.change();
      }
      return checkbox(h("bdi", field.name), { checked: sum.parts.includes(field), onchange });
    }
    const how = select(
      [
        ["", "is the sum of"],
        ["mean", "is the mean of"],
      ],
      { "aria-label": "Sum or mean" },
    );
    how.value = sum.mean ? "mean" : "";
    how.addEventListener("change", () => {
      sum.mean = Boolean(how.value);
      edit.change();
    });
    const quiet = (label, change) => button(label, () => redraw(change()), { class: "quiet" });
    return h(
      "fieldset.sum",
      { "aria-label": "A sum" },
      h(
        ".row",
        labelled("Total", total),
        quiet("All", () => (sum.parts = others)),
        quiet("None", () => (sum.parts = [])),
        quiet("Remove the sum", () => sums.splice(sums.indexOf(sum), 1)),
      ),
      h(".parts", how, others.map(part)),
    );
  }

  function redraw() {
    drawn = null;
    edit.change();
  }

  function show() {
    const now = JSON.stringify([edit.draft.sums.length, numbers().map(({ name }) => name)]);
    if (sums === edit.draft.sums && now === drawn) return;
    [sums, drawn] = [edit.draft.sums, now];
    adding.disabled = numbers().length < 2;
    fill(list, sums.map(sumOf));
  }

  const caption = "A sum settles near calls, and one that fails is shown to you.";
  return { element: figure("Sums", caption, list, h(".row", adding)), show };
}
