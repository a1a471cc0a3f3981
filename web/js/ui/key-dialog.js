import { storedKey, storeKey } from "../api/key.js";
import { session } from "../session.js";
import { button, checkbox, field, form } from "./controls.js";
import { h } from "./dom.js";

/** Returns the function that opens it. `onChange` has to refresh the session. */
export function keyDialog({ onChange }) {
  const key = h("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+", // all that a header can carry
    autocomplete: "current-password",
  });
  const complaint = h("p.complaint", { role: "alert" });
  const forget = button("Forget it", () => change(""), { class: "quiet" });
  const dialog = h(
    "dialog",
    { "aria-label": "Enter a key" },
    form(
      ".stack",
      ({ elements }) => change(key.value.trim(), { remember: elements.remember.checked }),
      h("h2", "This service needs a key"),
      h("p", "An API key reads digits. The admin key also opens History and Models."),
      field("Key", key),
      checkbox("Remember on this device", { name: "remember" }),
      complaint,
      h(
        ".row",
        h("button.primary", "Use this key"),
        button("Close", () => dialog.close(), { class: "quiet" }),
        forget,
      ),
    ),
  );

  async function change(value, options) {
    storeKey(value, options);
    await onChange();
    const refused = value && session.service.access === "public";
    if (refused) storeKey("");
    complaint.textContent = refused ? "The service does not know that key." : "";
    key.value = "";
    forget.hidden = !storedKey();
    if (storedKey()) dialog.close();
  }

  return function open() {
    if (dialog.open) return;
    forget.hidden = !storedKey();
    document.body.appendChild(dialog).showModal();
  };
}
