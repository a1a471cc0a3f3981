// Walks through back-propagation: x values fill the top row, then δ values fill the bottom one.

import { depthOf } from "../nets/nnet.js";
import { clamp, range } from "../nets/vectors.js";
import { button, field, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { picture } from "../ui/raster.js";
import { stepsOf } from "./backprop.js";
import { symbol } from "./notation.js";

const RATES = ["0.0001", "0.001", "0.01", "0.1"];

export function stepper(onTarget) {
  let [shown, position] = [null, 0];
  const target = select(
    range(10).map((digit) => [String(digit), digit]),
    { onchange: onTarget },
  );
  const rate = select(
    RATES.map((value) => [value, value]),
    { onchange: () => go(0) },
  );
  rate.value = "0.001";
  const [board, text] = [h(".board"), h(".step", { "aria-live": "polite" })];
  const back = button("Back", () => go(-1));
  const next = button("Next step", () => go(1), { class: "primary" });

  function go(by) {
    if (!shown) return;
    const steps = stepsOf(shown, Number(rate.value));
    const last = steps.length - 1;
    position = position === last && by > 0 ? 0 : clamp(position + by, 0, last);
    next.textContent = position === last ? "Start again" : "Next step";
    const { title, body } = steps[position];
    fill(text, h("h3", h("small", `${position + 1} of ${steps.length}`), " ", title), body());
    fill(board, columns(steps));
  }

  function columns(steps) {
    const known = steps.slice(0, position + 1).flatMap((step) => step.reveals);
    function cell(name, caption) {
      const values = shown.activations[name];
      const state = steps[position].reveals.includes(name) ? ".now" : "";
      const drawn = picture(known.includes(name) ? values : values.map(() => 0), widthFor(values));
      const units =
        values.length <= 10 &&
        h(
          "ol",
          values.map((_, unit) => h("li", unit)),
        );
      return h(`figure${state}`, h("figcaption", h("i", caption)), h("div", drawn, units));
    }
    const layer = (l) =>
      h("div", cell(`x${l}`, symbol("x", l)), l > 0 && cell(`delta${l}`, symbol("δ", l)));
    return [range(depthOf(shown.net) + 1).map(layer), h("div", cell("target", "y"))];
  }

  const controls = h(
    ".row.step-controls",
    h(".row", field("Right answer", target), field("Rate η", rate)),
    h(".row", back, next),
  );
  return {
    element: h(".stack", controls, board, text),
    target,
    show(next) {
      shown = next;
      go(0);
    },
  };
}

/** Ten outputs stand in a column; a larger layer is folded into a square. */
const widthFor = ({ length }) => (length > 10 ? Math.ceil(Math.sqrt(length)) : 1);
