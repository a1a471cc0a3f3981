// A sheet of GET /sheets, laid out in rows of fields. Nothing here knows of the page.

/** A form's field or a table's cell. A draft is a change that the service has yet to confirm. */
class Field {
  #drafts;

  /** `column` names the fields that hold the same thing. A table's cell also has a `place`. */
  constructor(sheet, { name, column = name, place }, cell, drafts) {
    Object.assign(this, { sheet, name, column, place, cell });
    this.key = cell.id ?? `${sheet.id} ${name}`;
    this.#drafts = drafts;
  }

  get #now() {
    return this.#drafts.get(this.cell.id) ?? this.cell;
  }

  get text() {
    return this.#now.text;
  }

  get doubt() {
    return this.#now.doubt;
  }

  get reviewed() {
    return this.#now.reviewed;
  }

  get isSaving() {
    return this.#now !== this.cell;
  }

  /** It changes when the field's ink may have: reading again can move a field on its page. */
  get inkKey() {
    return `${this.key} ${this.cell.corners}`;
  }

  /** A deleted field is in doubt too, but there is nothing to look at. */
  get needsLook() {
    return Boolean(this.doubt && this.cell.id);
  }

  /** What colours it. */
  get state() {
    if (this.doubt) return this.text || this.reviewed ? "unsure" : "not_a_digit";
    if (this.reviewed) return "checked";
    return this.cell.printed ? "printed" : this.cell.verdict;
  }

  /** The sums that it is in and that fail, with fields for their names. */
  get failingSums() {
    return this.sheet.failingSums.filter(({ parts, total }) => [...parts, total].includes(this));
  }
}

/** In `rows`, null stands where a row has no field. */
export function laidOut(reply, columns, drafts) {
  const sheet = { ...reply, reference: reply.reference ?? "Unnamed", reply, changes: 0 };
  const byName = new Map(); // by the names that sums use

  function add(name, about, cell) {
    return byName.set(name, new Field(sheet, about, cell, drafts)).get(name);
  }

  const ofForm = (name) =>
    Object.hasOwn(reply.fields, name) ? add(name, { name }, reply.fields[name]) : null;
  const ofTable = (rows, table) =>
    rows.map((cells, row) =>
      cells.map((cell, column) => {
        const place = { table, row, column, width: cells.length };
        const { code, ...names } = namesOf(place, reply);
        return cell && add(code, { ...names, place }, cell);
      }),
    );
  const formRows = Object.keys(reply.fields).length ? [columns.map(ofForm)] : [];
  sheet.rows = [...formRows, ...reply.tables.flatMap(ofTable)];
  sheet.fields = sheet.rows.flat().filter(Boolean);
  sheet.failingSums = reply.sums
    .filter(({ holds }) => holds === false)
    .map((sum) => ({
      ...sum,
      parts: sum.parts.map((name) => byName.get(name)),
      total: byName.get(sum.total),
    }));
  // A page that is replaced keeps its id, and gets new entries.
  sheet.pages = reply.pages.map((page) => {
    const first = sheet.fields.find(({ cell }) => cell.page === page.id);
    return { ...page, pictureKey: `${page.id} ${first?.key}` };
  });
  sheet.isUnread = reply.pages.some(({ state }) => state === "waiting" || state === "reading");
  return sheet;
}

/** A cell's name and its column's, for people, and its `code` in sums. */
function namesOf({ table, row, column }, { tables, headings }) {
  const named = headings[table];
  if (named) {
    const names = [named.name, named.rows[row], named.columns[column]];
    return { code: names.join("."), name: names.join(", "), column: `${names[0]}, ${names[2]}` };
  }
  const within = (words) =>
    tables.length > 1 ? `Table ${table + 1}, ${words.toLowerCase()}` : words;
  return {
    code: `t${table + 1}r${row + 1}c${column + 1}`,
    name: within(`Row ${row + 1}, column ${column + 1}`),
    column: within(`Column ${column + 1}`),
  };
}
