import { get } from "../api/client.js";
import { storedKey, storeKey } from "../api/key.js";
import { session } from "../session.js";
import { button, checkbox, field, form } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { complaint } from "../ui/notices.js";
import { handOver } from "./handover.js";

/** Returns the function that opens it. `onFirstKey` has to refresh the session. */
export function keyDialog({ onFirstKey }) {
  const key = h("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+", // all that a header can carry
    autocomplete: "current-password",
  });
  const [heading, refusal] = [h("h2"), complaint()];
  const forget = button("Forget it", () => handOver(""), { class: "quiet" });
  const dialog = h(
    "dialog",
    { "aria-label": "Enter a key" },
    form(
      ".stack",
      ({ elements }) =>
        refusal.over(() => change(key.value.trim(), { remember: elements.remember.checked })),
      heading,
      h("p", "Any key reads digits and documents. History and Models take a key that allows them."),
      field("Key", key),
      checkbox("Remember on this device", { name: "remember" }),
      refusal.element,
      h(
        ".row",
        h("button.primary", "Use this key"),
        button("Close", () => dialog.close(), { class: "quiet" }),
        forget,
      ),
    ),
  );

  async function change(offered, options) {
    const { access } = await get("service", {}, { key: offered });
    key.value = "";
    if (access === "public") return refusal.say("The service does not know that key.");
    const hasHadOwner = session.hasHadAccess || storedKey();
    if (hasHadOwner && offered !== storedKey()) return handOver(offered, options);
    storeKey(offered, options);
    dialog.close();
    await onFirstKey();
  }

  return function open() {
    if (dialog.open) return;
    const name = session.service?.key_name;
    heading.textContent = name ? `You are using the key “${name}”` : "This service needs a key";
    forget.hidden = !storedKey();
    refusal.say("");
    document.body.appendChild(dialog).showModal();
  };
}
