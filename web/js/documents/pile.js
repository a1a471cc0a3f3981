// A pile's state. A change shows at once and is saved behind, so that no key press waits.
// The service alone judges ranges and sums: a sheet is fetched again when its labels are in.

import { get, remove } from "../api/client.js";
import { Overtaken, saveLabel } from "../api/labels.js";
import { Problem, unlessGone } from "../api/problem.js";
import { write } from "../api/writes.js";
import { laidOut } from "./sheet.js";

export const NOT_YOURS = "Only the key that sent a page, or an admin's, can remove it.";

export class Pile {
  /** Its item of GET /piles: undefined until that is known, and null if there is none. */
  about = undefined;
  columns = [];
  sheets = [];
  rollCalls = {};
  /** By entry: why a label that was given here did not stand. */
  mishaps = new Map();
  #drafts = new Map();
  #undoable = [];
  #loads = 0;
  #loading = null;
  #onChange;

  constructor(batch, onChange) {
    this.batch = batch;
    this.#onChange = onChange;
  }

  get fields() {
    return this.sheets.flatMap((sheet) => sheet.fields);
  }

  get doubts() {
    return this.fields.filter((field) => this.#wantsLook(field));
  }

  get troubled() {
    return this.sheets.filter(({ problems, isUnread }) => problems.length && !isUnread);
  }

  get isReading() {
    return this.about?.done < this.about?.total;
  }

  get isSaving() {
    return this.#drafts.size > 0;
  }

  /** The options under which further files are read like the rest. */
  get how() {
    const { templates, pages_per_sheet } = this.about;
    return templates.length ? { template: templates, pages_per_sheet } : { tables: true };
  }

  get path() {
    return `documents/${this.about.document}/sheets`;
  }

  /** Resolves once the pile is at least as new as the call. */
  load() {
    return (this.#loading = this.#load(++this.#loads));
  }

  async #load(number) {
    const [about = null] = (await get("piles", { batch: this.batch })).items;
    const reply =
      about &&
      (await get(`documents/${about.document}/sheets`, { format: "json" }).catch(unlessGone));
    if (number < this.#loads) return this.#loading;
    const sameColumns = String(reply?.columns) === String(this.columns);
    const known = new Map(sameColumns ? this.sheets.map((sheet) => [sheet.id, sheet]) : []);
    [this.about, this.columns, this.rollCalls] = [
      about,
      reply?.columns ?? [],
      reply?.summary.roll_calls ?? {},
    ];
    this.sheets = (reply?.sheets ?? []).map((each) => this.#newer(each, known.get(each.id)));
    const present = new Set(this.fields.map(({ key }) => key));
    for (const id of this.#drafts.keys()) if (!present.has(id)) this.#drafts.delete(id);
    this.#onChange();
  }

  /** The next doubt after `field`, or before it if `step` is -1, going round at the ends. */
  nextDoubt(field, step = 1) {
    const all = step > 0 ? this.fields : this.fields.reverse();
    const after = all.findIndex(({ key }) => key === field?.key) + 1;
    return [...all.slice(after), ...all.slice(0, after)].find((each) => this.#wantsLook(each));
  }

  /** The field so many rows down, in the same column, or so many fields on. */
  neighbour(field, down, across) {
    if (across) return this.fields[this.fields.indexOf(field) + across];
    const rows = this.sheets.flatMap((sheet) => sheet.rows);
    const here = rows.findIndex((row) => row.includes(field));
    const column = rows[here].indexOf(field);
    const onward = down > 0 ? rows.slice(here + 1) : rows.slice(0, here).reverse();
    return onward.find((row) => row[column])?.[column];
  }

  /** What is written in this column of every table of the same shape, but for printed headings. */
  columnOf({ place }) {
    const alike = (other) =>
      ["table", "column", "width"].every((key) => other?.[key] === place[key]);
    return this.fields.filter(
      (field) =>
        alike(field.place) &&
        field.cell.id &&
        !(field.cell.printed && field.place.row === 0) &&
        (field.text || field.doubt),
    );
  }

  /** `seen` is the revision that the person had before them. One undo takes it all back. */
  label(fields, text, { insist = false, seen } = {}) {
    const revisionOf = (field) => seen ?? field.cell.revision;
    this.#undoable.push(
      fields.map((field) => {
        const { text, doubt, reviewed } = field;
        return { field, revision: revisionOf(field), shown: { text, doubt, reviewed } };
      }),
    );
    const shown = { text, doubt: null, reviewed: true };
    for (const field of fields) this.#save({ field, revision: revisionOf(field), shown, insist });
  }

  /** Returns the field that it changed, if any. */
  undo() {
    const changes = this.#undoable.pop() ?? [];
    for (const change of changes) this.#save(change);
    return changes[0]?.field;
  }

  async removePages(pages) {
    const removing = ({ id }) => write("documents", () => remove(`pages/${id}`).catch(unlessGone));
    await Promise.all(pages.map(removing));
    await this.load();
    if (pages.some(({ id }) => this.#sheetOf(id))) throw new Problem(NOT_YOURS, "not_yours");
  }

  async #save({ field, revision, shown, insist }) {
    const { id, page } = field.cell;
    const draft = { ...shown, page, revision: Infinity };
    this.#drafts.set(id, draft);
    this.mishaps.delete(id);
    this.#touch(page);
    try {
      const label = shown.reviewed ? shown.text : null;
      draft.revision = (await saveLabel({ id, revision, label, insist })).revision;
    } catch (error) {
      draft.revision = error instanceof Overtaken ? error.entry.revision : 0;
      // To undo a label that never stood would take back whatever stands in its place.
      this.#undoable = this.#undoable
        .map((changes) => changes.filter((change) => change.field.cell.id !== id))
        .filter((changes) => changes.length);
      if (error.status === 404) this.#drafts.delete(id);
      else this.mishaps.set(id, error.message);
      error.message = `${field.sheet.reference}, ${field.name}: ${error.message}`;
      throw error;
    } finally {
      const more = [...this.#drafts.values()].some(
        (each) => each.page === page && each.revision === Infinity,
      );
      if (!more) this.#reloadSheet(page);
    }
  }

  async #reloadSheet(page) {
    const found = await get(this.path, { format: "json", sheet: page }).catch(unlessGone);
    const [reply, index] = [found?.sheets[0], this.sheets.indexOf(this.#sheetOf(page))];
    // An id that comes twice, or does so no longer, is news for another sheet too.
    if (!reply || String(reply.problems) !== String(this.sheets[index]?.problems))
      return this.load();
    this.sheets[index] = this.#newer(reply, this.sheets[index]);
    this.#onChange();
  }

  /** Replies may pass each other, so the sheet that is held may be the newer of the two. */
  #newer(reply, held) {
    const same = held && JSON.stringify(reply) === JSON.stringify(held.reply);
    const fetched = same ? held : laidOut(reply, this.columns, this.#drafts);
    const isOlder = ({ cell }, i) => {
      const other = held?.fields[i]?.cell;
      return cell.id === other?.id && cell.revision < other.revision;
    };
    const sheet = fetched.fields.some(isOlder) ? held : fetched;
    for (const { cell } of sheet.fields) {
      if (cell.revision >= this.#drafts.get(cell.id)?.revision)
        sheet.changes += this.#drafts.delete(cell.id);
    }
    return sheet;
  }

  #touch(page) {
    const sheet = this.#sheetOf(page);
    if (sheet) sheet.changes++;
  }

  #sheetOf(page) {
    return this.sheets.find(({ pages }) => pages.some(({ id }) => id === page));
  }

  #wantsLook(field) {
    return field.needsLook || this.mishaps.has(field.cell.id);
  }
}
