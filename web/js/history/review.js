// Reviewing from the keyboard: the answer waits in a field, selected, and Enter saves the field.

import { get, getBlob, referenceTo } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { settled } from "../api/writes.js";
import { button, checkbox, field, form, keyed, select } from "../ui/controls.js";
import { fill, h, saveAs } from "../ui/dom.js";
import { asLabel, confidence, count, NUMBER_PATTERN, oneLine, reasonFor } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { keepFocus, numberEntry } from "../ui/number-entry.js";
import { linkedOption, linkOptions } from "../ui/pages.js";
import { badge, offerBatches, originalInk, sourceOf, thumbnail } from "./entries.js";
import { ReviewQueue } from "./queue.js";

const NEIGHBOURS = { before: 2, after: 9 };

export function reviewPage() {
  let queue = null;
  let shown = null;
  let isKnown = true; // the batch is in the log
  let isBrowsing = false; // through the list of batches, by its keys, so it has to keep the focus

  const actions = [
    { label: "Nothing there", hint: "X", key: "x", run: () => queue.label("") },
    { label: "Skip", hint: "↓", key: "arrowdown", run: () => queue.moveTo(queue.position + 1) },
    { label: "Back", hint: "↑", key: "arrowup", run: () => queue.moveTo(queue.position - 1) },
    { label: "Undo", hint: "U", key: "u", run: () => queue.undo() },
  ];

  const batch = select([["", "All"]], {
    onchange: start,
    onkeydown: ({ key }) => (key === "Enter" ? takeFocus() : (isBrowsing = true)),
    onpointerdown: () => (isBrowsing = false),
    onblur: () => (isBrowsing = false),
  });
  const doubts = checkbox("Only doubts", { onchange: start });
  const sheets = button("Download the batch", downloadBatch, { hidden: true });
  const [tally, facts] = [h("p.tally", { "aria-live": "polite" }), h("dl.facts")];
  const [original, neighbours] = [
    h(".original"),
    h("ol.neighbours", { "aria-label": "The queue" }),
  ];
  const { input: answer, signs } = numberEntry();
  const save = h(
    "button.primary",
    { onmousedown: keepFocus },
    "Save",
    h("kbd", { "aria-hidden": true }, "Enter"),
  );
  const judgement = form(
    ".stack.judgement",
    () => queue.label(queue.current?.printed ? answer.value.trim() : asLabel(answer.value)),
    facts,
    field("What is written? Type over it if it is wrong.", answer),
    signs,
    h(".row", save, actions.map(actionButton)),
  );

  const ink = newestOnly({ ask: originalInk, show: (view) => fill(original, view), fail: report });

  addEventListener("keydown", (event) => {
    const elsewhere = !judgement.isConnected || !queue || event.target.closest?.("select, dialog");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    if (queue.current?.printed && event.key?.length === 1) return; // print may hold any letter
    const action = actions.find(({ key }) => key === event.key?.toLowerCase());
    // A key that is held down would label entries that nobody has looked at.
    const held = event.repeat && (event.key === "Enter" || action?.key.length === 1);
    if (action || held) event.preventDefault();
    if (!held) action?.run();
  });

  function start() {
    const search = { batch: batch.value, doubts: doubts.control.checked };
    linkOptions(search);
    isKnown = !batch.selectedOptions[0]?.dataset.unknown;
    sheets.hidden = !batch.value || !isKnown;
    shown = null;
    const started = (queue = new ReviewQueue(search, () => started === queue && show()));
    return queue.moveTo(0);
  }

  function show() {
    const { entries, position, current, complete } = queue;
    const { reviewed, saving, left } = queue.counts;
    const unsaved = saving ? `${count(saving)} being saved, ` : "";
    tally.textContent = `${count(reviewed)} reviewed, ${unsaved}${count(left)}${complete ? "" : " or more"} to go`;
    const first = Math.max(position - NEIGHBOURS.before, 0);
    const near = entries.slice(first, first + NEIGHBOURS.before + 1 + NEIGHBOURS.after);
    fill(
      neighbours,
      near.map((entry, i) => neighbour(entry, first + i)),
    );
    answer.readOnly = save.disabled = !current;
    fill(facts, current && factsOf(current));
    if (current && current === shown) return original.firstChild || showInk();

    shown = current;
    answer.pattern = current?.printed ? ".*" : NUMBER_PATTERN;
    answer.value = current ? oneLine(current.label ?? current.text) : "";
    const end = isKnown ? "That is the end of the queue." : "There is no batch of this name.";
    fill(original, !current && complete && h("p.empty", end));
    if (!current) return ink.cancel();
    showInk();
    if (!isBrowsing) takeFocus();
  }

  const showInk = () => shown.isGone || ink.now(shown);

  function takeFocus() {
    answer.focus({ preventScroll: true });
    answer.select();
  }

  function neighbour(entry, position) {
    const text = h("span", oneLine(entry.label ?? entry.text) || "–");
    const state = { tabindex: -1, "aria-current": position === queue.position };
    const choice = button([thumbnail(entry), text], () => queue.moveTo(position), state);
    return h(entry.mishap ? "li.mishap" : entry.label === null ? "li" : "li.done", choice);
  }

  async function downloadBatch() {
    await settled("labels");
    saveAs(`${batch.value}.csv`, await getBlob("sheets", { batch: batch.value }));
  }

  return {
    label: "Review",
    element: h(
      ".stack.review",
      h(".row", field("Batch", batch), doubts, sheets, tally),
      h(".lectern", h(".sheet", original), judgement),
      neighbours,
    ),
    leave: () => void (queue?.counts.saving || (queue = null)),
    async enter() {
      await offerBatches(
        batch,
        ({ name, total, reviewed }) => `${name} (${total - reviewed} left)`,
      );
      const linked = linkedOption("batch");
      const offered = [...batch.options].some(({ value }) => value === linked);
      if (linked && !offered) {
        const { items } = await get("batches", { search: linked, limit: 1000 });
        const isUnknown = !items.some(({ name }) => name === linked);
        batch.append(h("option", { value: linked, "data-unknown": isUnknown && "yes" }, linked));
      }
      if (!judgement.isConnected) return;
      if (linked) batch.value = linked;
      doubts.control.checked ||= Boolean(linkedOption("doubts"));
      // The page is also entered when the service comes back, perhaps in the middle of a number.
      if (!queue || batch.value !== queue.search.batch) await start();
      else await queue.moveTo(queue.position);
    },
  };
}

const actionButton = ({ label, hint, run }) => keyed(label, hint, run, { onmousedown: keepFocus });

function factsOf(entry) {
  const others = entry.lines?.flatMap((line) => line.alternatives.map(({ text }) => text));
  const facts = {
    "Not saved": entry.mishap && h("span.complaint", entry.mishap),
    Verdict: badge(entry),
    Why: entry.verdict !== "blank" && entry.reason && reasonFor(entry.reason),
    Confidence: confidence(entry.confidence),
    "Or else": others?.slice(0, 4).join("  or  "),
    Source: h("bdi", sourceOf(entry)),
    Batch: entry.batch && h("bdi", entry.batch),
    Model: referenceTo(entry.model),
  };
  return Object.entries(facts).map(([name, value]) => value && [h("dt", name), h("dd", value)]);
}
