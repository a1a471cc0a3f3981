import { Problem } from "../api/client.js";
import { button } from "./controls.js";
import { h } from "./dom.js";

const SHOWN_MS = 10_000;

/** A message over the page. One that is not `lasting` takes the place of the last such. */
export function notify(message, { lasting = false } = {}) {
  const board = document.querySelector("#notices");
  const notice = h(".notice", { role: "alert" }, h("span", message));
  if (!lasting) {
    board.querySelector(".passing")?.remove();
    notice.classList.add("passing");
    notice.append(button("Dismiss", () => notice.remove()));
    setTimeout(() => notice.remove(), SHOWN_MS);
  }
  return board.appendChild(notice);
}

export function report(error) {
  if (!(error instanceof Problem)) throw error;
  const shownByShell = ["unreachable", "key_required"].includes(error.code);
  if (!shownByShell) notify(error.message);
}
