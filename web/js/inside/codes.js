// The output layer: F6 beside the ten codes, and the difference that makes each distance.

import { AMPLITUDE } from "../nets/lenet5.js";
import { indexOfSmallest } from "../nets/vectors.js";
import { figure } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { fixed } from "../ui/format.js";
import { picture } from "../ui/raster.js";

const WIDTH = 7;
const OPPOSITE = 4; // the squared difference between +1 and −1

const CODES =
  "F6 is a 7×12 picture, which the network learns to make like its digit's fixed code. " +
  "Under each code is its squared difference from F6, and all that red adds up to the distance.";
const SOFTMAX =
  "This version has no codes. It weighs F6 once for each digit, and a softmax makes those ten " +
  "sums probabilities. What is shown elsewhere as a distance is −log of the probability.";

export const outputFigure = (net, activations) =>
  net.output === "softmax"
    ? figure("The likeliest digit wins", SOFTMAX)
    : figure("The nearest code wins", CODES, codeComparison(activations));

function codeComparison({ F6, codes, distances }) {
  const nearest = indexOfSmallest(distances);
  const column = (code, digit) =>
    h(
      digit === nearest ? "li.nearest" : "li",
      picture(code.map(inkOnly), WIDTH, 1),
      picture(
        code.map((bit, j) => -((F6[j] - bit) ** 2)),
        WIDTH,
        OPPOSITE,
      ),
      h("b", digit),
      h("span.code", fixed(distances[digit], 1)),
    );
  return h(
    ".codes",
    h("figure", picture(F6.map(inkOnly), WIDTH, (1 + AMPLITUDE) / 2), h("figcaption", "F6")),
    h("ol", { "aria-label": "Distance from F6 to each code" }, codes.map(column)),
  );
}

/** −1 is paper and +1 is ink, as the paper prints them. */
const inkOnly = (value) => Math.max((value + 1) / 2, 0);
