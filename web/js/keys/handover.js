// Whatever the page holds belongs to the key that it was made under. So when that key goes, the
// page is loaded afresh, in every tab, and nothing has to remember to clean up after itself.

import { forgetTabsKey, keepForNextLoad } from "../api/key.js";
import { discardLabels } from "../api/labels.js";
import { settled, unsavedCount } from "../api/writes.js";
import { plural } from "../ui/format.js";

const LAST_CHANCE_MS = 3000;

const otherTabs = new BroadcastChannel("inkdigit.key");

/** An empty `key` signs out. It does nothing if the person would rather wait for their changes. */
export async function handOver(key, options) {
  await saveWhatCanBe();
  const lost = `${plural(unsavedCount(), "change")} could not be saved, and would be lost. Go on?`;
  if (unsavedCount() && !confirm(lost)) return;
  keepForNextLoad(key, options);
  otherTabs.postMessage("handed over");
  startAfresh();
}

otherTabs.addEventListener("message", async () => {
  forgetTabsKey();
  await saveWhatCanBe();
  startAfresh();
});

function saveWhatCanBe() {
  dispatchEvent(new Event("handover"));
  return Promise.race([settled(), new Promise((resolve) => setTimeout(resolve, LAST_CHANCE_MS))]);
}

function startAfresh() {
  discardLabels();
  dispatchEvent(new Event("handedover"));
  history.replaceState(null, "", location.hash.split("?")[0] || "#"); // it may name their batch
  location.reload();
}
