// The pieces of a log entry that the log and the review queue both show.

import { get, getBlob } from "../api/client.js";
import { sketch } from "../ink/sketch.js";
import { setOptions } from "../ui/controls.js";
import { h, imageOf } from "../ui/dom.js";
import { VERDICTS } from "../ui/format.js";

const BATCHES_OFFERED = 200;

export const thumbnail = (entry) =>
  h(".frame", entry.thumbnail && h("img", { src: entry.thumbnail, alt: "What the network saw" }));

export const badge = ({ verdict }) =>
  h("span.badge", { "data-verdict": verdict }, VERDICTS[verdict]);

export const sourceOf = ({ reference, region, input }) =>
  [reference ?? { strokes: "drawn", image: "an image", pixels: "pixels" }[input], region]
    .filter(Boolean)
    .join(" · ");

/** What was really written, or the frame where the service kept nothing else. */
export async function originalInk(entry) {
  if (!entry.has_ink) return thumbnail(entry);
  const [ink, label] = [await getBlob(`predictions/${entry.id}/ink`), "What was written"];
  if (ink.type.startsWith("image/")) return imageOf(ink, label);
  return sketch(JSON.parse(await ink.text()), label);
}

/** Fills a <select> with the newest batches. */
export async function offerBatches(element, describe) {
  const { items } = await get("batches", { limit: BATCHES_OFFERED });
  setOptions(element, [["", "All"], ...items.map((batch) => [batch.name, describe(batch)])]);
}
