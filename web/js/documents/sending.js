// The files on their way to a batch. They go one to a request, so that each has its own outcome.
// Their names go first, so that the batch knows what it lacks if this tab is closed meanwhile.

import { formWith, post } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { write } from "../api/writes.js";

const LARGEST_BYTES = 200 * 2 ** 20;
const NAMES_AT_ONCE = 1000;

let transfers = [];

/** Emits `change`. */
export const sending = new EventTarget();

/** Each is {file, reference, how, state, why}. Its state is waiting, sent or refused. */
export const transfersTo = (batch, ...states) =>
  transfers.filter(
    (each) => each.batch === batch && (!states.length || states.includes(each.state)),
  );

/** Browsers send a quotation mark in a file's name as %22, and the expected name has to match. */
const referenceOf = (file) => (file.webkitRelativePath || file.name).replaceAll('"', "%22");

/** `how` is the options that say how to read them. */
export function sendFiles(batch, files, how) {
  for (let start = 0; start < files.length; start += NAMES_AT_ONCE) {
    const expected = files.slice(start, start + NAMES_AT_ONCE).map(referenceOf);
    // Whatever refuses the names will refuse the files too, and is reported with each of them.
    write("documents", (more) => post("documents", { batch, expected, ...how }, more)).catch(
      Boolean,
    );
  }
  const added = files.map((file) => ({
    batch,
    file,
    reference: referenceOf(file),
    how,
    stop: new AbortController(),
  }));
  transfers.push(...added);
  added.forEach(send);
}

export function dismiss(...some) {
  for (const { stop } of some) stop.abort();
  transfers = transfers.filter((each) => !some.includes(each));
  changed();
}

export const stopSending = (batch) => dismiss(...transfersTo(batch));

export async function send(transfer) {
  const { batch, file, reference, how, stop } = transfer;
  const named = new File([file], reference, { type: file.type });
  const request = (more) => post("documents", formWith(named, { batch, ...how }), more);
  transfer.state = "waiting";
  changed();
  try {
    if (file.size > LARGEST_BYTES) throw new Problem("It is over 200 MiB. Split it.", "too_large");
    await write("documents", request, { signal: stop.signal, bulky: true });
    transfer.state = "sent";
  } catch (error) {
    if (stop.signal.aborted) return;
    if (!(error instanceof Problem)) throw error;
    Object.assign(transfer, { state: "refused", why: error.message });
  }
  changed();
}

const changed = () => sending.dispatchEvent(new Event("change"));
