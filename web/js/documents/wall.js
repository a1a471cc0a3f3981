// Many fields at once. The person mends those that are wrong, and one key confirms the rest.

import { newestOnly } from "../api/newest.js";
import { keyed, segmented } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { hasTouchScreen } from "../ui/files.js";
import { count, reasonFor } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { keepFocus } from "../ui/number-entry.js";
import { ARROWS, glance, isUndoKey } from "./label-entry.js";
import { tile } from "./tile.js";

const [FEWEST, MOST] = [20, 80]; // tiles
const INK_SHAPES = [1.2, 3.6]; // the least and the most that ink is given of width over height
const PAGE_DOUBTS = ["doubtful_page", "several_sheets"];
const byText = new Intl.Collator("en", { numeric: true }).compare;
// Fields with no text are grouped by their reason, so that dashes come together.
const GROUPS = { value: ({ text, doubt }) => text || ` ${doubt}`, column: (field) => field.column };

/**
 * `wanted(field)` says which of the checklist's fields belong on it. `onEmpty` is called when none
 * is left for this reviewer, and `onLookCloser` gets a field.
 */
export function wall(checklist, { wanted, onEmpty, onLookCloser }) {
  let [tiles, grouping, isLoading] = [[], null, false];
  const passedOver = new Set();

  const list = h("ul.tiles", { onkeydown, "aria-label": "Fields to confirm" });
  const [warning, action, waiting] = [h("p.complaint"), h("span"), h("p.empty", "Nothing yet.")];
  const aside = { onmousedown: keepFocus };
  const primary = keyed(action, "Enter", confirmRest, { class: "primary", ...aside });
  const sight = glance(primary);
  const groups = segmented(
    "Grouped",
    [
      ["value", "By value"],
      ["column", "By column"],
    ],
    regroup,
  );

  const left = () =>
    checklist.fields.filter((field) => wanted(field) && !passedOver.has(field.key));
  const toConfirm = () =>
    tiles.filter(
      ({ key, hasInk }) => hasInk() && checklist.find(key) && wanted(checklist.find(key)),
    );

  const filling = newestOnly({
    async ask(fields) {
      const size = room(fields);
      // A claim may bring news that others have labelled some of them.
      return (await checklist.claim(fields, size)).filter(wanted);
    },
    show: hang,
    fail: report,
  });

  const inks = newestOnly({
    ask: () => Promise.all(tiles.map((each) => each.loadInk())),
    show() {
      isLoading = false;
      sight.start();
      show();
    },
    fail: report,
  });

  /** Takes the wall down, and puts these fields up, or as many of them as there is room for. */
  function refill(fields = left()) {
    commit();
    inks.cancel();
    sight.wait();
    [tiles, isLoading] = [[], true];
    list.classList.add("leaving");
    if (!grouping && fields.length)
      groups.choose((grouping = fields[0].place ? "column" : "value"));
    filling.now(inOrder(fields, grouping ?? "value"));
  }

  function hang(fields) {
    const on = { save: (label) => checklist.label([label]), lookCloser: onLookCloser };
    tiles = fields.map((field) => tile(field, on));
    fields.forEach((field, i) => {
      const isFirst = i === 0 || GROUPS[grouping](field) !== GROUPS[grouping](fields[i - 1]);
      tiles[i].element.classList.toggle("first", isFirst);
    });
    fill(
      list,
      tiles.map(({ element }) => element),
    ).classList.remove("leaving");
    const doubts = PAGE_DOUBTS.filter((reason) => fields.some(({ doubt }) => doubt === reason));
    warning.textContent = doubts
      .map((reason) => `${reasonFor(reason)} Look closer at one first.`)
      .join(" ");
    showTiles();
    if (!tiles.length) {
      isLoading = false;
      return onEmpty();
    }
    tiles[0].entry.focus();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
    inks.now();
  }

  /** How many tiles fit in the window, once they are shaped for these fields. */
  function room(fields) {
    const shapes = fields
      .slice(0, MOST)
      .map(shapeOf)
      .sort((a, b) => a - b);
    const usual = shapes[shapes.length >> 1] ?? 0;
    list.style.setProperty("--shape", Math.min(Math.max(usual, INK_SHAPES[0]), INK_SHAPES[1]));
    const { gridAutoRows, rowGap } = getComputedStyle(list);
    const free = innerHeight - (list.getBoundingClientRect().top + scrollY) - actions.offsetHeight;
    const rows = Math.floor(free / (parseFloat(gridAutoRows) + parseFloat(rowGap))) || 0;
    const across = columns();
    return across * Math.min(Math.max(rows, Math.ceil(FEWEST / across)), Math.floor(MOST / across));
  }

  const columns = () => getComputedStyle(list).gridTemplateColumns.split(" ").length;

  /** Tiles stay where they are, whatever news comes: the person has looked at some of them. */
  function showTiles() {
    for (const gone of tiles.filter(({ key }) => !checklist.find(key)))
      gone.element.classList.add("gone");
    tiles = tiles.filter(({ key }) => checklist.find(key));
    const changed = tiles.filter(({ key, show }) => {
      const field = checklist.find(key);
      return show(field, { mishap: checklist.mishaps.get(key), isWanted: wanted(field) });
    });
    if (changed.length && !isLoading) sight.start();
    const rest = isLoading ? tiles.length : toConfirm().length;
    const others = rest < tiles.length ? "The other" : "All";
    action.textContent =
      rest > 1 ? `${others} ${count(rest)} are right` : rest ? "The last one is right" : "Go on";
    waiting.hidden = tiles.length > 0;
  }

  function show() {
    if (tiles.length) showTiles();
    if (!tiles.length && !isLoading) refill();
  }

  function confirmRest() {
    if (!sight.isOver() || !tiles.length) return;
    commit();
    // In a small window, the key first brings the rest of the wall into sight.
    if (tiles.at(-1).element.getBoundingClientRect().bottom > innerHeight) {
      scrollBy(0, 0.8 * innerHeight);
      return sight.start();
    }
    const labels = toConfirm().map((each) => each.confirmation());
    if (labels.length) checklist.label(labels);
    passOver();
  }

  /** Whatever is still wanted of this wall is left for checking one by one. */
  function passOver() {
    commit();
    for (const { key } of tiles) passedOver.add(key);
    refill();
  }

  function undo() {
    const typed = tiles.find(({ entry }) => entry.isTyped());
    if (typed) return typed.entry.discard();
    const fields = checklist.undo();
    for (const { key } of fields) passedOver.delete(key);
    const here = tiles.find(({ key }) => key === fields[0]?.key);
    if (here) here.entry.focus();
    else if (fields.length) refill(fields);
  }

  function regroup(chosen) {
    if (grouping === chosen) return;
    grouping = chosen;
    refill();
  }

  function onkeydown(event) {
    const { key, shiftKey, altKey, repeat, target } = event;
    const index = tiles.findIndex(({ entry }) => entry.input === target);
    if (index < 0) return;
    const { entry, close } = tiles[index];
    const [down, across] = ARROWS[key] ?? [];
    let run = null;
    if (key === "Escape") run = close;
    else if (key === "PageDown") run = passOver;
    else if (key === "Enter") run = () => onEnter(tiles[index], shiftKey);
    else if (isUndoKey(event) && !entry.isTyped()) run = undo;
    else if ((down || (across && entry.isAtRest())) && !shiftKey && !altKey)
      run = () => tiles[index + down * columns() + across]?.entry.input.focus();
    if (run) event.preventDefault();
    if (run && (!repeat || ARROWS[key])) run();
  }

  /** Enter ends what is being typed or closes a tile's menu, and only then means the whole wall. */
  function onEnter({ key, entry, close, isOpen }, withShift) {
    if (withShift) return onLookCloser(checklist.find(key));
    // A phone's keyboard hides most of the wall.
    if (!entry.commit() && !isOpen() && !hasTouchScreen()) return confirmRest();
    close();
    entry.rest();
    if (!isLoading) sight.start();
  }

  const commit = () => tiles.some(({ entry }) => entry.commit());

  /** It comes back as it was left, if `at` is the field that was looked at meanwhile. */
  function enter({ at } = {}) {
    const visited = tiles.find(({ key }) => key === at?.key);
    if (!visited) {
      passedOver.clear();
      return refill();
    }
    showTiles();
    visited.entry.focus();
    visited.element.scrollIntoView({ block: "nearest" });
    sight.start();
  }

  const hint = hasTouchScreen()
    ? "Tap any that is wrong."
    : "Click or type over any that is wrong. The arrows move, and Shift Enter looks closer.";
  const actions = h(
    ".row.wall-actions",
    primary,
    keyed("Leave for later", "PgDn", passOver, aside),
    keyed("Undo", "Ctrl Z", undo, aside),
  );
  const element = h(
    ".wall",
    h(".spread", h("p.note", hint), groups.element),
    warning,
    list,
    waiting,
    actions,
  );
  return { element, enter, show, leave: filling.cancel, commit };
}

/** Groups come in the order of their values, or of their first fields. */
function inOrder(fields, grouping) {
  const groups = [...Map.groupBy(fields, GROUPS[grouping])];
  if (grouping === "value") groups.sort(([a], [b]) => byText(a, b));
  return groups.flatMap(([, members]) => members);
}

/** The width of a field's ink over its height. The ink has a margin of a quarter of the height. */
function shapeOf({ cell: { corners } }) {
  if (!corners) return 2;
  const side = (to) => Math.hypot(corners[to][0] - corners[0][0], corners[to][1] - corners[0][1]);
  return (side(1) / side(3) + 0.5) / 1.5;
}
