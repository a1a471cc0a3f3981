// The geometry of strokes, which are lists of [x, y] points. Nothing here knows of the page.

import { clamp } from "../nets/vectors.js";

/** The pad's own units, whatever its size on the screen. */
export const SHEET = { width: 480, height: 360 };

const SHORTEST_STEP = 1.5;

/** The stroke with one more point, unless the pen has hardly moved. */
export function extended(stroke, [x, y]) {
  const [lastX, lastY] = stroke.at(-1);
  return Math.hypot(x - lastX, y - lastY) < SHORTEST_STEP ? stroke : [...stroke, [x, y]];
}

/** The stroke without the points that lie within `tolerance` of it anyway (Douglas–Peucker). */
export function simplified(stroke, tolerance) {
  if (stroke.length < 3) return stroke;
  const [[x0, y0], [x1, y1]] = [stroke[0], stroke.at(-1)];
  const [dx, dy] = [x1 - x0, y1 - y0];
  const distances = stroke.map(([x, y]) => {
    const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
    return Math.hypot(x - x0 - along * dx, y - y0 - along * dy);
  });
  const farthest = distances.indexOf(Math.max(...distances));
  if (distances[farthest] <= tolerance) return [stroke[0], stroke.at(-1)];
  return [
    ...simplified(stroke.slice(0, farthest + 1), tolerance),
    ...simplified(stroke.slice(farthest), tolerance).slice(1),
  ];
}

/** [x, y, width, height] */
export function bounds(strokes) {
  const [xs, ys] = [0, 1].map((axis) => strokes.flat().map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

/** The strokes centred on the sheet, as large as `share` of it allows. */
export function fitted(strokes, share = 0.72) {
  const [left, top, width, height] = bounds(strokes);
  const scale = share / Math.max(width / SHEET.width, height / SHEET.height, 1e-9);
  const place = ([x, y]) => [
    (x - left - width / 2) * scale + SHEET.width / 2,
    (y - top - height / 2) * scale + SHEET.height / 2,
  ];
  return strokes.map((stroke) => stroke.map(place));
}

/** A smooth curve through the points (Catmull–Rom), with `steps` points for each one given. */
export function smoothed(points, steps = 8) {
  const at = (i) => points[Math.min(Math.max(i, 0), points.length - 1)];
  const between = (i, t) =>
    [0, 1].map((axis) => {
      const [a, b, c, d] = [-1, 0, 1, 2].map((offset) => at(i + offset)[axis]);
      return b + (t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))) / 2;
    });
  const length = (points.length - 1) * steps + 1;
  return Array.from({ length }, (_, n) => between(Math.floor(n / steps), (n % steps) / steps));
}

/** SVG path data. A stroke of one point leaves a dot. */
export const pathOf = (strokes) =>
  strokes.map((stroke) => `M${stroke[0]}L${stroke.join(" ")}`).join("");
