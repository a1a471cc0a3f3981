// One finished drawing, or one upload, is one entry in the log, however it came about.
//
// Nobody says when a drawing is finished, so it is logged at the first pause, and the entry is
// replaced if the pen comes back. Only an admin may delete; with another key it is logged later,
// when it is cleared, corrected or left.

import { get, remove } from "../api/client.js";
import { Overtaken, saveLabel } from "../api/labels.js";
import { unlessGone } from "../api/problem.js";
import { write } from "../api/writes.js";
import { session } from "../session.js";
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
    if (this.worthLogging && this.#unsent) this.read(this.#unsent);
  }

  /** It was undone before it was ever finished. */
  withdraw() {
    this.revise(null);
    if (!this.#sent || this.label !== null || !session.isAdmin) return;
    this.#sent = null;
    write("drawings", async () => {
      await discard(this.#stored);
      this.#stored = null;
    });
  }

  /**
   * Resolves to the reply, or to null if a later question overtook this one in the queue.
   * The same ink is logged again only where its earlier entry can be deleted.
   */
  read(question, signal) {
    this.revise(null);
    this.#sent = question;
    const mayReplace = session.isAdmin && this.label === null;
    const keepalive = !question.file && JSON.stringify(question).length < KEEPALIVE_BYTES;
    let log; // settled at the first try, since a retry has to be the same request

    const send = async (more) => {
      if (log === undefined && question.file && question !== this.#sent) return null;
      log ??= mayReplace || this.#stored?.ink !== inkOf(question);
      const reply = await ask(question, { log }, { ...more, keepalive });
      if (!reply.id) return reply;
      const outdated = mayReplace && this.#stored;
      this.#stored = { id: reply.id, revision: 0, ink: inkOf(question) };
      if (outdated) write("drawings", () => discard(outdated));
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

/** Someone may have reviewed it elsewhere in the meantime, and then it stays. */
async function discard(stored) {
  const entry = stored && (await get(`predictions/${stored.id}`).catch(unlessGone));
  if (entry?.label === null) await remove(`predictions/${entry.id}`).catch(unlessGone);
}
