// The spreadsheet to be: a row for each sheet, or for each row of its tables.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, oneLine } from "../ui/format.js";

const FIELDS_SHOWN = 600; // a browser lays the whole table out again for each change

/** `onPick` gets a sheet, and a field of it if one was picked. */
export function grid(onPick) {
  const drawn = new WeakMap(); // by sheet: {element, cells, changes}
  const [head, table, pager] = [h("thead"), h("table"), h(".row.pager")];
  const scroller = h(
    ".scroller.grid",
    { tabindex: 0, role: "region", "aria-label": "All fields" },
    table,
  );
  let [bodies, current, headings] = [[], null, null];

  function show(checklist, sheet, field) {
    const parts = inParts(checklist.sheets);
    const index = Math.max(
      parts.findIndex((part) => part.includes(sheet)),
      0,
    );
    const width = checklist.sheets.reduce(
      (most, { rows }) => Math.max(most, ...rows.map((row) => row.length)),
      1,
    );
    const unnamed = (i) => (checklist.columns.length ? "" : i + 1);
    const columns = Array.from({ length: width }, (_, i) => checklist.columns[i] ?? unnamed(i));
    if (headings !== (headings = String(columns))) {
      fill(
        head,
        h(
          "tr",
          ["Sheet", ...columns].map((name) =>
            name === "" ? h("td") : h("th", { scope: "col" }, h("bdi", name)),
          ),
        ),
      );
    }
    const wanted = (parts[index] ?? []).map((each) => bodyOf(each, columns));
    if (wanted.length !== bodies.length) fill(table, head, wanted);
    else if (bodies.some((body, i) => body !== wanted[i] && wanted.includes(body)))
      fill(table, head, wanted);
    else bodies.forEach((body, i) => body !== wanted[i] && body.replaceWith(wanted[i]));
    bodies = wanted;
    showPager(checklist, parts, index);

    current?.removeAttribute("aria-current");
    current = drawn.get(sheet)?.cells.get(field ?? sheet);
    current?.setAttribute("aria-current", "true");
  }

  function bodyOf(sheet, columns) {
    const stamp = `${sheet.changes} ${columns.length}`;
    if (drawn.get(sheet)?.stamp === stamp) return drawn.get(sheet).element;
    const cells = new Map();
    const pick = {
      onclick: () => onPick(sheet),
      title: sheet.problems.join("; ") || sheet.reference,
    };
    const trouble = sheet.problems.length && !sheet.isUnread ? ".troubled" : "";
    const name = h(`th${trouble}`, { scope: "rowgroup", ...pick }, h("bdi", sheet.reference));
    cells.set(sheet, name);

    function cell(field, column, row) {
      const isOfTable = row.some((other) => other?.place);
      if (!field) return h("td.detail", !isOfTable && sheet.details[columns[column]]);
      const attributes = { "data-verdict": field.state, onclick: () => onPick(sheet, field) };
      return cells.set(field, h("td", attributes, oneLine(field.text))).get(field);
    }
    const instead = h("td.detail", { colspan: columns.length, ...pick }, sheet.problems.join("; "));
    const rows = sheet.rows.flatMap((row) => [
      ...headingsAbove(row, sheet),
      [row.map(cell), detailsBeside(row, sheet)],
    ]);
    if (!rows.length) rows.push(instead);
    name.rowSpan = rows.length;
    const element = h(
      "tbody",
      rows.map((row, i) => h("tr", i === 0 && name, row)),
    );
    drawn.set(sheet, { element, cells, stamp });
    return element;
  }

  function showPager(checklist, parts, index) {
    pager.hidden = parts.length < 2;
    if (pager.hidden) return;
    const turn = (label, part) => button(label, () => onPick(part[0]), { disabled: !part });
    const first = checklist.sheets.indexOf(parts[index][0]);
    const which = `Sheets ${count(first + 1)} to ${count(first + parts[index].length)}`;
    fill(
      pager,
      turn("Earlier", parts[index - 1]),
      turn("Later", parts[index + 1]),
      h("span.note", which),
    );
  }

  /** Scrolls the grid alone: `scrollIntoView` would move the page as well. */
  function reveal() {
    if (!current) return;
    const [outer, inner] = [scroller, current].map((each) => each.getBoundingClientRect());
    const corner = head.querySelector("th").getBoundingClientRect();
    if (inner.top < outer.top + corner.height || inner.top + corner.height * 1.5 > outer.bottom) {
      scroller.scrollTop += inner.top - outer.top - outer.height / 2;
    }
    if (inner.left < outer.left + corner.width || inner.right > outer.right) {
      scroller.scrollLeft +=
        inner.left - (outer.left + corner.width + outer.right - inner.width) / 2;
    }
  }

  return { element: h(".stack.fields", scroller, pager), show, reveal };
}

/** Over the first row of a template's table, a row of its columns' names. */
function headingsAbove(row, sheet) {
  const place = row.find(Boolean)?.place;
  const names = place?.row === 0 && sheet.headings[place.table]?.columns;
  return names ? [names.map((name) => h("td.detail", h("bdi", name)))] : [];
}

/** After a table's row, what the rosters say of its ids. */
function detailsBeside(row, sheet) {
  const place = row.find(Boolean)?.place;
  const details = place && sheet.row_details[place.table]?.[place.row];
  return Object.values(details ?? {}).map((text) => h("td.detail", h("bdi", text)));
}

function inParts(sheets) {
  const parts = [];
  let room = 0;
  for (const sheet of sheets) {
    if (room <= 0) {
      parts.push([]);
      room = FIELDS_SHOWN;
    }
    parts.at(-1).push(sheet);
    room -= sheet.fields.length + 1;
  }
  return parts;
}
