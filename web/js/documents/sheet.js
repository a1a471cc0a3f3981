// A sheet of GET /sheets, laid out in rows of fields. Nothing here knows of the page.

/** A form's field or a table's cell. `draft` is a change that the service has yet to confirm. */
class Field {
  #drafts;

  constructor(sheet, name, cell, drafts, place) {
    Object.assign(this, { sheet, name, cell, place, key: cell.id ?? `${sheet.id} ${name}` });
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
    const named = (name) => this.sheet.fields.find((field) => field.name === name);
    return this.sheet.sums
      .filter(({ holds, parts, total }) => holds === false && [...parts, total].includes(this.name))
      .map(({ parts, total }) => ({ parts: parts.map(named), total: named(total) }));
  }
}

/** In `rows`, null stands where a row has no field. */
export function laidOut(reply, columns, drafts) {
  const sheet = { ...reply, reference: reply.reference ?? "Unnamed", reply, changes: 0 };
  const ofForm = (name) =>
    Object.hasOwn(reply.fields, name) ? new Field(sheet, name, reply.fields[name], drafts) : null;
  const ofTable = (rows, table) =>
    rows.map((cells, row) =>
      cells.map((cell, column) => {
        const which = reply.tables.length > 1 ? `Table ${table + 1}, row` : "Row";
        const name = `${which} ${row + 1}, column ${column + 1}`;
        const place = { table, row, column, width: cells.length };
        return cell && new Field(sheet, name, cell, drafts, place);
      }),
    );
  sheet.rows = Object.keys(reply.fields).length
    ? [columns.map(ofForm)]
    : reply.tables.flatMap(ofTable);
  sheet.fields = sheet.rows.flat().filter(Boolean);
  sheet.isUnread = reply.pages.some(({ state }) => state === "waiting" || state === "reading");
  return sheet;
}
