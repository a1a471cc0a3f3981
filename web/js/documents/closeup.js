import { h } from "../ui/dom.js";
import { slantOf } from "./page-view.js";

const OUTLINE = "#2457c5"; // a photo does not change with the theme
const ALONE = [1, 1];
const SAMPLE_EVERY = 97; // pixels
const DARKEST_PAPER = 60;

/** A field, enlarged and level, in `room` times its own width and height, or else alone. */
export function closeup({ image, size }, corners, { width, height, room = ALONE, label }) {
  const canvas = h("canvas.closeup", { width, height, role: "img", "aria-label": label });
  const side = (from, to) =>
    Math.hypot(...corners[to].map((value, axis) => value - corners[from][axis]));
  const centre = [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / 4);
  const scale = Math.min(width / (side(0, 1) * room[0]), height / (side(0, 3) * room[1]));

  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.translate(width / 2, height / 2);
  context.scale(scale, scale);
  context.rotate(-slantOf(corners));
  context.translate(-centre[0], -centre[1]);
  const outline = new Path2D(`M${corners.join("L")}Z`);
  if (room === ALONE) context.clip(outline);
  context.drawImage(image, 0, 0, ...size);
  context.putImageData(brightened(context.getImageData(0, 0, width, height)), 0, 0);
  if (room === ALONE) return canvas;
  [context.strokeStyle, context.fillStyle] = [OUTLINE, `${OUTLINE}14`];
  context.lineWidth = 5 / scale;
  context.fill(outline);
  context.stroke(outline);
  return canvas;
}

/** Paper in shadow becomes white, and pale ink darker. Light ink on a dark ground is left alone. */
export function brightened(pixels) {
  const { data } = pixels;
  const greys = [];
  for (let i = 0; i < data.length; i += 4 * SAMPLE_EVERY) if (data[i + 3]) greys.push(data[i]);
  greys.sort((a, b) => a - b);
  const paper = greys[Math.floor(0.7 * greys.length)] ?? 255;
  if (paper < DARKEST_PAPER) return pixels;
  const levels = Uint8ClampedArray.from({ length: 256 }, (_, grey) => 245 * (grey / paper) ** 2);
  for (let i = 0; i < data.length; i += 4) data[i] = data[i + 1] = data[i + 2] = levels[data[i]];
  return pixels;
}
