// A draft's table: {name, grid, columns, rows}. Nothing here knows of the page.
//
// The grid has a line of [x, y] points for each horizontal rule. It is replaced, and never changed.
// A `direction` is "columns" or "rows".

import { checkFields, own } from "./draft.js";
import { fieldFrom, optionsOf, rosterOf } from "./kinds.js";

const TOTALS = ["sum_of", "mean_of", "within"];

export const DIRECTIONS = ["columns", "rows"];
export const across = (direction) => (direction === "rows" ? "columns" : "rows");

const range = (length) => Array.from({ length }, (_, i) => i);
const transposed = (grid) => grid[0].map((_, j) => grid.map((rule) => rule[j]));
const between = (one, other, share) =>
  one.map((point, j) => point.map((n, axis) => n + share * (other[j][axis] - n)));

/** The numbers that "2-6, 9" stands for. */
const numbersIn = (ranges) =>
  ranges.split(",").flatMap((each) => {
    const [first, last = first] = each.match(/\d+/g).map(Number);
    return range(last - first + 1).map((i) => first + i);
  });

function asRanges(numbers) {
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  const lasts = sorted.filter((number, i) => sorted[i + 1] !== number + 1);
  return sorted
    .filter((number, i) => sorted[i - 1] !== number - 1)
    .map((first, i) => (first === lasts[i] ? first : `${first}-${lasts[i]}`))
    .join(", ");
}

/** Totals name their parts by number. `becomes(number)` lists what each line has turned into. */
function renumber(table, direction, becomes) {
  const naming = [
    [table[direction], "sum_of"],
    [table[direction], "mean_of"],
    [table[across(direction)], "within"],
  ];
  for (const [lines, option] of naming)
    for (const { more } of lines)
      more[option] &&= asRanges(numbersIn(more[option]).flatMap(becomes));
}

/** The name that the service gives a column or a row that has none. */
export const usualName = (direction, index) =>
  `${direction === "columns" ? "column " : ""}${index + 1}`;

/** From its options as the API gives them, in which the narrower of two ranges wins. */
export function tableFrom(name, stored, rosters = {}) {
  function linesOf(direction) {
    const ranges = Object.entries(stored[direction] ?? {})
      .map(([key, options]) => ({
        numbers: numbersIn(key),
        given: Object.entries(options).filter(([, value]) => value != null),
      }))
      .sort((a, b) => b.numbers.length - a.numbers.length);
    return range(rulesOf(stored, direction).length - 1).map((i) => {
      const covering = ranges.filter(({ numbers }) => numbers.includes(i + 1));
      const { name: called = "", ...options } = Object.fromEntries(
        covering.flatMap(({ given }) => given),
      );
      const roster =
        direction === "columns"
          ? own(rosters, `${name}.${called || usualName(direction, i)}`)
          : null;
      return fieldFrom(called, options, roster, TOTALS);
    });
  }
  return { name, grid: stored.grid, columns: linesOf("columns"), rows: linesOf("rows") };
}

/** As the API takes it. It throws if a column or a row is unfit. */
export function tableOptions(table) {
  function numbered(direction) {
    const lines = table[direction];
    checkFields(
      direction,
      lines,
      lines.map(({ name }, i) => name || usualName(direction, i)),
    );
    const options = lines.map((line, i) => [
      i + 1,
      { ...(line.name && { name: line.name }), ...optionsOf(line) },
    ]);
    return Object.fromEntries(options.filter(([, given]) => Object.keys(given).length));
  }
  const grid = table.grid.map((rule) =>
    rule.map((point) => point.map((n) => Math.round(10 * n) / 10)),
  );
  return { grid, columns: numbered("columns"), rows: numbered("rows") };
}

/** [name, roster] pairs. */
export const rostersOf = ({ name, columns }) =>
  columns
    .map((column, i) => [`${name}.${column.name || usualName("columns", i)}`, rosterOf(column)])
    .filter(([, roster]) => roster);

/** The rules that part its columns, or its rows. */
export const rulesOf = ({ grid }, direction) => (direction === "rows" ? grid : transposed(grid));

function setRules(table, direction, rules) {
  table.grid = direction === "rows" ? rules : transposed(rules);
}

export function outlineOf(table, direction, index) {
  const rules = rulesOf(table, direction);
  return [...rules[index], ...rules[index + 1].toReversed()];
}

/** So many columns or rows, evenly spaced. */
export function divide(table, direction, count) {
  const rules = rulesOf(table, direction);
  setRules(
    table,
    direction,
    range(count + 1).map((i) => between(rules[0], rules.at(-1), i / count)),
  );
  table[direction] = range(count).map((i) => table[direction][i] ?? fieldFrom("", {}));
}

export function split(table, direction, index) {
  const rules = rulesOf(table, direction);
  setRules(
    table,
    direction,
    rules.toSpliced(index + 1, 0, between(rules[index], rules[index + 1], 0.5)),
  );
  table[direction].splice(index + 1, 0, { ...structuredClone(table[direction][index]), name: "" });
  renumber(table, direction, (n) => (n <= index ? n : n === index + 1 ? [n, n + 1] : n + 1));
}

export function joinToNext(table, direction, index) {
  if (index + 1 === table[direction].length) return;
  setRules(table, direction, rulesOf(table, direction).toSpliced(index + 1, 1));
  table[direction].splice(index + 1, 1);
  renumber(table, direction, (n) => (n <= index + 1 ? n : n - 1));
}

/** Moves a rule of the grid `from` sideways, as far as it can go without meeting another. */
export function moveRule(table, from, direction, index, by) {
  const [rules, axis] = [rulesOf({ grid: from }, direction), direction === "rows" ? 1 : 0];
  const room = (other) =>
    rules[other]
      ? Math.min(...rules[index].map((point, j) => Math.abs(rules[other][j][axis] - point[axis])))
      : Infinity;
  const step = Math.sign(by) * Math.min(Math.abs(by), 0.8 * room(index + Math.sign(by)));
  setRules(
    table,
    direction,
    rules.with(
      index,
      rules[index].map((point) => point.with(axis, point[axis] + step)),
    ),
  );
}

/** Moves a corner of the grid `from`, and each other point by as much as it is near to that. */
export function moveCorner(table, from, [isRight, isLow], dx, dy) {
  const share = (points, i, axis, isLast) => {
    const along =
      (points[i][axis] - points[0][axis]) / (points.at(-1)[axis] - points[0][axis]) || 0;
    return isLast ? along : 1 - along;
  };
  const columns = transposed(from);
  table.grid = from.map((rule, i) =>
    rule.map(([x, y], j) => {
      const weight = share(rule, j, 0, isRight) * share(columns[j], i, 1, isLow);
      return [x + weight * dx, y + weight * dy];
    }),
  );
}

export function movePoints(table, move) {
  table.grid = table.grid.map((rule) => rule.map(move));
}

/** After a quarter turn clockwise its columns are its rows. */
export function swapDirections(table) {
  table.grid = transposed(table.grid.toReversed());
  [table.rows, table.columns] = [table.columns, table.rows.toReversed()];
  renumber(table, "columns", (n) => table.columns.length + 1 - n);
}
