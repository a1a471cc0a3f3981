// Every map of LeNet-5, with the chosen unit's receptive field marked and wired up.

import { LAYERS, receptiveField, sourcesOf, valuesOf } from "../nets/lenet5.js";
import { clamp, largestMagnitude, range } from "../nets/vectors.js";
import { fill, h, svg } from "../ui/dom.js";
import { raster } from "../ui/raster.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function diagram(onPick) {
  const tiles = new Map(
    LAYERS.map((layer) => [layer, range(layer.maps).map((m) => tile(layer, m))]),
  );
  const wires = svg("svg.wires", { "aria-hidden": true });
  const element = h(".diagram", wires, LAYERS.map(column));
  let marked = null;
  new ResizeObserver(() => marked && drawWires()).observe(element);

  function column(layer) {
    const { name, maps, width, height } = layer;
    const isMaps = layer.window || name === "input";
    const shape = isMaps ? `${maps > 1 ? `${maps}@` : ""}${width}×${height}` : width * height;
    return h(
      `.layer.layer-${name}`,
      h("h3", name === "input" ? "Input" : name, " ", h("small", shape)),
      h(
        ".maps",
        tiles.get(layer).map((each) => each.element),
      ),
    );
  }

  function tile(layer, map) {
    const picture = raster(layer.width, layer.height);
    const mark = h("span.mark", { hidden: true });
    const pick = (row, column) =>
      onPick({
        layer,
        map,
        row: clamp(Math.floor(row), 0, layer.height - 1),
        column: clamp(Math.floor(column), 0, layer.width - 1),
      });

    function pickUnder({ clientX, clientY, detail, type }) {
      if (type === "click" && !detail) return pick(layer.height / 2, layer.width / 2); // by key
      const { top, left, width, height } = picture.element.getBoundingClientRect();
      pick(((clientY - top) / height) * layer.height, ((clientX - left) / width) * layer.width);
    }

    function onkeydown(event) {
      const [step, unit] = [ARROWS[event.key], marked?.unit];
      if (!step || unit?.layer !== layer || unit.map !== map) return;
      event.preventDefault();
      pick(unit.row + step[0], unit.column + step[1]);
    }

    const pickable = {
      type: "button",
      "aria-label": layer.maps > 1 ? `${layer.name} map ${map}` : `${layer.name} units`,
      onclick: pickUnder,
      onpointermove: (event) => event.pointerType === "mouse" && event.buttons && pickUnder(event),
      onkeydown,
    };
    const [tag, attributes] = layer.name === "input" ? ["div", {}] : ["button", pickable];
    return { element: h(`${tag}.map`, attributes, picture.element, mark), picture, mark };
  }

  function show(activations) {
    for (const [layer, maps] of tiles) {
      const full = largestMagnitude(activations[layer.name].flat(2));
      maps.forEach(({ picture }, map) => picture.show(valuesOf(activations, layer, map), full));
    }
  }

  function markUnit(net, unit) {
    marked = { net, unit, field: receptiveField(net, unit) };
    for (const { mark } of [...tiles.values()].flat()) mark.hidden = true;
    for (const { layer, maps, top, left, width, height } of marked.field) {
      const [across, down] = [layer.width, layer.height].map((all) => (n) => `${(100 * n) / all}%`);
      const place = {
        top: down(top),
        left: across(left),
        width: across(width),
        height: down(height),
      };
      for (const { mark } of maps.map((map) => tiles.get(layer)[map])) {
        Object.assign(mark.style, place);
        mark.hidden = false;
      }
    }
    drawWires();
  }

  function drawWires() {
    const origin = element.getBoundingClientRect();
    const centre = (layer, map) => {
      const { x, y, width, height } = tiles.get(layer)[map].mark.getBoundingClientRect();
      return [x - origin.x + width / 2, y - origin.y + height / 2];
    };
    const { net, field } = marked;
    const lines = field
      .slice(0, -1)
      .flatMap(({ layer, maps }, depth) =>
        maps.flatMap((map) =>
          sourcesOf(net, layer, map).map(
            (source) => `M${centre(layer, map)}L${centre(field[depth + 1].layer, source)}`,
          ),
        ),
      );
    fill(wires, svg("path", { d: lines.join("") }));
  }

  return { element, show, markUnit };
}
