// The kinds of field in plain words, and the constraints that each stands for.

const RANGE = ["min", "max"];
const AMOUNT = [...RANGE, "dash"];

/** `takes` names the rules that a person may set, beside `boxes`. */
export const KINDS = {
  whole: { label: "Whole number", format: "integer", takes: AMOUNT },
  decimal: {
    label: "Decimal",
    format: "decimal",
    takes: [...AMOUNT, "decimals", "fixed_decimals"],
  },
  digits: { label: "Digits, such as an id", format: "digits", takes: [...RANGE, "length"] },
  roster: { label: "Id from a roster", takes: [] },
  date: { label: "Date", format: "date", takes: ["years"] },
  time: { label: "Time", format: "time", takes: [] },
  fraction: { label: "Fraction", format: "fraction", takes: [] },
  any: { label: "Any number", takes: AMOUNT },
};

export const kindOf = ({ format }, roster) =>
  roster
    ? "roster"
    : Object.keys(KINDS).findLast((kind) => KINDS[kind].format === (format ?? undefined));

export const canBeAdded = ({ kind }) => ["whole", "decimal", "digits", "any"].includes(kind);

/** A field as the API takes it. A checksum or choices that it came with are kept. */
export function regionOf({ box, kind, rules }) {
  const { format, takes } = KINDS[kind];
  const kept = [...takes, "boxes", "checksum", ...(kind === "roster" ? [] : ["choices"])];
  const given = kept.filter((name) => rules[name] != null).map((name) => [name, rules[name]]);
  return { box, format, ...Object.fromEntries(given) };
}

export function idsOf({ columns, id_column, rows }) {
  return [...new Set(rows.map((row) => row[columns.indexOf(id_column)]).filter(Boolean))];
}

/** The roster's ids without their prefixes, such as the S of S511821, which are not read. */
export const numbersOf = (roster) => idsOf(roster).map((id) => id.replace(/^[\p{L}#_]\D*/u, ""));
