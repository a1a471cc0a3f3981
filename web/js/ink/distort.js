// Distorting a 28×28 frame, which is rows of 0 to 255. Nothing centres it again afterwards.

import { clamp, range } from "../nets/vectors.js";

const SIZE = 28;
const CENTRE = (SIZE - 1) / 2;
const AROUND = range(8).map((i) => [Math.cos((i * Math.PI) / 4), Math.sin((i * Math.PI) / 4)]);

export const DISTORTIONS = {
  across: { label: "Shift across", min: -8, max: 8, step: 1, rest: 0, unit: " px" },
  down: { label: "Shift down", min: -8, max: 8, step: 1, rest: 0, unit: " px" },
  rotation: { label: "Rotation", min: -80, max: 80, step: 10, rest: 0, unit: "°" },
  scale: { label: "Scale", min: 20, max: 180, step: 10, rest: 100, unit: "%" },
  pen: { label: "Pen width", min: -2, max: 6, step: 0.5, rest: 0, unit: " px" },
  noise: { label: "Noise", min: 0, max: 80, step: 5, rest: 0, unit: "%" },
};

export const stopsOf = ({ min, max, step }) =>
  range((max - min) / step + 1).map((i) => min + i * step);

export function distorted(frame, { across, down, rotation, scale, pen, noise }) {
  const angle = (rotation * Math.PI) / 180;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)].map((value) => (value * 100) / scale);
  const pixel = (row, column) => {
    const [x, y] = [column - across - CENTRE, row - down - CENTRE];
    const ink = withPen(frame, CENTRE + x * cos + y * sin, CENTRE + y * cos - x * sin, pen / 2);
    const [chance, grey] = [scatter(row, column, 1), 255 * scatter(row, column, 2)];
    return Math.round(chance < noise / 100 ? grey : ink);
  };
  return range(SIZE).map((row) => range(SIZE).map((column) => pixel(row, column)));
}

/** The most ink within `reach` thickens a stroke; for a negative reach, the least thins it. */
function withPen(frame, x, y, reach) {
  const here = sample(frame, x, y);
  if (!reach) return here;
  const ring = (radius) =>
    AROUND.map(([dx, dy]) => sample(frame, x + dx * radius, y + dy * radius));
  return (reach > 0 ? Math.max : Math.min)(here, ...ring(reach), ...ring(reach / 2));
}

function sample(frame, x, y) {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  const mix = (a, b, share) => a + (b - a) * share;
  const along = (row) => mix(frame[row]?.[left] ?? 0, frame[row]?.[left + 1] ?? 0, x - left);
  return clamp(mix(along(top), along(top + 1), y - top), 0, 255);
}

/** From 0 to 1, and always the same for a pixel, so that more noise only adds to what was there. */
const scatter = (row, column, salt) =>
  Math.abs(Math.sin(row * 127.1 + column * 311.7 + salt * 74.7) * 43758.5453) % 1;
