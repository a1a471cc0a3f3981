// The pieces of a log entry that the log shows.

import { get } from "../api/client.js";
import { setOptions } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { VERDICTS } from "../ui/format.js";

const BATCHES_OFFERED = 200;
const INPUTS = { strokes: "drawn", image: "an image", pixels: "pixels" };

export const thumbnail = (entry) =>
  h(".frame", entry.thumbnail && h("img", { src: entry.thumbnail, alt: "What the network saw" }));

export const badge = ({ verdict }) =>
  h("span.badge", { "data-verdict": verdict }, VERDICTS[verdict]);

export const sourceOf = ({ reference, page, region, input }) =>
  [reference ?? INPUTS[input], page && `page ${page}`, region].filter(Boolean).join(" · ");

/** Fills a <select> with the newest batches. */
export async function offerBatches(element, describe) {
  const { items } = await get("batches", { limit: BATCHES_OFFERED });
  setOptions(element, [["", "All"], ...items.map((batch) => [batch.name, describe(batch)])]);
}
