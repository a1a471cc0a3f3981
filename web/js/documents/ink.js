// An entry's own ink, which needs no picture of its page.

import { getBlob } from "../api/client.js";
import { unlessGone } from "../api/problem.js";
import { sketch } from "../ink/sketch.js";
import { h, imageOf } from "../ui/dom.js";
import { brightened } from "./closeup.js";

/** Resolves to an element. Where the service keeps no ink it is the frame, and failing that null. */
export async function inkOf(id, label = "What was written") {
  const ink = await getBlob(`predictions/${id}/ink`).catch(unlessGone);
  if (!ink) {
    const frame = await getBlob(`predictions/${id}/frame`).catch(unlessGone);
    return frame ? h(".frame", imageOf(frame, label)) : null;
  }
  if (!ink.type.startsWith("image/")) return sketch(JSON.parse(await ink.text()), label);
  const image = await createImageBitmap(ink);
  const { width, height } = image;
  const canvas = h("canvas", { width, height, role: "img", "aria-label": label });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  context.putImageData(brightened(context.getImageData(0, 0, width, height)), 0, 0);
  return canvas;
}
