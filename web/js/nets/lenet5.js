// LeNet-5's wiring, to trace one unit back to the pixels. The service does the real computing.
//
// A unit is {layer, map, row, column}. C5 and F6 are each laid out as one map.

import { dot, range, rowOf, sum } from "./vectors.js";

export const AMPLITUDE = 1.7159;

// `window` and `stride` say how a layer's units look at the layer before.
export const LAYERS = [
  { name: "input", maps: 1, width: 32, height: 32 },
  { name: "C1", maps: 6, width: 28, height: 28, window: 5, stride: 1 },
  { name: "S2", maps: 6, width: 14, height: 14, window: 2, stride: 2 },
  { name: "C3", maps: 16, width: 10, height: 10, window: 5, stride: 1 },
  { name: "S4", maps: 16, width: 5, height: 5, window: 2, stride: 2 },
  { name: "C5", maps: 1, width: 10, height: 12 },
  { name: "F6", maps: 1, width: 7, height: 12 },
];

// The paper's Table I: the S2 maps that each C3 map reads.
const C3_TABLE = "012 123 234 345 045 015 0123 1234 2345 0345 0145 0125 0134 1245 0235 012345"
  .split(" ")
  .map((maps) => [...maps].map(Number));

export const layerBefore = (layer) => LAYERS[LAYERS.indexOf(layer) - 1];
export const isPooling = (layer) => layer.stride === 2;
export const indexOf = ({ layer, row, column }) => row * layer.width + column;
const squash = (a) => AMPLITUDE * Math.tanh((2 * a) / 3);

/** The maps of the layer before that feed this one. */
export function sourcesOf(net, layer, map) {
  if (isPooling(layer)) return [map];
  if (layer.name === "C3" && net.c3 === "sparse") return C3_TABLE[map];
  return range(layerBefore(layer).maps);
}

/** Patches {layer, maps, top, left, width, height}: the unit itself, then each layer before. */
export function receptiveField(net, { layer, map, row, column }) {
  const patches = [{ layer, maps: [map], top: row, left: column, width: 1, height: 1 }];
  while (layerBefore(patches.at(-1).layer)) patches.push(patchBehind(net, patches.at(-1)));
  return patches;
}

function patchBehind(net, { layer, maps, top, left, width }) {
  const before = layerBefore(layer);
  const sources = [...new Set(maps.flatMap((map) => sourcesOf(net, layer, map)))];
  const size = layer.window && (width - 1) * layer.stride + layer.window;
  const extent = size
    ? { top: top * layer.stride, left: left * layer.stride, width: size, height: size }
    : { top: 0, left: 0, width: before.width, height: before.height };
  return { layer: before, maps: sources, ...extent };
}

/** One map's values, in row order. */
export const valuesOf = (activations, layer, map) =>
  (layer.maps > 1 ? activations[layer.name][map] : activations[layer.name]).flat();

/** A unit's sum, with a term for each map that feeds it. Max-pooling has no kernel or bias. */
export function arithmetic(net, weights, activations, unit) {
  const [, patch] = receptiveField(net, unit);
  const terms = patch.maps.map((map) => ({ map, inputs: cut(activations, patch, map) }));
  if (isPooling(unit.layer) && net.pooling === "max") {
    return { patch, terms, output: Math.max(...terms[0].inputs) };
  }
  const owner = unit.layer.window ? unit.map : indexOf(unit);
  terms.forEach((term, i) => {
    term.kernel = kernelOf(net, weights, unit.layer, owner, i, term.inputs.length);
    term.total = dot(term.inputs, term.kernel);
  });
  const bias = weights[`${unit.layer.name}.bias`][owner];
  const total = sum(terms.map((term) => term.total)) + bias;
  return { patch, terms, bias, total, output: squash(total) };
}

function cut(activations, { layer, top, left, width, height }, map) {
  const values = valuesOf(activations, layer, map);
  return range(height).flatMap((y) =>
    rowOf(values, top + y, layer.width).slice(left, left + width),
  );
}

/** The file holds a layer's kernels one after another: by owner, then by source. */
function kernelOf(net, weights, layer, owner, source, size) {
  const all = weights[`${layer.name}.weights`];
  if (isPooling(layer)) return Array(size).fill(all[owner]);
  const earlier = sum(range(owner).map((other) => sourcesOf(net, layer, other).length));
  return rowOf(all, earlier + source, size);
}
