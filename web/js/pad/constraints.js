// The element's attributes as the API's constraints, and the same rules for what is typed.

export const RULES =
  "format length min max decimals fixed_decimals dash years choices checksum".split(" ");

const FORMATS = {
  digits: [/^\d+$/, "Use digits only."],
  integer: [/^(-?\d+|\(\d+\))$/, "Use a whole number."],
  decimal: [/^(-?\d*([.,]?\d+|[½¼¾])|\(\d*([.,]?\d+|[½¼¾])\))$/, "Use a number, such as 7.5."],
  fraction: [/^\d+\/\d+$/, "Use a fraction, such as 19/20."],
  date: [/^\d{1,4}([./-])\d\d?(\1\d{1,4})?\.?$/, "Use a date, such as 25/2/23."],
  time: [/^\d\d?([:.]\d\d){1,2}$/, "Use a time, such as 9:35."],
};
// Each line has a digit, and no two points or commas come together.
const ANY_NUMBER = [
  /^(?![^]*[.,]{2})(?:(?=.*[\d½¼¾])[\d.,/:+%½¼¾()<>-]+(?:\n|$))+$/,
  "Use a number: digits, and any of . , - / : + % ½ ¼ ¾ ( ) < >",
];
const AS_DECIMALS = { ",": ".", "½": ".5", "¼": ".25", "¾": ".75" };

export function constraintsOf(element) {
  const given = RULES.map((name) => [name, element.getAttribute(name)?.trim()]).filter(
    ([, value]) => value,
  );
  const constraints = Object.fromEntries(given);
  return { ...constraints, choices: constraints.choices?.split(/\s+/) };
}

/** Why the text does not suit the element, or null. */
export function faultIn(text, element) {
  const { format, length, min, max, years, choices, checksum, ...rest } = constraintsOf(element);
  const { decimals, fixed_decimals: exactly, dash } = rest;
  if (dash && text === "-") return null;
  const [pattern, advice] =
    element.getAttribute("mode") === "digit"
      ? [/^\d$/, "Use one digit."]
      : (FORMATS[format] ?? ANY_NUMBER);
  const signed = format ? text.replace(/^\((.*)\)$/, "-$1") : text;
  const plain = signed.replace(/[,½¼¾]/, (symbol) => AS_DECIMALS[symbol]);
  const [digits, value] = [text.replace(/\D/g, ""), valueOf(plain)];
  const places = plain.match(/\.(\d+)/)?.[1].length ?? 0;
  const [fewest, most = fewest] = length?.split("-").map(Number) ?? [];
  const faults = [
    [!pattern.test(text), advice],
    [digits.length < fewest || digits.length > most, `Use ${length?.replace("-", " to ")} digits.`],
    [min && !(value >= min), `The least is ${min}.`],
    [max && !(value <= max), `The most is ${max}.`],
    [places > decimals, `Use at most ${decimals} decimal places.`],
    [exactly && places !== Number(exactly), `Use exactly ${exactly} decimal places.`],
    [years && !isWithinYears(text, years), `Use a date in ${years?.replace("-", " to ")}.`],
    [choices && !choices.includes(text), "That is not one of the possible answers."],
    [checksum && !passesLuhn(digits), "The check digit does not match."],
  ];
  return faults.find(([isBroken]) => isBroken)?.[1] ?? null;
}

/** A fraction is its quotient, and a percent sign is left out, as in the service's replies. */
function valueOf(plain) {
  const [above, ...below] = plain.replace(/%$/, "").split("/");
  return below.length ? above / Number(below.join("/")) : Number(above);
}

/** The year comes first or last, in full or as two digits. A date that has none is within any. */
function isWithinYears(text, years) {
  const [first, last = first] = years.split("-").map(Number);
  const parts = text.match(/\d+/g) ?? [];
  const full = parts.find((part) => part.length === 4);
  if (full) return full >= first && full <= last;
  const fits = (year) => first + ((year - (first % 100) + 100) % 100) <= last;
  return parts.length < 3 || fits(parts[2]) || (parts[2] <= 31 && fits(parts[0]));
}

function passesLuhn(digits) {
  const weighted = [...digits].reverse().map((digit, i) => digit * (1 + (i % 2)));
  return weighted.reduce((sum, n) => sum + (n > 9 ? n - 9 : n), 0) % 10 === 0;
}
