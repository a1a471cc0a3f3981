// The shell: which view is showing, and what to do when the service is away or wants a key.

import { Problem, troubles } from "./api/client.js";
import { historyView } from "./history/view.js";
import { insideView } from "./inside/view.js";
import { modelsView } from "./models/view.js";
import { recogniseView } from "./recognise/view.js";
import { session } from "./session.js";
import { button } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { keyDialog } from "./ui/key-dialog.js";
import { notify, report } from "./ui/notices.js";
import { repaintOnThemeChange } from "./ui/theme.js";

const RETRY_MS = 2000;

// A view is {element, enter(page), leave()}. It is built on its first visit, and then kept.
const VIEWS = new Map([
  ["recognise", { title: "Recognise", build: recogniseView }],
  ["inside", { title: "Inside", build: insideView }],
  ["history", { title: "History", build: historyView, needsAdmin: true }],
  ["models", { title: "Models", build: modelsView, needsAdmin: true }],
]);

const keyButton = document.querySelector("#key");
const askForKey = keyDialog({ onChange: connect });
let current = null;
let outage = null;

function route() {
  const [wanted, page] = location.hash.slice(1).split("?")[0].split("/");
  const name = VIEWS.has(wanted) ? wanted : "recognise";
  const entry = VIEWS.get(name);
  const closed = entry.needsAdmin && !session.isAdmin;
  const view = closed ? closedView(entry.title) : (entry.view ??= entry.build());

  if (view !== current) {
    current?.leave?.();
    document.querySelector("main").replaceChildren(view.element);
    current = view;
  }
  view.enter?.(page);
  document.title = `${entry.title} · inkdigit`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.setAttribute("aria-current", link.hash === `#${name}` ? "page" : "false");
  }
}

function closedView(title) {
  const why = session.service
    ? [h("p", "This view needs the admin key."), button("Enter the key", askForKey)]
    : h("p", "Waiting for the service.");
  return { element: h("section.empty", h("h1", title), why) };
}

async function connect() {
  await session.refresh();
  const { keyless, access, version } = session.service;
  keyButton.hidden = keyless;
  document.querySelector("#version").textContent = `inkdigit ${version}`;
  route();
  if (access === "public") askForKey();
}

async function waitForService() {
  if (outage) return;
  outage = notify("The service cannot be reached. Trying again…", { lasting: true });
  for (let back = false; !back;) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    back = await connect().then(
      () => true,
      () => false,
    );
  }
  outage.remove();
  outage = null;
}

troubles.addEventListener("unreachable", waitForService);
troubles.addEventListener("key_required", askForKey);
keyButton.addEventListener("click", askForKey);
addEventListener("hashchange", route);
// So a handler that has nothing to add to the service's explanation need not catch it.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Problem)) return;
  event.preventDefault();
  report(event.reason);
});
repaintOnThemeChange();
route();
connect().catch((error) => (error.isPassing ? waitForService() : report(error)));
