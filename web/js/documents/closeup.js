import { h } from "../ui/dom.js";
import { slantOf } from "./page-view.js";

const OUTLINE = "#2457c5"; // a photo does not change with the theme

/** A field, enlarged and level, with `room` times its own width and height around it. */
export function closeup({ image, size }, corners, { width, height, room, label }) {
  const canvas = h("canvas.closeup", { width, height, role: "img", "aria-label": label });
  const side = (from, to) =>
    Math.hypot(...corners[to].map((value, axis) => value - corners[from][axis]));
  const centre = [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / 4);
  const scale = Math.min(width / (side(0, 1) * room[0]), height / (side(0, 3) * room[1]));

  const context = canvas.getContext("2d");
  context.translate(width / 2, height / 2);
  context.scale(scale, scale);
  context.rotate(-slantOf(corners));
  context.translate(-centre[0], -centre[1]);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, ...size);
  // The surroundings are veiled, so that the outline can be thin enough to hide no ink.
  const outline = `M${corners.join("L")}Z`;
  context.fillStyle = "#fffdf759";
  context.fill(new Path2D(`M0,0H${size[0]}V${size[1]}H0Z${outline}`), "evenodd");
  [context.strokeStyle, context.lineWidth] = [OUTLINE, 2 / scale];
  context.stroke(new Path2D(outline));
  return canvas;
}
