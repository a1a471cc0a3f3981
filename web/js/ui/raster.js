// Arrays of numbers as pictures, a pixel for each: positive in ink, negative in red.

import { largestMagnitude } from "../nets/vectors.js";
import { h } from "./dom.js";
import { colour } from "./theme.js";

/** `show` takes the values in row order, and the magnitude that gets the full colour. */
export function raster(width, height, attributes = { "aria-hidden": true }) {
  const element = h("canvas.raster", { width, height, onrepaint: paint, ...attributes });
  let shown = { values: [], full: 1 };

  function paint() {
    const [positive, negative] = [colour("ink"), colour("red")];
    const image = new ImageData(width, height);
    shown.values.forEach((value, i) => {
      image.data.set(value < 0 ? negative : positive, 4 * i);
      image.data[4 * i + 3] = (255 * Math.abs(value)) / shown.full;
    });
    element.getContext("2d").putImageData(image, 0, 0);
  }

  function show(values, full = largestMagnitude(values)) {
    shown = { values, full: full || 1 };
    paint();
    return element;
  }

  return { element, show };
}

export const picture = (values, width, full) =>
  raster(width, Math.ceil(values.length / width)).show(values, full);

/** What a net saw, from the rows of 0 to 255 that the API gives. */
export const framePicture = (rows, label) =>
  raster(rows[0].length, rows.length, { role: "img", "aria-label": label }).show(rows.flat(), 255);
