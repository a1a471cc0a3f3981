// Saving what a person says was written, without overwriting what another has said.

import { post } from "./client.js";
import { withStorage } from "./key.js";
import { Problem } from "./problem.js";
import { randomKey, write } from "./writes.js";

const [UNSENT, REVIEWER] = ["inkdigit.labels", "inkdigit.reviewer"];
const AT_ONCE = 500;

// Both are kept for the tab, since a phone reloads a page without asking.
const unsent = new Map(JSON.parse(withStorage(() => sessionStorage.getItem(UNSENT)) ?? "[]"));
/** The name by which the service tells this tab's labels and claims from another reviewer's. */
export const reviewer = withStorage(() => sessionStorage.getItem(REVIEWER)) ?? `web ${randomKey()}`;
withStorage(() => sessionStorage.setItem(REVIEWER, reviewer));

/** Someone else got there first. `entry` has the label and the revision that they left. */
export class Overtaken extends Problem {
  constructor(entry, label) {
    const said = (text) => text.replaceAll("\n", " ") || "nothing";
    const theirs =
      entry.label === null ? "took this label back" : `saved ${said(entry.label)} here`;
    const yours = label === null ? "change" : said(label);
    super(`Someone else ${theirs} first, so your ${yours} was not saved.`, "stale", 412);
    this.entry = entry;
  }
}

/** Each change is one of POST /labels. Resolves to their outcomes, in order. */
export async function saveLabels(changes) {
  for (const change of changes) unsent.set(change.id, change);
  remember();
  const requests = [];
  for (let start = 0; start < changes.length; start += AT_ONCE) {
    const body = { reviewer, changes: changes.slice(start, start + AT_ONCE) };
    requests.push(write("labels", () => post("labels", body)));
  }
  try {
    return (await Promise.all(requests)).flatMap(({ items }) => items);
  } finally {
    forgetLabels(changes);
  }
}

/** One change. A null `label` withdraws it. Resolves to its outcome, and throws unless it stood. */
export async function saveLabel({ id, revision, label }, checking) {
  const [outcome] = await saveLabels([{ id, revision, label, ...checking }]);
  const refusal = refusalIn(outcome, label);
  if (refusal) throw refusal;
  return outcome;
}

/** A label that does not fit is refused, unless it comes again. That excuses no sum. */
export const checked = (isRepeated) => ({ check: true, insist: isRepeated && "constraints" });

/** Why a label did not stand, or null if it did. */
export function refusalIn(outcome, label) {
  if (outcome.outcome === "saved") return null;
  if (outcome.outcome === "conflict") return new Overtaken(outcome, label);
  if (outcome.outcome === "does_not_fit") {
    const why = `${outcome.why} To insist, save it again.`;
    return new Problem(why, "label_does_not_fit", 422);
  }
  return new Problem("It has been deleted from the log.", "not_found", 404);
}

/** Sends what was still waiting when the page was last left. */
export async function resumeLabels() {
  const changes = [...unsent.values()];
  const outcomes = await saveLabels(changes);
  const refusal = outcomes
    .map((each, i) => refusalIn(each, changes[i].label ?? null))
    .find(Boolean);
  if (refusal) throw refusal;
}

/** These changes will not be sent again after a reload. */
export function forgetLabels(changes) {
  for (const change of changes) if (unsent.get(change.id) === change) unsent.delete(change.id);
  remember();
}

export const discardLabels = () => forgetLabels([...unsent.values()]);

const remember = () =>
  withStorage(() => sessionStorage.setItem(UNSENT, JSON.stringify([...unsent])));
