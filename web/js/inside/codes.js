// The output layer: F6 beside the ten codes, and the difference that makes each distance.

import { AMPLITUDE } from "../nets/lenet5.js";
import { indexOfSmallest } from "../nets/vectors.js";
import { h } from "../ui/dom.js";
import { fixed } from "../ui/format.js";
import { picture } from "../ui/raster.js";

const WIDTH = 7;
const OPPOSITE = 4; // the squared difference between +1 and −1

export function codeComparison(net, { F6, codes, distances }) {
  if (net.output === "softmax") return h("p.note", "This version ends in a softmax, not in codes.");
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
