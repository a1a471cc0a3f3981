// One finished drawing, or one upload, is one entry in the log, however it came about.
//
// Nobody says when a drawing is finished, so it is logged at the first pause, and the entry is
// replaced if the pen comes back. Only an admin may delete one that is undone; with another key it
// is logged later, when it is cleared, corrected or left.

import { get, remove } from "../api/client.js";
import { Overtaken, saveLabel } from "../api/labels.js";
import { Problem, unlessGone } from "../api/problem.js";
import { write } from "../api/writes.js";
import { session } from "../session.js";
import { report } from "../ui/notices.js";
import { ask, inkOf, isSame } from "./asking.js";

const PAUSE_MS = 700;
const KEEPALIVE_BYTES = 60_000; // browsers send at most 64 KiB from a page that is closing

/** The place in the log of one drawing, upload or example. */
export class LogEntry {
  /** What someone says it is. From then on, nothing replaces the entry. */
  label = null;
  isSaving = false;
  #stored = null; // {id, revision, ink}
  #sent = null;
  #unsent = null;
  #timer = null;
  #logging = null;

  /** An example is not `worthLogging` unless someone corrects it. */
  constructor({ worthLogging = true } = {}) {
    this.worthLogging = worthLogging;
  }

  /** Whether these strokes would be the same handwriting, carried on or brought back. */
  takes(strokes) {
    const isOpen = this.worthLogging && this.label === null;
    return isOpen || strokes === (this.#unsent ?? this.#sent)?.strokes;
  }

  /** The handwriting is now `question`; null while the pen is down. */
  revise(question) {
    clearTimeout(this.#timer);
    this.#unsent = this.label === null && !isSame(question, this.#sent) ? question : null;
    if (this.#unsent) this.#timer = setTimeout(() => session.isAdmin && this.finish(), PAUSE_MS);
  }

  finish() {
    if (this.worthLogging && this.#unsent) this.read(this.#unsent).catch(reportUnlogged);
  }

  /** It was undone before it was ever finished. */
  withdraw() {
    this.revise(null);
    if (!this.#sent || this.label !== null || !session.isAdmin) return;
    this.#sent = null;
    write("drawings", async () => {
      await discard(this.#stored);
      this.#stored = null;
    }).catch(report);
  }

  /**
   * Resolves to the reply, or to null if a later question overtook this one in the queue.
   * The same ink is logged again, in place of its earlier entry, unless that has a label.
   */
  read(question, signal) {
    this.revise(null);
    this.#sent = question;
    const isOpen = this.label === null;
    const keepalive = !question.file && JSON.stringify(question).length < KEEPALIVE_BYTES;
    let options; // settled at the first try, since a retry has to be the same request

    const send = async (more) => {
      if (!options && question.file && question !== this.#sent) return null;
      const replaces = isOpen && session.may("client") ? this.#stored?.id : null;
      options ??= { log: isOpen || this.#stored?.ink !== inkOf(question), replaces };
      const reply = await ask(question, options, { ...more, keepalive });
      if (reply.id) this.#stored = { id: reply.id, revision: 0, ink: inkOf(question) };
      else if (options.log) reportUnlogged(unstored());
      return reply;
    };
    const bulky = Boolean(question.file);
    return (this.#logging = write(bulky ? "uploads" : "drawings", send, { signal, bulky }));
  }

  async correct(label) {
    const before = this.label;
    if (this.#unsent) this.read(this.#unsent);
    [this.label, this.isSaving] = [label, true];
    try {
      await this.#logging;
      if (!this.#stored) throw unstored();
      await saveLabel({ ...this.#stored, label });
    } catch (error) {
      if (error instanceof Overtaken) this.#stored.revision = error.entry.revision;
      this.label = error instanceof Overtaken ? error.entry.label : before;
      throw error;
    } finally {
      this.isSaving = false;
    }
  }
}

const unstored = () => new Problem("The service could not store it.", "not_logged");

function reportUnlogged(error) {
  if (!(error instanceof Problem)) throw error;
  report(new Problem(`That answer is not in the log. ${error.message}`, error.code, error.status));
}

/** Someone may have reviewed it elsewhere in the meantime, and then it stays. */
async function discard(stored) {
  const entry = stored && (await get(`predictions/${stored.id}`).catch(unlessGone));
  if (entry?.label === null) await remove(`predictions/${entry.id}`).catch(unlessGone);
}
