// The log's entries that are in no batch, least sure first. Each is a sheet of one field.

import { get } from "../api/client.js";
import { checked } from "../api/labels.js";
import { Checklist } from "./checklist.js";

const AT_ONCE = 200;
const SURE = ["accepted", "blank"];

export class Queue extends Checklist {
  /** Those that are labelled here stay, so that one can go back to them. */
  #entries = new Map();
  #lastSent = new Map();

  /** Accepted entries come up too: labels on them are what statistics and training go by. */
  wantsLook(field) {
    return !field.reviewed || super.wantsLook(field);
  }

  /** Each label is checked as it is saved, since there is no sheet to flag it later. */
  label(labels) {
    const toCheck = labels.map((label) => {
      const { key } = label.field;
      const isRepeated = this.mishaps.has(key) && this.#lastSent.get(key) === label.text;
      this.#lastSent.set(key, label.text);
      return { ...label, ...checked(isRepeated) };
    });
    super.label(toCheck);
  }

  async fetch() {
    const { items, next_cursor } = await get("review", { no_batch: true, limit: AT_ONCE });
    const listed = new Set(items.map(({ id }) => id));
    for (const [id, { label }] of this.#entries) {
      if (!listed.has(id) && label === null && !this.find(id)?.isSaving) this.#entries.delete(id);
    }
    for (const entry of items) this.#keep(entry);
    const sheets = [...this.#entries.values()].map(sheetOf);
    return { columns: ["text"], sheets, hasMore: Boolean(next_cursor) };
  }

  refresh(fields, outcomes) {
    for (const { id, outcome, label, revision } of outcomes.values()) {
      if (outcome === "not_found") this.#entries.delete(id);
      else if (this.#entries.has(id)) this.#keep({ id, label, revision });
    }
    this.update([...this.#entries.values()].map(sheetOf));
    const isAnyGone = fields.some(({ key }) => !this.#entries.has(key));
    if (isAnyGone || (this.hasMore && this.doubts.length < AT_ONCE / 2)) this.load();
  }

  #keep(news) {
    const known = this.#entries.get(news.id);
    if (!(known?.revision > news.revision)) this.#entries.set(news.id, { ...known, ...news });
  }
}

/** An entry in the shape of a sheet of GET /sheets. */
function sheetOf({ id, reference, region, input, text, label, lines, ...entry }) {
  const { verdict, reason, revision, printed } = entry;
  const reviewed = label !== null;
  const runnersUp = lines?.length === 1 ? lines[0].alternatives.slice(0, 3) : [];
  const field = {
    ...{ id, revision, verdict, printed, reviewed },
    text: label ?? text,
    doubt: reviewed || SURE.includes(verdict) ? null : (reason ?? verdict),
    alternatives: runnersUp.map((each) => each.text),
  };
  const name = [reference ?? (input === "strokes" ? "A drawing" : "A picture"), region];
  return {
    ...{ id, pages: [], tables: [], sums: [], problems: [], details: {} },
    reference: name.filter(Boolean).join(" · "),
    fields: { text: field },
  };
}
