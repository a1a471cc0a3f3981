// Says what is not saved yet, once that has lasted long enough to matter.

import { overdue, troubles } from "../api/client.js";
import { isStalled, unsavedCount, writing } from "../api/writes.js";
import { h } from "./dom.js";
import { plural } from "./format.js";

const UNNOTICED_MS = 800;

export function savingNotice() {
  const element = h(".notice.saving", { "aria-live": "polite" });
  let timer = null;

  function show() {
    timer = null;
    const changes = plural(unsavedCount(), "change");
    const unsaved = isStalled()
      ? `${changes} not saved yet. Keep this page open.`
      : `Saving ${changes}…`;
    const hanging = overdue.size && "The service is slow to answer.";
    element.textContent = [hanging, unsavedCount() && unsaved].filter(Boolean).join(" ");
  }

  function onChange() {
    if (unsavedCount() && !element.textContent)
      return void (timer ??= setTimeout(show, UNNOTICED_MS));
    clearTimeout(timer);
    show();
  }

  writing.addEventListener("change", onChange);
  troubles.addEventListener("overdue", onChange);
  return element;
}
