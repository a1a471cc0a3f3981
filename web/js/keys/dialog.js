import { get } from "../api/client.js";
import { onRememberedKey, storedKey, storeKey } from "../api/key.js";
import { session } from "../session.js";
import { button, checkbox, field, form } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { complaint } from "../ui/notices.js";
import { handOver } from "./handover.js";
import { keyIn, signInHelp } from "./link.js";

/** Returns `open()`, and `signIn(key)` for a link's key. `onFirstKey` has to refresh the session. */
export function keyDialog({ onFirstKey }) {
  const key = h("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+", // all that a header can carry
    autocomplete: "current-password",
  });
  const [heading, refusal, help] = [h("h2"), complaint(), signInHelp()];
  const forget = button("Forget it", () => handOver(""), { class: "quiet" });
  const dialog = h(
    "dialog",
    { "aria-label": "Enter a key" },
    form(
      ".stack",
      ({ elements }) => {
        const offered = keyIn(key.value.trim()) ?? key.value.trim();
        const remember = elements.remember.checked;
        return refusal.over(async () => (await change(offered, { remember })) && onFirstKey());
      },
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
      help,
    ),
  );

  /** Resolves to true if this page goes on under the key. */
  async function change(offered, options) {
    const { access } = await get("service", {}, { key: offered });
    key.value = "";
    if (access === "public") {
      open();
      refusal.say("The service does not know that key.");
      return false;
    }
    const hasHadOwner = session.hasHadAccess || storedKey();
    if (hasHadOwner && offered !== storedKey()) return handOver(offered, options);
    storeKey(offered, options);
    dialog.close();
    return true;
  }

  function open() {
    heading.textContent = situation();
    help.hidden = session.isAdmin;
    if (dialog.open) return;
    forget.hidden = !storedKey();
    refusal.say("");
    document.body.appendChild(dialog).showModal();
  }

  onRememberedKey(() => {
    dialog.close();
    onFirstKey();
  });
  return { open, signIn: (linked) => change(linked, { remember: true }) };
}

function situation() {
  const name = session.service?.key_name;
  if (name) return `You are using the key “${name}”`;
  if (session.may("client")) return "You are signed in";
  if (storedKey()) return "Your key no longer works";
  return session.service?.keyless ? "Sign in" : "This service needs a key";
}
