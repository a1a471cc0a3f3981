// One sample's forward pass, δ values and update, as a list of steps.
//
// A step is {title, reveals, body()}; `reveals` names the values that it works out.

import { depthOf, errorOf, outputsAfterUpdate, weightsInto } from "../nets/nnet.js";
import { largestMagnitude, range } from "../nets/vectors.js";
import { h } from "../ui/dom.js";
import { significant } from "../ui/format.js";
import { picture } from "../ui/raster.js";
import { equation, needsWeights, symbol } from "./notation.js";

const OUTPUTS = {
  linear: "The outputs are these sums as they are. They are no probabilities, and have no bounds.",
  tanh: "Each output lies between −1 and 1, whatever the others are. They are no probabilities.",
  softmax: "Softmax makes the ten outputs probabilities, which add up to 1.",
};

export function stepsOf({ net, weights, activations: values }, rate) {
  const depth = depthOf(net);
  const layers = range(depth).map((i) => i + 1);
  const error = errorOf(net, values[`x${depth}`], values.target);

  /** Each layer's example is the unit that is most to blame. */
  function culprit(l) {
    const deltas = values[`delta${l}`];
    return deltas.map(Math.abs).indexOf(largestMagnitude(deltas));
  }

  function forward(l) {
    const j = culprit(l);
    const own = () => symbol("s", l, j);
    const squashed = {
      linear: own(),
      tanh: ["tanh ", own()],
      softmax: ["exp ", own(), " / Σ exp ", symbol("s", l, "k")],
    }[l < depth ? "tanh" : net.output];
    const [s, x] = [symbol("s", l, j), symbol("x", l, j)];
    return [
      h(
        "p",
        `Each of ${net.layers[l]} units weighs the ${net.layers[l - 1]} before. Take unit ${j}:`,
      ),
      equation(
        [s, " = Σ ", symbol("w", l, `i,${j}`), " ", symbol("x", l - 1, "i"), " + bias"],
        significant(values[`s${l}`][j]),
      ),
      equation([x, " = ", squashed], significant(values[`x${l}`][j])),
      l === depth && h("p", OUTPUTS[net.output]),
    ];
  }

  function blame() {
    const k = culprit(depth);
    const [y, x] = [() => symbol("y", null, k), () => symbol("x", depth, k)];
    const formula = {
      linear: ["−2 (", y(), " − ", x(), ")"],
      tanh: ["−2 (", y(), " − ", x(), ") (1 − tanh² ", symbol("s", depth, k), ")"],
      softmax: [x(), " − ", y()],
    }[net.output];
    return [
      h("p", `δ is how fast the error grows with a unit's sum. Output ${k} is furthest out:`),
      equation(net.output === "softmax" ? "e = −Σ y log x" : "e = Σ (y − x)²", significant(error)),
      equation([symbol("δ", depth, k), " = ", formula], significant(values[`delta${depth}`][k])),
    ];
  }

  function backward(l) {
    const j = culprit(l);
    const [slope, delta] = [1 - values[`x${l}`][j] ** 2, values[`delta${l}`][j]];
    // Rounded first, so that the product holds as it is printed.
    const [shownSlope, shownSum] = [slope, slope && delta / slope].map((n) =>
      Number(n.toPrecision(3)),
    );
    const passedBack = [") Σ ", symbol("δ", l + 1, "k"), " ", symbol("w", l + 1, `${j},k`)];
    return [
      h("p", "Blame flows back along the same weights, scaled by the slope of each unit's tanh."),
      equation(
        [symbol("δ", l, j), " = (1 − tanh² ", symbol("s", l, j), passedBack],
        `${significant(shownSlope)} × ${significant(shownSum)}`,
        significant(shownSlope * shownSum),
      ),
    ];
  }

  function update() {
    if (!weights) return needsWeights();
    const j = culprit(1);
    const change = values.x0.map((x) => -rate * x * values.delta1[j]);
    const after = errorOf(net, outputsAfterUpdate(net, weights, values, rate), values.target);
    const tile = (caption, drawn) => h("figure", picture(drawn, 28), h("figcaption.note", caption));
    return h(
      ".update",
      tile(`Unit ${j}'s weights`, weightsInto(net, weights, 1, j)),
      tile("Their change", change),
      h(
        "div",
        h("p", "Every weight moves against its gradient. The served model is left as it is."),
        equation("w ← w − η x δ"),
        equation("largest change", significant(largestMagnitude(change))),
        equation("e before", significant(error)),
        equation("e after", h("b.result", significant(after))),
      ),
    );
  }

  const input = () => h("p", "The frame's 784 pixels go in, scaled from 0 to 1.");
  return [
    { title: "The input", reveals: ["x0"], body: input },
    ...layers.map((l) => ({
      title: `Forward, layer ${l}`,
      reveals: [`x${l}`],
      body: () => forward(l),
    })),
    { title: "The error", reveals: ["target", `delta${depth}`], body: blame },
    ...layers
      .slice(0, -1)
      .reverse()
      .map((l) => ({
        title: `Backward, layer ${l}`,
        reveals: [`delta${l}`],
        body: () => backward(l),
      })),
    { title: "The update", reveals: [], body: update },
  ];
}
