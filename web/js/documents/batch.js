// A batch: its sheets as the service gives them, and what can be done to it and to its pages.

import { formWith, get, post, remove } from "../api/client.js";
import { Problem, unlessGone } from "../api/problem.js";
import { settled, write } from "../api/writes.js";
import { session } from "../session.js";
import { Checklist } from "./checklist.js";
import { transfersTo } from "./sending.js";

export const NOT_YOURS = "Only the key that sent a page, or an admin's, can remove it.";

/** Whether a sheet only stands for a file that has not arrived. */
export const isExpected = ({ pages }) => pages.length === 1 && pages[0].state === "expected";

export class Batch extends Checklist {
  /** Its item of GET /piles. A batch that was logged by other routes than uploads has none. */
  uploads = null;
  /** Of its sheets: undefined until that is known, and null if there is no such batch. */
  summary = undefined;

  constructor(name, onChange) {
    super(onChange);
    this.name = name;
  }

  get isReading() {
    return this.uploads?.done < this.uploads?.total;
  }

  get isOfTables() {
    if (!this.uploads || this.uploads.templates.length) return false;
    const newest = this.fields.findLast(({ sheet }) => sheet.pages.length);
    return !newest || Boolean(newest.place);
  }

  /** Bare regions would be misread on any page that does not lie exactly as the first ones did. */
  get takesFiles() {
    return this.isOfTables || this.uploads?.templates.length > 0;
  }

  /** A path and a query for its sheets. A client's key reaches them only through an upload. */
  sheetsAt(query, uploads = this.uploads) {
    if (uploads) return [`documents/${uploads.document}/sheets`, query];
    return ["sheets", { batch: this.name, ...query }];
  }

  async fetch() {
    const [uploads = null] = (await get("piles", { batch: this.name })).items;
    const isFromElsewhere = session.may("reviewer") && !transfersTo(this.name).length;
    const reply =
      (uploads || isFromElsewhere) &&
      (await get(...this.sheetsAt({ format: "json" }, uploads)).catch(unlessGone));
    // The service expects the files that this tab is still sending, and that is no problem yet.
    const coming = new Set(
      transfersTo(this.name, "waiting", "sent").map(({ reference }) => reference),
    );
    const sheets = (reply?.sheets ?? []).filter(
      (sheet) => !(isExpected(sheet) && coming.has(sheet.reference)),
    );
    return { uploads, columns: [], summary: null, ...reply, sheets };
  }

  async refresh(fields) {
    const [sheet, ...others] = new Set(fields.map((field) => field.sheet));
    if (!sheet) return;
    if (others.length || !sheet.pages.length) return this.load();
    const asked = this.sheetsAt({ format: "json", sheet: sheet.pages[0].id });
    const [reply] = (await get(...asked).catch(unlessGone))?.sheets ?? [];
    // An id that comes twice, or does so no longer, is news for another sheet too.
    const isAlone = reply?.id === sheet.id && String(reply.problems) === String(sheet.problems);
    return isAlone ? this.update([reply]) : this.load();
  }

  async removePages(pages) {
    const removing = ({ id }) => write("documents", () => remove(`pages/${id}`).catch(unlessGone));
    await Promise.all(pages.map(removing));
    await this.load();
    const left = new Set(this.sheets.flatMap((sheet) => sheet.pages.map(({ id }) => id)));
    if (pages.some(({ id }) => left.has(id))) throw new Problem(NOT_YOURS, "not_yours");
  }

  /** The service keeps the old page unless the new one is read as the same page of the form. */
  replacePage({ id }, file) {
    return this.#change(`pages/${id}/replace`, formWith(file));
  }

  /** `options` are {turn} or {part}. */
  rereadPage({ id }, options) {
    return this.#change(`pages/${id}/reread`, options);
  }

  /** `options` are {template, learn}, or some of them. */
  reread(options) {
    return this.#change(`${this.path}/reread`, options);
  }

  drawSpotCheck(size) {
    return this.#change(`${this.path}/spot-check`, { size });
  }

  get path() {
    return `batches/${encodeURIComponent(this.name)}`;
  }

  /** Labels go first, since each of these changes takes account of them. */
  async #change(path, body) {
    await settled("labels");
    await post(path, body);
    await this.load();
  }
}
