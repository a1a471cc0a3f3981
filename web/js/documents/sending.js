// The files on their way to a pile. They go one to a request, so that each has its own outcome.

import { formWith, post } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { write } from "../api/writes.js";

const LARGEST_BYTES = 200 * 2 ** 20;

let transfers = [];

/** Emits `change`. */
export const sending = new EventTarget();

/** Each is {file, how, state, why}. Its state is waiting, sent, duplicate or refused. */
export const transfersTo = (batch, ...states) =>
  transfers.filter(
    (each) => each.batch === batch && (!states.length || states.includes(each.state)),
  );

/** `how` is the options that say how to read them. Resolves to their transfers, once all have ended. */
export async function sendFiles(batch, files, how) {
  const added = files.map((file) => ({
    batch,
    file,
    how,
    state: "waiting",
    stop: new AbortController(),
  }));
  transfers.push(...added);
  changed();
  await Promise.all(added.map(send));
  return added;
}

export function dismiss(...some) {
  for (const { stop } of some) stop.abort();
  transfers = transfers.filter((each) => !some.includes(each));
  changed();
}

export const stopSending = (batch) => dismiss(...transfersTo(batch));

async function send(transfer) {
  const { batch, file, how, stop } = transfer;
  let tries = 0;
  const request = (more) => (tries++, post("documents", formWith(file, { batch, ...how }), more));
  try {
    if (file.size > LARGEST_BYTES) throw new Problem("It is over 200 MiB. Split it.", "too_large");
    const { pages, duplicates } = await write("documents", request, {
      signal: stop.signal,
      bulky: true,
    });
    // A second try may find what the first one left.
    const isKnown = tries === 1 && duplicates.includes(file.webkitRelativePath || file.name);
    Object.assign(transfer, { state: isKnown ? "duplicate" : "sent", pages });
  } catch (error) {
    if (stop.signal.aborted) return;
    if (!(error instanceof Problem)) throw error;
    Object.assign(transfer, { state: "refused", why: error.message });
  }
  changed();
}

const changed = () => sending.dispatchEvent(new Event("change"));
