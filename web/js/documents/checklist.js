// The fields that are being checked, and their labels. A change shows at once and is saved behind,
// so that no key press waits. The service alone judges ranges and sums.

import { claim } from "../api/claims.js";
import { forgetLabels, refusalIn, saveLabels } from "../api/labels.js";
import { Problem } from "../api/problem.js";
import { laidOut } from "./sheet.js";

const MOST_CLAIMED_FROM = 1000;

/** A subclass has `fetch()`, which brings all its sheets, and `refresh(fields, outcomes)`. */
export class Checklist {
  columns = [];
  sheets = [];
  fields = [];
  /** The sheets that have something wrong with them as a whole. */
  troubled = [];
  /** By entry: why a label that was given here did not stand. */
  mishaps = new Map();
  #byKey = new Map();
  #drafts = new Map();
  #undoable = [];
  #othersHold = new Set();
  #loads = 0;
  #loading = null;

  constructor(onChange) {
    this.onChange = onChange;
  }

  get doubts() {
    return this.fields.filter((field) => this.wantsLook(field));
  }

  get isSaving() {
    return this.#drafts.size > 0;
  }

  wantsLook(field) {
    return field.needsLook || this.mishaps.has(field.cell.id);
  }

  /** The field as it is now, since each load makes its sheet anew. */
  find(key) {
    return this.#byKey.get(key);
  }

  /** Resolves once the sheets are at least as new as the call. */
  load() {
    return (this.#loading = this.#load(++this.#loads));
  }

  async #load(number) {
    const { columns, sheets, ...facts } = await this.fetch();
    if (number < this.#loads) return this.#loading;
    const sameColumns = String(columns) === String(this.columns);
    const known = new Map(sameColumns ? this.sheets.map((sheet) => [sheet.id, sheet]) : []);
    Object.assign(this, facts, { columns });
    this.#setSheets(sheets.map((reply) => this.#newer(reply, known.get(reply.id))));
  }

  /** Takes these replies in place of the sheets that have their ids. */
  update(replies) {
    const byId = new Map(replies.map((reply) => [reply.id, reply]));
    this.#setSheets(
      this.sheets.map((held) => (byId.has(held.id) ? this.#newer(byId.get(held.id), held) : held)),
    );
  }

  #setSheets(sheets) {
    this.sheets = sheets;
    this.fields = sheets.flatMap((sheet) => sheet.fields);
    this.troubled = sheets.filter(({ problems, isUnread }) => problems.length && !isUnread);
    this.#byKey = new Map(this.fields.map((field) => [field.key, field]));
    for (const byEntry of [this.#drafts, this.mishaps])
      for (const id of byEntry.keys()) if (!this.find(id)) byEntry.delete(id);
    this.onChange();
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

  /** The doubts after `field`, or before it if `step` is -1, going round at the ends. */
  doubtsAfter(field, step = 1) {
    const all = step > 0 ? this.fields : this.fields.toReversed();
    const after = all.findIndex(({ key }) => key === field?.key) + 1;
    return [...all.slice(after), ...all.slice(0, after)].filter((each) => this.wantsLook(each));
  }

  /** The first of them that no other reviewer is known to hold. */
  nextDoubt(field, step) {
    return this.doubtsAfter(field, step).find(({ key }) => !this.#othersHold.has(key));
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

  /** Resolves to the first `limit` of these fields that no other reviewer holds or has changed. */
  async claim(fields, limit) {
    const ids = fields.slice(0, MOST_CLAIMED_FROM).map(({ key }) => key);
    let entries;
    try {
      entries = await claim({ ids, limit });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return fields.slice(0, limit); // no label is overwritten, with a claim or without one
    }
    const held = new Set(entries.map(({ id }) => id));
    const considered =
      held.size < limit
        ? ids
        : ids.slice(
            0,
            ids.findLastIndex((id) => held.has(id)),
          );
    this.#othersHold = new Set(considered.filter((id) => !held.has(id)));
    const isChanged = ({ id, revision }) =>
      revision > this.find(id)?.cell.revision && !this.#drafts.has(id);
    if (entries.some(isChanged)) await this.load();
    return ids.filter((id) => held.has(id)).flatMap((id) => this.find(id) ?? []);
  }

  /**
   * Each is {field, text}, with `seen`, the revision that the person had before them, and with
   * `insist` and `check` as POST /labels takes them. One undo takes them all back.
   */
  label(labels) {
    const changes = labels.map(({ field, text, seen = field.cell.revision, insist, check }) => ({
      id: field.key,
      label: text,
      revision: seen,
      insist,
      check,
    }));
    const before = labels.map(({ field: { key, text, doubt, reviewed } }) => ({
      key,
      text,
      doubt,
      reviewed,
    }));
    const drafts = changes.map(({ id, label }) => ({
      key: id,
      text: label,
      doubt: null,
      reviewed: true,
    }));
    this.#show(drafts);
    const saving = saveLabels(changes);
    this.#undoable.push({ changes, before, saving });
    this.#finish(drafts, saving);
  }

  /** Takes back this person's latest labels, and nobody else's. Returns their fields. */
  undo() {
    if (!this.#undoable.length) return [];
    const { changes, before, saving } = this.#undoable.pop();
    const drafts = before.filter(({ key }) => this.find(key));
    this.#show(drafts);
    forgetLabels(changes);
    const undoing = saving.then((outcomes) =>
      saveLabels(
        outcomes
          .filter(({ outcome }) => outcome === "saved")
          .map(({ id, change }) => ({ id, undo: change })),
      ),
    );
    this.#finish(drafts, undoing);
    return drafts.map(({ key }) => this.find(key));
  }

  #show(drafts) {
    for (const draft of drafts) {
      this.#drafts.set(draft.key, Object.assign(draft, { revision: Infinity }));
      this.mishaps.delete(draft.key);
      const sheet = this.find(draft.key)?.sheet;
      if (sheet) sheet.changes++;
    }
    this.onChange();
  }

  /** A draft stays on show until a sheet arrives that has the revision which it led to. */
  async #finish(drafts, saving) {
    let [outcomes, failure, notice] = [new Map(), null, null];
    try {
      outcomes = new Map((await saving).map((outcome) => [outcome.id, outcome]));
    } catch (error) {
      failure = error;
    }
    for (const draft of drafts) {
      const [outcome, field] = [outcomes.get(draft.key), this.find(draft.key)];
      draft.revision = outcome?.revision ?? 0;
      const refusal = failure ?? (outcome && refusalIn(outcome, draft.text));
      if (!refusal || !field) continue;
      if (outcome?.outcome === "not_found") this.#drafts.delete(draft.key);
      else this.mishaps.set(draft.key, refusal.message);
      notice ??= `${field.sheet.reference}, ${field.name}: ${refusal.message}`;
    }
    // While more labels are on their way, the last of them fetches the sheet for all.
    const waiting = [...this.#drafts.values()].filter(({ revision }) => revision === Infinity);
    const busySheets = new Set(waiting.map(({ key }) => this.find(key)?.sheet));
    const fields = drafts.flatMap(({ key }) => this.find(key) ?? []);
    this.refresh(
      fields.filter(({ sheet }) => !busySheets.has(sheet)),
      outcomes,
    );
    if (notice) throw new Problem(notice, "not_saved");
  }
}
