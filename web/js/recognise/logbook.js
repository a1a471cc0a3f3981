// One finished drawing is one entry in the log, however many strokes and pauses it took.
//
// Nobody says when a drawing is finished, so it is logged at the first pause, and the entry is
// replaced if the pen comes back. Only an admin may delete; with an API key it is logged later,
// when it is cleared, corrected or left.

import { get, put, remove } from "../api/client.js";
import { session } from "../session.js";
import { ask } from "./asking.js";

const PAUSE_MS = 700;
const KEEPALIVE_BYTES = 60_000; // browsers send at most 64 KiB from a page that is closing

/** The place in the log of one drawing, upload or example. */
export class LogEntry {
  label = null;
  /** Someone has corrected it, so nothing may replace it. */
  isClosed = false;
  #id = null;
  #unlogged = null;
  #timer = null;
  #writes = Promise.resolve();

  /** An example is not `worthLogging` unless someone corrects it. */
  constructor({ worthLogging = true } = {}) {
    this.worthLogging = worthLogging;
  }

  /** The handwriting is now `question`; null while the pen is down. */
  revise(question) {
    clearTimeout(this.#timer);
    this.#unlogged = question;
    if (question) this.#timer = setTimeout(() => session.isAdmin && this.finish(), PAUSE_MS);
  }

  finish() {
    if (this.worthLogging) this.#catchUp();
  }

  /** Logs it now, in place of any earlier form of it, and resolves to the reply. */
  log(question) {
    this.revise(null);
    const keepalive = !question.file && JSON.stringify(question).length < KEEPALIVE_BYTES;
    return this.#inTurn(async () => {
      const reply = await ask(question, {}, { keepalive });
      const outdated = session.isAdmin && reply.id && this.#id;
      this.#id = reply.id;
      if (outdated) await removeUnlessLabelled(outdated).catch(unlessGone);
      return reply;
    });
  }

  async correct(label) {
    this.isClosed = true;
    await this.#catchUp();
    await this.#inTurn(() => put(`predictions/${this.#id}/label`, { label }));
    this.label = label;
  }

  async #catchUp() {
    const question = this.#unlogged;
    try {
      if (question) await this.log(question);
    } catch (error) {
      if (error.isPassing) this.#unlogged ??= question;
      throw error;
    }
  }

  #inTurn(write) {
    return (this.#writes = this.#writes.then(write, write));
  }
}

/** Someone may have reviewed it elsewhere in the meantime. */
async function removeUnlessLabelled(id) {
  const { label } = await get(`predictions/${id}`);
  if (label === null) await remove(`predictions/${id}`);
}

function unlessGone(error) {
  if (error.code !== "not_found") throw error;
}
