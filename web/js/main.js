// The shell: which view is showing, and what to do when the service is away or wants a key.

import { get, troubles } from "./api/client.js";
import { resumeLabels } from "./api/labels.js";
import { Problem } from "./api/problem.js";
import { documentsView } from "./documents/view.js";
import { historyView } from "./history/view.js";
import { insideView } from "./inside/view.js";
import { keyDialog } from "./keys/dialog.js";
import { signInHelp, takeLinkedKey } from "./keys/link.js";
import { keysView } from "./keys/view.js";
import { welcome } from "./keys/welcome.js";
import { modelsView } from "./models/view.js";
import { recogniseView } from "./recognise/view.js";
import { session } from "./session.js";
import { button } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { notify, report } from "./ui/notices.js";
import { savingNotice } from "./ui/saving.js";
import { repaintOnThemeChange } from "./ui/theme.js";

const RETRY_MS = 2000;
const KEYS = { client: "a key", reviewer: "a reviewer's or the admin key", admin: "the admin key" };

// A view is {element, enter(page), leave()}. It is built on its first visit, and then kept.
const VIEWS = new Map([
  ["recognise", { title: "Recognise", build: recogniseView }],
  [
    "documents",
    {
      title: "Documents",
      build: documentsView,
      needs: "client",
      about:
        "Turns scans and photos of forms and tables into a spreadsheet, and shows you what to check.",
    },
  ],
  [
    "inside",
    {
      title: "Inside",
      build: insideView,
      needs: "client",
      about: "Shows every value in the networks as they read your digit.",
    },
  ],
  [
    "history",
    {
      title: "History",
      build: historyView,
      needs: "reviewer",
      about: "Lists all that has been read, to search, correct and download.",
    },
  ],
  [
    "models",
    {
      title: "Models",
      build: modelsView,
      needs: "admin",
      about: "Trains networks, compares them, and chooses the one that answers.",
    },
  ],
  [
    "access",
    {
      title: "Access",
      build: keysView,
      needs: "admin",
      about: "Makes a key for each person and program.",
    },
  ],
]);

const keyButton = document.querySelector("#key");
const { open: askForKey, signIn } = keyDialog({ onFirstKey: connect });
const greeting = welcome(askForKey);
let current = null;
let outage = null;
let linkedKey = takeLinkedKey(); // until the service has been asked about it

function route() {
  const [wanted, page] = location.hash.slice(1).split("?")[0].split("/");
  const name = VIEWS.has(wanted) ? wanted : "recognise";
  const entry = VIEWS.get(name);
  const closed = entry.needs && !session.may(entry.needs);
  const view = closed ? closedView(entry) : (entry.view ??= entry.build());

  if (view !== current) {
    current?.leave?.();
    document.querySelector("main").replaceChildren(greeting.element, view.element);
    current = view;
  }
  greeting.show(name === "recognise");
  view.enter?.(page);
  document.title = `${entry.title} · inkdigit`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.setAttribute("aria-current", link.hash === `#${name}` ? "page" : "false");
  }
}

function closedView({ title, about, needs }) {
  const why = session.service
    ? [
        h("p", `${about} It needs ${KEYS[needs]}.`),
        signInHelp(),
        button("Enter the key", askForKey),
      ]
    : h("p", "Waiting for the service.");
  return { element: h("section.empty", h("h1", title), why) };
}

async function connect() {
  if (linkedKey && (await signIn(linkedKey))) greeting.noteLink();
  linkedKey = null;
  await session.refresh();
  const { keyless, access, version } = session.service;
  keyButton.hidden = false;
  keyButton.textContent = access === "public" ? "Sign in" : "Key";
  document.querySelector("#access-link").hidden = !session.isAdmin;
  document.querySelector("#version").textContent = `inkdigit ${version}`;
  route();
  if (access === "public" && !keyless) askForKey();
}

/** A key may be revoked at any time, and then what it opened leaves the screen. */
async function checkKey() {
  if (!session.may("client")) return;
  const { access } = await get("service");
  if (access === session.service.access) return;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  await connect();
}

async function askForAnotherKey() {
  askForKey();
  await checkKey();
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
troubles.addEventListener("key_required", askForAnotherKey);
keyButton.addEventListener("click", askForAnotherKey);
document.addEventListener("visibilitychange", () => document.hidden || checkKey());
addEventListener("hashchange", () => ((linkedKey = takeLinkedKey()) ? connect() : route()));
// So a handler that has nothing to add to the service's explanation need not catch it.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Problem)) return;
  event.preventDefault();
  report(event.reason);
});
document.querySelector("#notices").append(savingNotice());
repaintOnThemeChange();
resumeLabels();
route();
connect().catch((error) => (error.isPassing ? waitForService() : report(error)));
