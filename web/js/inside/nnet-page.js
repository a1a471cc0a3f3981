import { weightsInto } from "../nets/nnet.js";
import { largestMagnitude, range } from "../nets/vectors.js";
import { button, figure } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { fixed } from "../ui/format.js";
import { picture } from "../ui/raster.js";
import { needsWeights, signKey } from "./notation.js";
import { stepper } from "./stepper.js";

const UNITS_SHOWN = 24;

export function nnetPage(onTarget) {
  let [shown, first] = [null, 0];
  const [units, which] = [h("ol.units"), h("span.note")];
  const earlier = button("Previous units", () => turn(-1));
  const later = button("Next units", () => turn(1));
  const steps = stepper(onTarget);

  function turn(pages) {
    if (!shown) return;
    const { net, weights, activations } = shown;
    const total = net.layers[1];
    const pageCount = Math.ceil(total / UNITS_SHOWN);
    first = ((first / UNITS_SHOWN + pages + pageCount) % pageCount) * UNITS_SHOWN;
    const visible = range(Math.min(UNITS_SHOWN, total - first)).map((i) => first + i);
    const unit = (j) =>
      h(
        "li",
        weights && weightPicture(weightsInto(net, weights, 1, j)),
        h("i", { style: { "--value": activations.x1[j] } }),
        h("span.code", fixed(activations.x1[j])),
      );
    fill(units, visible.map(unit));
    fill(which, `Units ${first} to ${visible.at(-1)}, of ${total}.`, !weights && needsWeights());
    earlier.hidden = later.hidden = pageCount === 1;
  }

  const element = h(
    ".figures",
    figure(
      "The first layer",
      ["Each unit's 784 weights as a picture, above its activation for this digit. ", signKey()],
      units,
      h(".row.pager", earlier, later, which),
    ),
    figure(
      "Learning from this one sample",
      "Back-propagation, a step at a time. Change the right answer to see a large error.",
      steps.element,
    ),
  );

  function show(next) {
    shown = next;
    turn(0);
    steps.show(shown);
  }

  return { label: "NNet", kind: "nnet", element, show, target: steps.target };
}

/** Clipped at half their range, as the lecture notes draw them. */
const weightPicture = (weights) => picture(weights, 28, largestMagnitude(weights) / 2);
