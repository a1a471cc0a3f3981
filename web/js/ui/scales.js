// From values to positions between `from` and `to`, with round numbers for ticks.

import { range } from "../nets/vectors.js";

const MOST_TICKS = 6;

/** 1, 2, 5, 10, 20 and so on, for rungs 0, 1, 2 and so on. */
const rung = (n) => Number(`${[1, 2, 5].at(n % 3)}e${Math.floor(n / 3)}`);

function rungAbove(value) {
  let n = 3 * Math.floor(Math.log10(value));
  while (rung(n) < value) n++;
  return n;
}

/** Starts at zero. */
export function linearScale(values, from, to, { whole = false } = {}) {
  const [lowest, highest] = [Math.min(0, ...values), Math.max(...values)];
  const step = Math.max(rung(rungAbove((highest - lowest || 1) / MOST_TICKS)), whole ? 1 : 0);
  const [first, last] = [Math.floor(lowest / step), Math.max(Math.ceil(highest / step), 1)];
  return {
    ticks: range(last - first + 1).map((i) => (first + i) * step),
    at: (value) => from + ((value / step - first) / (last - first)) * (to - from),
  };
}

export function logScale(values, from, to) {
  const [first, last] = [rungAbove(Math.min(...values)) - 1, rungAbove(Math.max(...values))];
  const rungs = range(last - first + 1).map((i) => rung(first + i));
  const every = Math.ceil(rungs.length / MOST_TICKS);
  return {
    ticks: rungs.filter((_, i) => i % every === 0),
    at: (value) =>
      from + (Math.log(value / rung(first)) / Math.log(rung(last) / rung(first))) * (to - from),
  };
}
