import { LAYERS } from "../nets/lenet5.js";
import { figure } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { outputFigure } from "./codes.js";
import { diagram } from "./diagram.js";
import { signKey } from "./notation.js";
import { unitWorkings } from "./unit.js";

export function lenet5Page() {
  let unit = { layer: LAYERS.find(({ name }) => name === "C3"), map: 6, row: 2, column: 5 };
  let shown = null;
  const maps = diagram((picked) => {
    unit = picked;
    if (shown) showUnit();
  });
  const [workings, codes] = [h("section.figure.unit"), h("div")];

  function showUnit() {
    maps.markUnit(shown.net, unit);
    fill(workings, unitWorkings(shown.net, shown.weights, shown.activations, unit));
  }

  const element = h(
    ".figures",
    figure(
      "Every map",
      ["Pick any unit to trace it back to the pixels; the arrow keys move it. ", signKey()],
      maps.element,
    ),
    workings,
    codes,
  );

  function show(next) {
    shown = next;
    maps.show(shown.activations);
    fill(codes, outputFigure(shown.net, shown.activations));
    showUnit();
  }

  return { label: "LeNet-5", kind: "lenet5", element, show };
}
