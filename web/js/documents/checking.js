// The checking screen, for a batch or for the entries that are in none. It keeps its fields up to
// date, and shows them in one of three ways.

import { releaseClaims } from "../api/claims.js";
import { session } from "../session.js";
import { button } from "../ui/controls.js";
import { betweenClicks, fill, h, warnBeforeLeaving } from "../ui/dom.js";
import { acceptDrops, cameraButton, fileButton, PAGE_FILES } from "../ui/files.js";
import { count, plural } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { linkedOption } from "../ui/pages.js";
import { attention } from "./attention.js";
import { Batch } from "./batch.js";
import { desk } from "./desk.js";
import { offerDownload } from "./download.js";
import { Queue } from "./queue.js";
import { rereading } from "./rereading.js";
import { dismiss, sendFiles, sending, transfersTo } from "./sending.js";
import { spotCheck } from "./spot-check.js";
import { wall } from "./wall.js";

const POLL_MS = { busy: 1000, idle: 20_000 };
const WORTH_A_WALL = { busy: 40, idle: 6 }; // doubts
const NEED_THEIR_PAGE = ["to_be_typed", "poorly_aligned"];
const VIEWS = { wall: "Many at once", desk: "One by one", spot: "Spot check" };

export function checkingPage() {
  let [checklist, views, view, howRead] = [null, null, null, null];
  let [timer, redraw] = [null, null];
  let [hasChosen, isResting, isLoaded] = [false, false, false];
  const showNews = betweenClicks(show);

  const [title, tally] = [h("h1"), h("p.tally", { "aria-live": "polite" })];
  const [back, missing, stage, about] = [
    h("a.back"),
    h("p.empty"),
    h(".checking-stage"),
    h(".checking-about"),
  ];
  const troubles = attention({ onPick: (sheet) => choose("desk", { sheet }), onRemove: remove });
  const tabs = Object.entries(VIEWS).map(([name, label]) =>
    button(label, () => choose(name), { name }),
  );
  const switcher = h(".tabs", { role: "group", "aria-label": "Ways to check" }, tabs);

  /** The wall takes what ink alone can settle. A label that has come back needs its sum or range. */
  const isForWall = (field) =>
    checklist.wantsLook(field) &&
    !field.reviewed &&
    !checklist.mishaps.has(field.key) &&
    !NEED_THEIR_PAGE.includes(field.doubt);

  /** Not at once: a tap that ends some typing has yet to reach what it is aimed at. */
  function onChange() {
    clearTimeout(redraw);
    redraw = setTimeout(showNews);
  }

  function open(name) {
    closeView();
    const opened = (checklist = name === null ? new Queue(onChange) : new Batch(name, onChange));
    const lookCloserFrom = (from) => (field) =>
      choose("desk", { sheet: field.sheet, field, then: () => choose(from, { at: field }) });
    views = {
      desk: desk(opened, { onRemove: remove }),
      wall: wall(opened, {
        wanted: isForWall,
        onEmpty: () => isBusy() || use("desk"),
        onLookCloser: lookCloserFrom("wall"),
      }),
      spot: spotCheck(opened, { onLookCloser: lookCloserFrom("spot") }),
    };
    howRead = rereading(opened);
    [hasChosen, isLoaded] = [false, false];
    fill(about, howRead.element);
    fill(title, h("bdi", name ?? "Entries in no batch"));
    missing.textContent =
      name === null
        ? "Nothing is left to review."
        : "There is no batch of this name. It may have been deleted.";
    show();
  }

  function closeView() {
    view?.commit();
    view?.leave();
    view = null;
    fill(stage);
  }

  function choose(name, options) {
    hasChosen = true;
    use(name, options);
  }

  function use(name, options) {
    closeView();
    view = views[name];
    for (const tab of tabs) tab.ariaPressed = tab.name === name;
    fill(stage, view.element);
    view.enter(options);
  }

  function show() {
    if (!element.isConnected || !checklist) return;
    const hasSheets = checklist.sheets.length > 0;
    [switcher.hidden, stage.hidden] = [!hasSheets, !hasSheets];
    switcher.lastChild.hidden = !checklist.summary;
    showSummary();
    troubles.show(checklist);
    howRead.show();
    if (isResting && isBusy()) poll();
    if (!hasSheets) return;
    // Until the person does anything, the view follows the number of doubts.
    const enough = WORTH_A_WALL[isBusy() ? "busy" : "idle"];
    if (!hasChosen && checklist.fields.filter(isForWall).length >= enough) choose("wall");
    else if (view) view.show();
    else use("desk");
  }

  function showSummary() {
    const { doubts, fields, hasMore, summary, uploads, name } = checklist;
    const isDone = fields.length > 0 && !doubts.length && !checklist.isSaving && !isBusy();
    const isTaken = doubts.length > 0 && !checklist.nextDoubt();
    const left = doubts.length
      ? `${plural(doubts.length, "doubt")} left`
      : isDone
        ? "No doubt is left"
        : "No doubts so far";
    const counted = summary
      ? `${left}, of ${count(fields.length)} fields`
      : `${count(doubts.length)}${hasMore ? " or more" : ""} to review`;
    const words = fields.length ? counted + (isTaken ? ". Another reviewer has them." : "") : "";
    if (tally.textContent !== words) tally.textContent = words;
    tally.ariaBusy = checklist.isSaving; // the service may yet settle some, or raise others
    tally.dataset.verdict = doubts.length ? "unsure" : isDone ? "accepted" : "none";
    download.classList.toggle("primary", isDone && !checklist.troubled.length);
    [download.hidden, adding.hidden] = [!summary, !checklist.takesFiles];
    missing.hidden = !isLoaded || checklist.sheets.length > 0 || transfersTo(name).length > 0;
    const isFromHistory =
      isLoaded && !uploads && !transfersTo(name).length && session.may("reviewer");
    [back.href, back.textContent] = isFromHistory
      ? ["#history/review", "Review"]
      : ["#documents", "Documents"];
  }

  const isBusy = () =>
    checklist.isReading || transfersTo(checklist.name, "waiting", "sent").length > 0;

  async function poll() {
    clearTimeout(timer);
    isResting = false;
    const [polled, started, sent] = [
      checklist,
      performance.now(),
      transfersTo(checklist.name, "sent"),
    ];
    await polled.load().then(() => {
      isLoaded ||= polled === checklist;
      if (sent.length) dismiss(...sent);
    }, report);
    if (polled !== checklist || !element.isConnected) return;
    isResting = !isBusy();
    // A large batch is fetched less often, so that the service has time left to read it.
    const pause = Math.max(POLL_MS[isResting ? "idle" : "busy"], 4 * (performance.now() - started));
    clearTimeout(timer);
    timer = setTimeout(poll, pause);
  }

  function add(files) {
    if (checklist.takesFiles) sendFiles(checklist.name, files, { as_before: true });
  }

  function remove(sheets) {
    const what = sheets.length > 1 ? plural(sheets.length, "sheet") : `“${sheets[0].reference}”`;
    if (confirm(`Remove ${what} from this batch for good?`))
      checklist.removePages(sheets.flatMap(({ pages }) => pages));
  }

  const download = button("Download", () => {
    view?.commit();
    offerDownload(checklist);
  });
  const adding = h(
    ".row",
    cameraButton(add),
    fileButton("Add files", add, { multiple: true, accept: `${PAGE_FILES},.zip` }),
  );
  const element = h(
    ".checking",
    h(".title-row", h("div", back, title), tally, h(".row", adding, download)),
    troubles.element,
    missing,
    h(".checking-body", switcher, about, stage),
  );
  for (const type of ["pointerdown", "keydown"])
    stage.addEventListener(type, () => (hasChosen = true));
  acceptDrops(element, add);
  sending.addEventListener("change", onChange);
  // What is being typed joins the unsaved labels, which outlast a reload.
  warnBeforeLeaving(() => element.isConnected && view?.commit());
  addEventListener("pagehide", () => view && (view.commit(), releaseClaims()));

  function enter() {
    const name = linkedOption("batch");
    if (name === "" || (name === null && linkedOption("queue") === null))
      return location.replace("#documents");
    // The page is also entered when the service comes back, perhaps in the middle of a number.
    if (!checklist || name !== (checklist.name ?? null)) open(name);
    return poll();
  }

  function leave() {
    clearTimeout(timer);
    if (view) releaseClaims();
    closeView();
    hasChosen = false;
  }

  return { element, enter, leave };
}
