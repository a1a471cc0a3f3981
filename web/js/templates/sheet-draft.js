// A template that is marked on a picture of a form.
//
// Its `sheet` is {file, page, picture, size, pages, pagesPerSheet}.

import { formWith, get, getBlob, post } from "../api/client.js";
import { bounds } from "../ink/strokes.js";
import { clamp } from "../nets/vectors.js";
import { byName, Draft, freeName, own, unfit } from "./draft.js";
import { fieldFrom, optionsOf } from "./kinds.js";
import { divide, movePoints, rostersOf, swapDirections, tableFrom, tableOptions } from "./table.js";

const SMALLEST_SIDE = 8;

const found = new WeakMap(); // by `size`, which each opened page has its own of: {items, tables}

export async function sheetOf(file, page = 1) {
  return { file, page, ...(await post("drafts/preview", formWith(file, { page }))) };
}

export class SheetDraft extends Draft {
  static of(sheet) {
    return Object.assign(new SheetDraft(), { sheet: { ...sheet, pagesPerSheet: 1 } }).begin();
  }

  static async ofTemplate(stored) {
    const path = `templates/${stored.id}`;
    const [rosters, png] = await Promise.all([get(`${path}/rosters`), getBlob(`${path}/picture`)]);
    const draft = Object.assign(new SheetDraft(), { id: stored.id, name: stored.name });
    draft.sheet = { size: stored.size, pagesPerSheet: stored.pages_per_sheet };
    draft.fields = stored.fields.map((name) => {
      const { box, ...options } = stored.regions[name];
      return { ...fieldFrom(name, options, own(rosters, name)), box };
    });
    draft.tables = Object.entries(stored.tables ?? {}).map(([name, table]) =>
      tableFrom(name, table, rosters),
    );
    draft.loadSums(stored.sums);
    draft.changeSheet(await sheetOf(new File([png], "sheet.png")));
    return draft.begin();
  }

  /** All that is marked stays, at the same place on the new sheet. */
  changeSheet(sheet) {
    const scales = sheet.size.map((side, axis) => side / this.sheet.size[axis]);
    const scaled = (numbers) => numbers.map((n, i) => n * scales[i % 2]);
    this.sheet = { ...this.sheet, ...sheet };
    for (const field of this.fields) field.box = this.within(scaled(field.box));
    for (const table of this.tables) movePoints(table, scaled);
  }

  /** `sheet` is this one after a quarter turn clockwise. */
  turnTo(sheet) {
    const [width, height] = this.sheet.size;
    for (const field of this.fields) {
      const [x, y, w, h] = field.box;
      field.box = [height - y - h, x, h, w];
    }
    for (const table of this.tables) {
      movePoints(table, ([x, y]) => [height - y, x]);
      swapDirections(table);
    }
    this.sheet = { ...this.sheet, size: [height, width] };
    this.changeSheet(sheet);
  }

  get isLooking() {
    return !found.has(this.sheet.size);
  }

  async propose() {
    const { file, page, size } = this.sheet;
    let proposals = {};
    try {
      proposals = await post("templates/proposals", formWith(file, { page }));
    } finally {
      found.set(size, proposals);
    }
  }

  /** The proposed fields that no field or table covers. */
  get untaken() {
    const taken = [
      ...this.fields.map(({ box }) => box),
      ...this.tables.map(({ grid }) => bounds(grid)),
    ];
    return (found.get(this.sheet.size)?.items ?? []).filter(
      ({ box }) => !taken.some((each) => holds(each, box)),
    );
  }

  get untakenTables() {
    return (found.get(this.sheet.size)?.tables ?? []).filter(
      ({ grid }) => !this.tables.some((table) => holds(bounds(table.grid), bounds(grid))),
    );
  }

  add({ box, constraints }) {
    return super.add({ box: this.within(box), constraints });
  }

  /** The proposals, or the fields, whose middles are in the box. */
  around(box) {
    return [this.untaken, this.fields].map((list) => list.filter((each) => holds(box, each.box)));
  }

  addTable(options) {
    const name = freeName(
      "table",
      this.tables.map(({ name }) => name),
      this.tables.length + 1,
    );
    this.tables.push(tableFrom(name, options));
    return this.tables.at(-1);
  }

  /** A plain one, for the person to fit to the sheet. */
  drawTable([left, top, width, height]) {
    const [x, y, w, h] = this.within([left - width / 2, top - 2 * height, 2 * width, 5 * height]);
    const table = this.addTable({
      grid: [y, y + h].map((down) => [
        [x, down],
        [x + w, down],
      ]),
    });
    divide(table, "columns", 3);
    divide(table, "rows", 4);
    return table;
  }

  /** {table, direction, index} for a column or a row; otherwise null. */
  placeOf(line) {
    const list = this.listOf(line);
    const table = this.tables.find(({ columns, rows }) => [columns, rows].includes(list));
    return table
      ? { table, direction: list === table.rows ? "rows" : "columns", index: list.indexOf(line) }
      : null;
  }

  within([x, y, ...sides]) {
    const { size } = this.sheet;
    const [width, height] = sides.map((side, axis) =>
      clamp(Math.round(side), SMALLEST_SIDE, size[axis]),
    );
    return [
      clamp(Math.round(x), 0, size[0] - width),
      clamp(Math.round(y), 0, size[1] - height),
      width,
      height,
    ];
  }

  /** The options of POST /templates, but for the name. It throws if they are unfit. */
  get options() {
    const { fields, tables, sheet } = this;
    if (!fields.length && !tables.length)
      throw unfit("Mark at least one field or table on the sheet.");
    const names = tables.map(({ name }) => name);
    if (names.some((name, i) => !name || names.indexOf(name) < i))
      throw unfit("Every table needs a name of its own.");
    const { sums, rosters } = this.sumsAndRosters;
    return {
      page: sheet.page,
      pages_per_sheet: sheet.pagesPerSheet,
      regions: byName(fields, (field) => ({ box: field.box, ...optionsOf(field) })),
      tables: tables.length ? byName(tables, tableOptions) : undefined,
      sums,
      rosters: { ...rosters, ...Object.fromEntries(tables.flatMap(rostersOf)) },
    };
  }

  save(name) {
    return post("templates", formWith(this.sheet.file, { ...this.options, name }));
  }
}

/** Whether the first box holds the middle of the second. */
const holds = ([left, top, width, height], [x, y, w, h]) =>
  Math.abs(x + w / 2 - left - width / 2) < width / 2 &&
  Math.abs(y + h / 2 - top - height / 2) < height / 2;
