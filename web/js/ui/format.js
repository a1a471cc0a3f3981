// Numbers, times and verdicts, in words.

const NONE = "–";

export const NET_NAMES = { lenet5: "LeNet-5", nnet: "NNet", reader: "Reader" };

export const VERDICTS = {
  accepted: "Accepted",
  unsure: "Unsure",
  not_a_digit: "Not a digit",
  blank: "Blank",
};

/** Why an answer needs a person, by its `reason`. */
const REASONS = {
  low_confidence: "The writing is hard to read.",
  possible_separator: "There may be a point or a comma that was not read.",
  unlike_any_digit: "There is ink, but it is unlike any digit.",
  no_digits: "There are marks here, but no digit.",
  too_much_ink: "There is too much ink here to read.",
  deleted: "It has been deleted from the log.",
  several_digits: "This looks like more than one digit.",
  several_numbers: "There seems to be more than one number.",
  struck_out: "Something here is struck out.",
  obscured: "A blot or a hole may hide some of it.",
  pale_ink: "Some of it is very pale, and may show through from the back of the sheet.",
  dash: "There is only a dash.",
  words: "There are words here.",
  stray_mark: "A mark that is no digit was left out.",
  poor_fit: "It does not fit what this field should hold.",
  out_of_range: "It is outside this field's range.",
  sum_fails: "It is part of a sum that does not add up.",
  poorly_aligned: "The field is cut off, covered, or may have been found in the wrong place.",
  several_sheets: "The picture shows more than one sheet, and only this one was read.",
  doubtful_page: "The page may lie the wrong way up, or its table may have been found wrongly.",
  unusual: "It is unlike the rest of its column.",
  to_be_typed: "This is not read. Type what is written.",
  several_marks: "More than one is marked.",
  doubtful_mark: "The mark is faint, cancelled, or something else.",
  missing_mark: "One of its lines has no mark.",
  id_differs: "This copy was made out to this id, but its field does not clearly show it.",
  unreadable_code: "The code could not be read.",
};

export const reasonFor = (code) => REASONS[code] ?? "It could not be read with confidence.";

export const count = (number) => number.toLocaleString("en");
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const fixed = (number, places = 2) => number.toFixed(places).replace("-", "−");
export const significant = (number) => number.toPrecision(3).replaceAll("-", "−");

export const percent = (share, places = 1) =>
  share == null ? NONE : `${(100 * share).toFixed(places)}%`;

/** Rounded down, and never to 100%: no reading is certain. */
export const confidence = (share) =>
  share == null ? NONE : percent(Math.min(Math.floor(share * 1000) / 1000, 0.999));

export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const oneLine = (text) => text.replaceAll("\n", " ");

/** For an input's `pattern`. */
export const NUMBER_PATTERN = "[0-9.,:+%½¼¾<> \\(\\)\\/\\-]*";

const FRACTIONS = { "1/2": "½", "1/4": "¼", "3/4": "¾" };

/** The label for what a person typed, in which spaces part a number's lines, but 6 1/2 is 6½. */
export const asLabel = (typed) =>
  typed
    .trim()
    .replace(/^(-?\d+) (1\/[24]|3\/4)$/, (_, whole, fraction) => whole + FRACTIONS[fraction])
    .replace(/\s+/g, /\p{L}/u.test(typed) ? " " : "\n");

/** What a reply of `predict` or `read` says was written. */
export const textOf = (reply) => reply.text ?? String(reply.digit ?? "");
