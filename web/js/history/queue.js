// The review queue's state. It moves on at once and saves behind, so that no key press waits.
// Only a person moves it: a save that fails leaves a `mishap` on its entry, and nothing more.

import { get } from "../api/client.js";
import { Overtaken, saveLabel } from "../api/labels.js";

const PAGE_SIZE = 50;
const LOOKAHEAD = 15;

export class ReviewQueue {
  /** Least sure first. An entry stays here once it is labelled, so that one can go back to it. */
  entries = [];
  position = 0;
  loading = false;
  #onChange;
  #cursor = undefined; // null once the last page is in
  #undoable = [];

  constructor(search, onChange) {
    this.search = search;
    this.#onChange = onChange;
  }

  get current() {
    return this.entries[this.position];
  }

  get complete() {
    return this.#cursor === null;
  }

  get counts() {
    const present = this.entries.filter(({ isGone }) => !isGone);
    const saving = present.filter(({ saves }) => saves > 0).length;
    const reviewed = present.filter(({ label, saves }) => label !== null && !saves).length;
    return { reviewed, saving, left: present.length - reviewed - saving };
  }

  moveTo(position) {
    this.position = Math.min(Math.max(position, 0), this.entries.length);
    this.#onChange();
    return this.#loadAhead();
  }

  label(text) {
    if (!this.current) return;
    if (!this.current.isGone) {
      this.#undoable.push({ position: this.position, label: this.current.label });
      this.#save(this.current, text);
    }
    this.moveTo(this.position + 1);
  }

  undo() {
    const change = this.#undoable.pop();
    if (!change) return;
    this.#save(this.entries[change.position], change.label);
    this.moveTo(change.position);
  }

  async #save(entry, label) {
    const before = entry.label;
    Object.assign(entry, { label, mishap: null, saves: (entry.saves ?? 0) + 1 });
    try {
      await saveLabel(entry);
    } catch (error) {
      const theirs = error instanceof Overtaken && {
        label: error.entry.label,
        revision: error.entry.revision,
      };
      Object.assign(entry, theirs || { label: before }, {
        mishap: error.message,
        isGone: error.status === 404,
      });
      // Undoing a label that never stood would overwrite the one that did.
      this.#undoable = this.#undoable.filter(({ position }) => this.entries[position] !== entry);
      throw error;
    } finally {
      entry.saves--;
      this.#onChange();
    }
  }

  async #loadAhead() {
    if (this.loading || this.complete || this.entries.length - this.position > LOOKAHEAD) return;
    this.loading = true;
    try {
      const page = { limit: PAGE_SIZE, cursor: this.#cursor, thumbnails: true };
      const { items, next_cursor } = await get("review", { ...this.search, ...page });
      this.entries.push(...items);
      this.#cursor = next_cursor;
    } finally {
      this.loading = false;
    }
    this.#onChange();
  }
}
