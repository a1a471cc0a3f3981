// Reads each field of a draft on its own sheet, as soon as it has come to rest.

import { formWith, post } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { faultOf, numbersOf, optionsOf, rosterOf } from "./kinds.js";

const REST_MS = 400;

export function liveReadings({ onRead, onFail }) {
  const known = new WeakMap(); // by file: a Map from what was asked to its reply
  let timer = null;

  const isReadable = (field) => field.kind !== "skip" && !faultOf(field);
  const regionOf = (field) => ({
    box: field.box,
    ...optionsOf(field),
    ...(rosterOf(field) && field.kind !== "barcode" && { choices: numbersOf(field.roster) }),
  });
  const keyOf = (page, region) => JSON.stringify([page, region]);
  const repliesFor = (file) => known.get(file) ?? known.set(file, new Map()).get(file);

  const reads = newestOnly({
    async ask({ fields, sheet: { file, page } }, signal) {
      const replies = repliesFor(file);
      const unread = fields
        .filter(isReadable)
        .map(regionOf)
        .filter((region) => !replies.has(keyOf(page, region)));
      if (!unread.length) return;
      const options = { regions: { ...unread }, page, log: false };
      const reply = await post("read", formWith(file, options), { signal });
      unread.forEach((region, i) => replies.set(keyOf(page, region), reply.regions[i]));
    },
    show: onRead,
    fail: onFail,
  });

  return {
    /** Null until it has been read, and undefined if it will not be. */
    of: ({ sheet: { file, page } }, field) =>
      isReadable(field) ? (repliesFor(file).get(keyOf(page, regionOf(field))) ?? null) : undefined,
    update(draft) {
      clearTimeout(timer);
      timer = setTimeout(reads.soon, REST_MS, draft);
    },
  };
}
