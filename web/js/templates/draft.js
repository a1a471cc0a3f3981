// A template in the making, with its selection and its undo. Nothing here knows of the page.
//
// A field is {name, kind, rules, more, roster}, with a `box` if it is marked on a sheet. A table's
// columns and rows have that shape too. A sum is {parts, total, mean}, of fields.

import { Problem } from "../api/problem.js";
import { canBeAdded, faultOf, fieldFrom, KINDS, rosterOf, rulesFor } from "./kinds.js";

const MOST_FIELDS = 200;
const MOST_UNDOS = 200;

export class Draft {
  /** Of the stored version that it began as. */
  id = null;
  name = "";
  /** All that is no field. It is replaced and never changed, so that undo need not copy it. */
  sheet = {};
  fields = [];
  tables = [];
  sums = [];
  /** Some of the fields, or of one table's columns or rows. */
  chosen = [];

  #past = [];
  #future = [];
  #present = null;
  #saved = null;
  #source = null;

  get isChanged() {
    return this.#present !== this.#saved;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Undo goes back no further than this. */
  begin() {
    this.#saved = this.#present = copyOf(this);
    return this;
  }

  /** Call it after each change. Changes in a row from one `source`, as in typing, are one. */
  commit(source = null) {
    if (!source || source !== this.#source)
      this.#past = [...this.#past, this.#present].slice(-MOST_UNDOS);
    [this.#present, this.#future, this.#source] = [copyOf(this), [], source];
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#present);
    [this.#present, this.#source] = [from.pop(), null];
    Object.assign(this, copyOf(this.#present));
  }

  /** The list that a field, a column or a row is in. */
  listOf(field) {
    const lists = [this.fields, ...this.tables.flatMap(({ columns, rows }) => [columns, rows])];
    return lists.find((list) => list.includes(field));
  }

  toggle(field) {
    const isChosen = (each) => this.chosen.includes(each) !== (each === field);
    this.chosen = this.listOf(field).filter(isChosen);
  }

  /** Unless `constraints` give it a format, it is like the field before: most are alike. */
  add({ box, constraints } = {}) {
    if (this.fields.length >= MOST_FIELDS)
      throw unfit(`A template may have ${MOST_FIELDS} fields.`);
    const name = freeName(
      "field",
      this.fields.map(({ name }) => name),
      this.fields.length + 1,
    );
    const field = { ...fieldFrom(name, constraints ?? {}), box };
    if (!constraints?.format) {
      // A space that was proposed for writing holds no tick, whatever came before it.
      const isModel = ({ kind }) =>
        !["roster", "skip"].includes(kind) && !(constraints && KINDS[kind].isMarked);
      const { kind, rules } = this.fields.findLast(isModel) ?? { kind: "whole", rules: { min: 0 } };
      const boxes = kind === "grid" ? rules.boxes : constraints?.boxes;
      [field.kind, field.rules] = [kind, rulesFor(kind, { ...rules, length: null, boxes })];
    }
    this.fields.push(field);
    return field;
  }

  removeChosen() {
    const others = (fields) => fields.filter((field) => !this.chosen.includes(field));
    this.fields = others(this.fields);
    this.sums = this.sums.filter(({ total }) => !this.chosen.includes(total));
    for (const sum of this.sums) sum.parts = others(sum.parts);
    this.chosen = [];
  }

  /** The order of the fields is that of the spreadsheet's columns. */
  reorderChosen(by) {
    const first = this.fields.findIndex((field) => this.chosen.includes(field));
    const moved = this.fields.filter((field) => this.chosen.includes(field));
    this.fields = this.fields.filter((field) => !moved.includes(field));
    this.fields.splice(Math.max(first + by, 0), 0, ...moved);
  }

  /** Sums as the API gives them. One may name a table's cell, which then stands in as a field. */
  loadSums(sums) {
    const known = new Map(this.fields.map((field) => [field.name, field]));
    const named = (name) => known.get(name) ?? known.set(name, fieldFrom(name, {})).get(name);
    this.sums = sums.map(({ parts, total, mean }) => ({
      parts: parts.map(named),
      total: named(total),
      mean,
    }));
  }

  /** The sums and the fields' rosters, as the API takes them. It throws if a field is unfit. */
  get sumsAndRosters() {
    if (this.fields.some(({ name }) => !name)) throw unfit("Every field needs a name.");
    checkFields(
      "fields",
      this.fields,
      this.fields.map(({ name }) => name),
    );
    const sums = this.sums.map(({ parts, total, mean }) => ({
      parts: parts.filter((part) => part !== total && canBeAdded(part)).map(({ name }) => name),
      total: total.name,
      mean,
    }));
    const bare = sums.find(({ parts }) => !parts.length);
    if (bare) throw unfit(`Tick the fields that add up to “${bare.total}”.`);
    return { sums, rosters: byName(this.fields.filter(rosterOf), rosterOf) };
  }
}

function copyOf({ sheet, fields, tables, sums, chosen }) {
  const copies = new Map();
  const copy = (field) =>
    copies.get(field) ??
    copies.set(field, { ...field, rules: { ...field.rules }, more: { ...field.more } }).get(field);
  return {
    sheet,
    fields: fields.map(copy),
    tables: tables.map((table) => ({
      ...table,
      columns: table.columns.map(copy),
      rows: table.rows.map(copy),
    })),
    sums: sums.map((sum) => ({ ...sum, parts: sum.parts.map(copy), total: copy(sum.total) })),
    chosen: chosen.map(copy),
  };
}

/** Throws if two have one name, or one has a fault. */
export function checkFields(noun, fields, names) {
  const twice = names.find((name, i) => names.indexOf(name) < i);
  if (twice) throw unfit(`Two ${noun} are called “${twice}”. Rename one.`);
  const fault = fields.map((field, i) => faultOf(field, names[i])).find(Boolean);
  if (fault) throw unfit(fault);
}

export function freeName(stem, used, number) {
  while (used.includes(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

/** An object whose keys keep the fields' order. A plain one puts "1" and "2" first. */
export function byName(fields, value) {
  const names = fields.map(({ name }) => name);
  const object = Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  return new Proxy(object, { ownKeys: () => names });
}

/** The value of one of an object's own keys: a field may be called "constructor". */
export const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : null);

export const unfit = (why) => new Problem(why, "bad_template");
