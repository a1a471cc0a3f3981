// Saving what a person says was written, without overwriting what another has said.

import { get, put, remove } from "./client.js";
import { withStorage } from "./key.js";
import { Problem } from "./problem.js";
import { write } from "./writes.js";

const NAME = "inkdigit.labels";

const ownRevisions = new Map(); // by entry: what this page's last label made of it
// Kept for the tab, since a phone reloads a page without asking.
const unsent = new Map(JSON.parse(withStorage(() => sessionStorage.getItem(NAME)) ?? "[]"));

/** Someone else got there first. `entry` is as they left it. */
export class Overtaken extends Problem {
  constructor(entry, label) {
    const said = (text) => (text === null ? "no label" : text.replaceAll("\n", " ") || "nothing");
    const detail = `Someone else saved ${said(entry.label)} here first, so your ${said(label)} was not saved.`;
    super(detail, "stale", 412);
    this.entry = entry;
  }
}

/** `revision` is the one that the person saw. A null `label` withdraws it. Resolves to the entry. */
export async function saveLabel({ id, revision, label, insist = false }) {
  const change = { id, revision, label, insist };
  unsent.set(id, change);
  remember();
  try {
    return await write("labels", () => send(change));
  } finally {
    if (unsent.get(id) === change) unsent.delete(id);
    remember();
  }
}

/** Sends what was still waiting when the page was last left. */
export const resumeLabels = () => [...unsent.values()].forEach(saveLabel);

export function discardLabels() {
  unsent.clear();
  remember();
}

async function send(change) {
  const { id, label, insist } = change;
  const [path, headers] = [`predictions/${id}/label`, { "If-Match": lastSeen(change) }];
  let entry;
  try {
    entry = await (label === null
      ? remove(path, { headers })
      : put(path, { label, insist }, { headers }));
  } catch (error) {
    if (error.status !== 412) throw error;
    // It may be this very label, from a try whose reply was lost.
    entry = await get(`predictions/${id}`);
    if (entry.label !== label) throw new Overtaken(entry, label);
  }
  ownRevisions.set(id, entry.revision);
  return entry;
}

const lastSeen = ({ id, revision }) => Math.max(revision, ownRevisions.get(id) ?? 0);

function remember() {
  const kept = [...unsent].map(([id, change]) => [id, { ...change, revision: lastSeen(change) }]);
  withStorage(() => sessionStorage.setItem(NAME, JSON.stringify(kept)));
}
