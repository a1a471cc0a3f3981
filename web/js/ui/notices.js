import { Problem } from "../api/problem.js";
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
  const shownByShell = error.code === "unreachable" || error.status === 401;
  if (!shownByShell) notify(error.message);
}

/** A line for a form's refusals. `over(attempt)` empties it, and then shows why that failed. */
export function complaint() {
  const element = h("p.complaint", { role: "alert" });
  const say = (text) => void (element.textContent = text);

  async function over(attempt) {
    say("");
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      say(error.message);
    }
  }

  return { element, say, over };
}
