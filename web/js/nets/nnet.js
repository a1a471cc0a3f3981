// One step of gradient descent on the tanh NNet, from the x and δ values that the service gives.

import { dot, range, rowOf, sum } from "./vectors.js";

export const depthOf = (net) => net.layers.length - 1;

/** The weights into unit `j` of layer `l`. */
export const weightsInto = (net, weights, l, j) =>
  rowOf(weights[`L${l}.weights`], j, net.layers[l - 1]);

/** Squared, or cross-entropy under a softmax output. */
export function errorOf(net, outputs, target) {
  if (net.output === "softmax") return -Math.log(dot(outputs, target));
  return sum(outputs.map((output, k) => (target[k] - output) ** 2));
}

/** The outputs for the same sample, once every weight has moved by −η·xᵢ·δⱼ. */
export function outputsAfterUpdate(net, weights, values, rate) {
  let x = values.x0;
  for (let l = 1; l <= depthOf(net); l++) {
    const overlap = dot(values[`x${l - 1}`], x) + 1; // the 1 is the bias's input
    const s = range(net.layers[l]).map((j) => {
      const before = dot(weightsInto(net, weights, l, j), x) + weights[`L${l}.bias`][j];
      return before - rate * values[`delta${l}`][j] * overlap;
    });
    x = SQUASH[l < depthOf(net) ? "tanh" : net.output](s);
  }
  return x;
}

const SQUASH = {
  linear: (s) => s,
  tanh: (s) => s.map(Math.tanh),
  softmax(s) {
    const odds = s.map((value) => Math.exp(value - Math.max(...s)));
    return odds.map((odd) => odd / sum(odds));
  },
};
