// The link that signs a browser in: taking its key, and saying how to get one.

import { h } from "../ui/dom.js";

const USUAL_ADDRESS = "http://localhost:8000/";

/** The key in a link, or null. */
export const keyIn = (link) => new URLSearchParams(link.split("#")[1]).get("key");

/** The key in the page's own address, which it leaves, so that no bookmark holds it. */
export function takeLinkedKey() {
  const key = keyIn(location.hash);
  if (key !== null) history.replaceState(null, "", "#recognise");
  return key;
}

export function signInHelp() {
  const address = location.origin + location.pathname;
  const command = `inkdigit keys link${address === USUAL_ADDRESS ? "" : ` --url ${address}`}`;
  return h(
    ".sign-in",
    h(
      "p",
      "Ask whoever runs this service for a key. If that is you, type this in a terminal, and open the link that it shows:",
    ),
    h(
      "dl",
      h("dt", "After make serve"),
      h("dd.code", `.venv/bin/${command}`),
      h("dt", "Under Docker Compose"),
      h("dd.code", `docker compose exec api ${command}`),
    ),
  );
}
