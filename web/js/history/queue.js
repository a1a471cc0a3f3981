// The review queue's state. It moves on at once and saves behind, so that no key press waits.

import { get, put, remove } from "../api/client.js";

const PAGE_SIZE = 50;
const LOOKAHEAD = 15;

export class ReviewQueue {
  /** Least sure first. An entry stays here once it is labelled, so that one can go back to it. */
  entries = [];
  position = 0;
  loading = false;
  #search;
  #onChange;
  #cursor = undefined; // null once the last page is in
  #undoable = [];
  #saves = Promise.resolve();

  constructor(search, onChange) {
    this.#search = search;
    this.#onChange = onChange;
  }

  get current() {
    return this.entries[this.position];
  }

  get complete() {
    return this.#cursor === null;
  }

  /** Resolves once every label so far has been saved, or has failed to be. */
  get settled() {
    return this.#saves;
  }

  moveTo(position) {
    this.position = Math.min(Math.max(position, 0), this.entries.length);
    this.#onChange();
    return this.#loadAhead();
  }

  label(text) {
    if (!this.current) return;
    const change = { position: this.position, label: this.current.label };
    this.#undoable.push(change);
    this.#save(this.position, text);
    this.moveTo(this.position + 1);
  }

  undo() {
    const change = this.#undoable.pop();
    if (!change) return;
    this.#save(change.position, change.label);
    this.moveTo(change.position);
  }

  async #save(position, label) {
    const entry = this.entries[position];
    const [path, before] = [`predictions/${entry.id}/label`, entry.label];
    entry.label = label;
    const saved = this.#saves.then(() => (label === null ? remove(path) : put(path, { label })));
    this.#saves = saved.catch(() => {});
    try {
      await saved;
    } catch (error) {
      entry.label = before;
      this.position = Math.min(this.position, position);
      this.#onChange();
      throw error;
    }
  }

  async #loadAhead() {
    if (this.loading || this.complete || this.entries.length - this.position > LOOKAHEAD) return;
    this.loading = true;
    try {
      const page = { limit: PAGE_SIZE, cursor: this.#cursor, thumbnails: true };
      const { items, next_cursor } = await get("review", { ...this.#search, ...page });
      this.entries.push(...items);
      this.#cursor = next_cursor;
    } finally {
      this.loading = false;
    }
    this.#onChange();
  }
}
