// The one queue of everything that has to be saved.
//
// A write is tried until the service takes it or refuses it, always under the same idempotency
// key. Writes of one lane go in order, and a long upload holds up no label in another.

import { warnBeforeLeaving } from "../ui/dom.js";
import { get } from "./client.js";
import { Problem } from "./problem.js";

const PAUSES_MS = [500, 1000, 2000, 4000];
const BROKEN_TRIES = 3;

const lanes = new Map();
const unsaved = new Set();

/** Emits `change` whenever `unsavedCount` or `isStalled` may have changed. */
export const writing = new EventTarget();
export const unsavedCount = () => unsaved.size;
export const isStalled = () => [...unsaved].some((each) => each.failures);

/** Resolves once every write so far has been saved or refused. */
export const settled = (lane) => Promise.all(lane ? [lanes.get(lane)] : lanes.values());

/**
 * `send({headers, signal})` makes the request, and may be called many times.
 * A `bulky` write gives up if its connection keeps breaking while the service is well.
 */
export function write(lane, send, { signal, bulky = false } = {}) {
  const pending = { failures: 0, breaks: 0 };
  const headers = { "Idempotency-Key": randomKey() };

  async function persist() {
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await send({ headers, signal });
      } catch (error) {
        if (!error.isPassing) throw error;
        if (bulky && error.code === "unreachable" && (await serviceAnswers())) pending.breaks++;
        if (pending.breaks >= BROKEN_TRIES) throw cutOff();
      }
      const pause = PAUSES_MS[Math.min(pending.failures++, PAUSES_MS.length - 1)];
      changed();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  const forget = () => changed(unsaved.delete(pending));
  signal?.addEventListener("abort", forget);
  changed(unsaved.add(pending));
  const outcome = (lanes.get(lane) ?? Promise.resolve()).then(persist).finally(forget);
  lanes.set(lane, Promise.allSettled([outcome]));
  return outcome;
}

warnBeforeLeaving(unsavedCount);

const changed = () => writing.dispatchEvent(new Event("change"));
const serviceAnswers = () => get("service").then(Boolean, () => false);

const cutOff = () =>
  new Problem("The connection broke each time. The file may be too large for a proxy.", "cut_off");

// `crypto.randomUUID` is only for secure contexts.
export const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
