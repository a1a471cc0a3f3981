// A question is {mode, constraints} with either `strokes` or a `file`.

import { formWith, post } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { session } from "../session.js";

export const inkOf = ({ strokes, file }) => strokes ?? file;

export function isSame(one, other) {
  const asked = ({ mode, constraints }) => JSON.stringify(mode === "number" && constraints);
  return Boolean(one && other) && inkOf(one) === inkOf(other) && asked(one) === asked(other);
}

export async function ask({ mode, constraints, strokes, file, batch }, options, more) {
  const limit = session.service?.limits.image_bytes;
  if (file?.size > limit) {
    const most = Math.floor(limit / 1e6);
    throw new Problem(`The file is over ${most} MB. Crop it, or save it smaller.`, "too_large");
  }
  const route = mode === "digit" ? "predict" : "read";
  const query = { frame: true, batch, ...(mode === "number" && constraints), ...options };
  return post(route, file ? formWith(file) : { strokes }, { query, ...more });
}

/** What the other family of network makes of the same frame, if there is such a model. */
export async function askRival(reply, signal) {
  const kind = session.kindOf(reply.model.name) === "nnet" ? "lenet5" : "nnet";
  const [rival] = session.versionsOf(kind);
  // With no key there is no list of models, but each family's shipped one bears its name.
  const model = session.service?.keyless ? kind : rival?.live && rival.name;
  return model ? post("predict", { pixels: reply.frame, model, log: false }, { signal }) : null;
}
