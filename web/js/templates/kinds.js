// The kinds of field in plain words, and the constraints that each stands for.

const RANGE = ["min", "max"];
const AMOUNT = [...RANGE, "dash", "boxes"];
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** `takes` names the rules that a person may set. One that `adds` may be part of a sum. */
export const KINDS = {
  whole: { label: "Whole number", format: "integer", takes: AMOUNT, adds: true },
  decimal: {
    label: "Decimal",
    format: "decimal",
    takes: [...AMOUNT, "decimals", "fixed_decimals"],
    adds: true,
  },
  digits: {
    label: "Digits, such as an id",
    format: "digits",
    takes: [...RANGE, "length", "boxes"],
    adds: true,
  },
  roster: { label: "Id from a roster", takes: ["boxes"], hasRoster: true },
  date: { label: "Date", format: "date", takes: ["years", "boxes"] },
  time: { label: "Time", format: "time", takes: ["boxes"] },
  fraction: { label: "Fraction", format: "fraction", takes: ["boxes"] },
  any: { label: "Any number", takes: AMOUNT, adds: true },
  tick: {
    label: "Tick",
    format: "tick",
    isMarked: true,
    takes: [],
    adds: true,
    advice: "Fit the box to the check box's outer edge.",
  },
  bubbles: {
    label: "Line of bubbles",
    format: "bubbles",
    takes: ["choices", "direction"],
    isMarked: true,
    advice: "Fit the box from the outer edge of the first bubble to that of the last.",
  },
  grid: {
    label: "Number in bubbles",
    format: "bubbles",
    takes: ["boxes", "direction", "digit_order"],
    isMarked: true,
    adds: true,
    hasRoster: true,
    advice:
      "Fit the box to the outer edges of the whole grid, which has a line of bubbles for each digit.",
  },
  text: { label: "Text, to be typed", format: "text", takes: [] },
  barcode: { label: "Bar code or QR code", format: "barcode", takes: [], hasRoster: true },
  skip: { label: "Not read", takes: [] },
};

/**
 * A field, from its options as the API gives them. Those that `others` names are no constraints,
 * and go into `more`. A rule that cannot be set here, such as a checksum, lasts as long as the kind.
 */
export function fieldFrom(name, options, roster = null, others = []) {
  const given = Object.entries(options).filter(([, value]) => value != null && value !== false);
  const { skip, ...rules } = Object.fromEntries(given.filter(([key]) => !others.includes(key)));
  const more = Object.fromEntries(given.filter(([key]) => others.includes(key)));
  const kind = skip ? "skip" : kindOf(rules, roster);
  if (roster && KINDS[kind].hasRoster) delete rules.choices;
  return { name, kind, rules, more, roster };
}

function kindOf({ format, boxes }, roster) {
  if (format === "bubbles") return boxes ? "grid" : "bubbles";
  if (roster && format !== "barcode") return "roster";
  return Object.keys(KINDS).find((kind) => format && KINDS[kind].format === format) ?? "any";
}

/** A field's options as the API takes them. */
export function optionsOf({ kind, rules, more }) {
  if (kind === "skip") return { skip: true };
  const all = { ...rules, format: KINDS[kind].format ?? rules.format, ...more };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value != null));
}

/** Those of the rules that suit the kind, and a first guess at any that it cannot do without. */
export function rulesFor(kind, rules) {
  const kept = Object.fromEntries(KINDS[kind].takes.map((name) => [name, rules[name]]));
  if (kind === "bubbles") kept.choices ??= [...LETTERS.slice(0, rules.boxes ?? 4)];
  if (kind === "grid") kept.boxes ??= 6;
  return kept;
}

export function changeKind(field, kind) {
  if (kind === field.kind) return;
  [field.kind, field.rules] = [kind, rulesFor(kind, field.rules)];
  // A range would make an id a number, which loses its zeros.
  if (kind === "digits") field.rules.min = field.rules.max = null;
}

/** What the person has yet to put right in a field, or null. */
export function faultOf({ kind, rules, roster }, name) {
  const choices = rules.choices ?? [];
  if ((rules.min ?? -Infinity) > (rules.max ?? Infinity))
    return `The least value of “${name}” is above its most. Swap them.`;
  if (kind === "roster" && !roster) return `Choose the roster for “${name}”.`;
  if (kind === "bubbles" && new Set(choices).size < Math.max(choices.length, 2))
    return `Give “${name}” two or more choices, all different.`;
  if (kind === "grid" && !rules.boxes) return `Say how many digits “${name}” has.`;
  return null;
}

export const canBeAdded = ({ kind, rules }) =>
  kind === "bubbles"
    ? Boolean(rules.choices?.every((choice) => /^-?[\d.]+$/.test(choice)))
    : Boolean(KINDS[kind].adds);

export const rosterOf = ({ kind, roster }) => (KINDS[kind].hasRoster && roster) || null;

export function idsOf({ columns, id_column, rows }) {
  return [...new Set(rows.map((row) => row[columns.indexOf(id_column)]).filter(Boolean))];
}

/** The roster's ids without their prefixes, such as the S of S511821, which are not read. */
export const numbersOf = (roster) => idsOf(roster).map((id) => id.replace(/^[\p{L}#_]\D*/u, ""));
