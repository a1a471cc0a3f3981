// One unit of LeNet-5, worked out in full.

import {
  arithmetic,
  indexOf,
  isPooling,
  layerBefore,
  receptiveField,
  sourcesOf,
} from "../nets/lenet5.js";
import { largestMagnitude, range, sum } from "../nets/vectors.js";
import { h } from "../ui/dom.js";
import { fixed } from "../ui/format.js";
import { picture } from "../ui/raster.js";
import { equation, needsWeights } from "./notation.js";

export function unitWorkings(net, weights, activations, unit) {
  const { layer, map, row, column } = unit;
  const field = receptiveField(net, unit);
  const [patch, pixels] = [field[1], field.at(-1).width];
  const name = layer.window
    ? `${layer.name} map ${map}, row ${row}, column ${column}`
    : `${layer.name} unit ${indexOf(unit)}`;
  const through = field.length > 2 ? `${patchInWords(patch)}, and through that ` : "";
  const reads = `It reads ${through}${pixels}×${pixels} pixels of the input.`;
  return [
    h("header", h("h2", name), h("p", reads)),
    h(
      ".workings",
      weights ? sumOf(arithmetic(net, weights, activations, unit), layer) : needsWeights(),
      layer.name === "C3" && c3Table(net, layer, map),
    ),
  ];
}

function patchInWords({ layer, maps, width, height }) {
  if (layer.name === "C5") return "all 120 units of C5";
  const some = `${maps.length > 1 ? "maps" : "map"} ${maps.join(", ")}`;
  const which = maps.length === layer.maps ? "every map" : some;
  return `${width}×${height} of ${which} of ${layer.name}`;
}

function sumOf({ patch, terms, bias, output }, layer) {
  // Each is rounded before they are added, so that the sum holds as it is printed.
  const products = sum(terms.map(({ total }) => rounded(total ?? 0)));
  const result = h("b.result", fixed(output, 3));
  const brightest = largestMagnitude(terms.flatMap((term) => term.inputs));
  const strongest = largestMagnitude(terms.flatMap((term) => term.kernel ?? []));
  // A lone small kernel has room for its numbers.
  const draw = terms.length === 1 && layer.window ? numberGrid : picture;
  const term = ({ map, inputs, kernel, total }) =>
    h(
      ".term",
      h("small", patch.layer.maps > 1 ? `${patch.layer.name} map ${map}` : patch.layer.name),
      draw(inputs, patch.width, brightest),
      kernel && [h("span", "×"), draw(kernel, patch.width, strongest)],
      kernel && h("span.code", `sum ${fixed(rounded(total), 3)}`),
    );
  const kernels = isPooling(layer) ? "one coefficient" : "kernel";
  const lines =
    bias === undefined
      ? equation("the largest of the four", result)
      : [
          equation(
            `a = Σ input × ${kernels} + bias`,
            `${fixed(products, 3)} ${bias < 0 ? "−" : "+"} ${fixed(Math.abs(rounded(bias)), 3)}`,
            fixed(products + rounded(bias), 3),
          ),
          equation("f(a) = 1.7159 tanh(2a/3)", result),
        ];
  return h(".stack", h(`.terms.terms-${layer.name}`, terms.map(term)), h("div", lines));
}

const rounded = (value) => Number(value.toFixed(3));

function numberGrid(values, width, full) {
  const cell = (value) =>
    h(
      value < 0 ? "span.negative" : "span",
      { style: { "--size": Math.abs(value) / (full || 1) } },
      fixed(value),
    );
  return h(".number-grid", { style: { "--columns": width } }, values.map(cell));
}

function c3Table(net, layer, chosen) {
  const cell = (source, map) =>
    h(
      "i",
      { class: map === chosen && "traced" },
      sourcesOf(net, layer, map).includes(source) && "×",
    );
  const heading = (map) => h("b", { class: map === chosen && "traced" }, map);
  const row = (source) => [h("b", source), range(layer.maps).map((map) => cell(source, map))];
  return h(
    "figure",
    h(
      ".c3-table",
      { "aria-hidden": true },
      [h("b"), range(layer.maps).map(heading)],
      range(layerBefore(layer).maps).map(row),
    ),
    h("figcaption.note", "The S2 maps (rows) that feed each C3 map."),
  );
}
