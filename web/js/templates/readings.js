// Reads each field of a draft on its own sheet, as soon as it has come to rest.

import { formWith, post } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { numbersOf, regionOf } from "./kinds.js";

const REST_MS = 400;

export function liveReadings({ onRead, onFail }) {
  const known = new WeakMap(); // by field: {asked, reply}
  let timer = null;

  const regionFor = (field) => ({
    ...regionOf(field),
    ...(field.kind === "roster" && field.roster && { choices: numbersOf(field.roster) }),
  });
  const of = (field) =>
    known.get(field)?.asked === JSON.stringify(regionFor(field)) && known.get(field).reply;

  const reads = newestOnly({
    async ask({ fields, file, page }, signal) {
      const unread = fields.filter((field) => !of(field));
      if (!unread.length) return;
      const regions = { ...unread.map(regionFor) };
      const reply = await post("read", formWith(file, { regions, page, log: false }), { signal });
      unread.forEach((field, i) =>
        known.set(field, { asked: JSON.stringify(regions[i]), reply: reply.regions[i] }),
      );
    },
    show: onRead,
    fail: onFail,
  });

  function update(draft) {
    clearTimeout(timer);
    timer = setTimeout(reads.soon, REST_MS, draft);
  }

  return { of: (field) => of(field) || null, update };
}
