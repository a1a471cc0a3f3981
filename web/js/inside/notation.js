// The small pieces that both networks' pages are written in.

import { h } from "../ui/dom.js";

/** A formula, and the values that it equals in turn. */
export const equation = (formula, ...values) =>
  h(
    "p.equation",
    h("i", formula),
    values.map((value) => [" = ", h("span.code", value)]),
  );

/** A letter with its layer above and its unit below. */
export const symbol = (letter, layer, unit) => [
  letter,
  layer != null && h("sup", `(${layer})`),
  unit != null && h("sub", unit),
];

export const signKey = () =>
  h("span.sign-key", h("span", "positive"), " ", h("span.negative", "negative"));

export const needsWeights = () => h("p.note", "Seeing the weights takes the admin key.");
