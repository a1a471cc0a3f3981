// Numbers, times and verdicts, in words.

const NONE = "–";

export const NET_NAMES = { lenet5: "LeNet-5", nnet: "NNet", reader: "Reader" };

export const VERDICTS = {
  accepted: "Accepted",
  unsure: "Unsure",
  not_a_digit: "Not a digit",
  blank: "Blank",
};

export const count = (number) => number.toLocaleString("en");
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

/** The label for what a person typed, in which spaces part the lines. */
export const asLabel = (typed) => typed.trim().replace(/\s+/g, "\n");

/** What a reply of `predict` or `read` says was written. */
export const textOf = (reply) => reply.text ?? String(reply.digit ?? "");
