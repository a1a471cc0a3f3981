// Claims keep two reviewers off the same fields. Each one gives back what this tab held before.

import { post } from "./client.js";
import { reviewer } from "./labels.js";

/** `which` is the rest of POST /review/claims. Resolves to the entries that are now held. */
export async function claim(which, more) {
  return (await post("review/claims", { reviewer, ...which }, more)).items;
}

/** Claims run out by themselves, so it does not matter if this fails. */
export const releaseClaims = () => claim({ ids: [] }, { keepalive: true }).catch(Boolean);
