// Reviewing from the keyboard: the answer waits in a field, selected, and Enter saves the field.

import { getBlob, referenceTo } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { button, checkbox, field, form, select } from "../ui/controls.js";
import { fill, h, saveAs } from "../ui/dom.js";
import { asLabel, confidence, count, oneLine, REASONS } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { linkedOption } from "../ui/pages.js";
import { badge, offerBatches, originalInk, sourceOf, thumbnail } from "./entries.js";
import { ReviewQueue } from "./queue.js";

const NEIGHBOURS = { before: 2, after: 9 };
const ALPHABET = "[0-9.,:+% \\/\\-]*";

export function reviewPage() {
  let queue = null;
  let shown = null;

  const actions = [
    { label: "Nothing there", hint: "X", key: "x", run: () => queue.label("") },
    { label: "Skip", hint: "↓", key: "arrowdown", run: () => queue.moveTo(queue.position + 1) },
    { label: "Back", hint: "↑", key: "arrowup", run: () => queue.moveTo(queue.position - 1) },
    { label: "Undo", hint: "U", key: "u", run: () => queue.undo() },
  ];

  const batch = select([["", "All"]], { onchange: start });
  const doubts = checkbox("Only doubts", { onchange: start });
  const sheets = button("Download the batch", downloadBatch, { hidden: true });
  const [tally, facts] = [h("p.tally", { "aria-live": "polite" }), h("dl.facts")];
  const [original, neighbours] = [
    h(".original"),
    h("ol.neighbours", { "aria-label": "The queue" }),
  ];
  const answer = h("input", { inputmode: "decimal", autocomplete: "off" });
  const save = h("button.primary", "Save", h("kbd", { "aria-hidden": true }, "Enter"));
  const judgement = form(
    ".stack.judgement",
    () => queue.label(queue.current?.printed ? answer.value.trim() : asLabel(answer.value)),
    facts,
    field("What is written? Type over it if it is wrong.", answer),
    h(".row", save, actions.map(actionButton)),
  );

  const ink = newestOnly({ ask: originalInk, show: (view) => fill(original, view), fail: report });

  addEventListener("keydown", (event) => {
    const elsewhere = !judgement.isConnected || event.target.closest?.("select, dialog");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    if (queue?.current?.printed && event.key?.length === 1) return; // print may hold any letter
    const action = actions.find(({ key }) => key === event.key?.toLowerCase());
    // A key that is held down would label entries that nobody has looked at.
    const held = event.repeat && ["Enter", "x"].includes(event.key);
    if (action || held) event.preventDefault();
    if (!held) action?.run();
  });

  function start() {
    const search = { batch: batch.value, doubts: doubts.control.checked };
    sheets.hidden = !batch.value;
    shown = null;
    queue = new ReviewQueue(search, show);
    return queue.moveTo(0);
  }

  function show() {
    const { entries, position, current, complete } = queue;
    const done = entries.filter((entry) => entry.label !== null).length;
    const left = `${count(entries.length - done)}${complete ? "" : " or more"}`;
    tally.textContent = `${count(done)} reviewed, ${left} to go`;
    const first = Math.max(position - NEIGHBOURS.before, 0);
    const near = entries.slice(first, first + NEIGHBOURS.before + 1 + NEIGHBOURS.after);
    fill(
      neighbours,
      near.map((entry, i) => neighbour(entry, first + i)),
    );
    answer.readOnly = save.disabled = !current;
    if (current && current === shown) return;

    shown = current;
    fill(facts, current && factsOf(current));
    answer.pattern = current?.printed ? ".*" : ALPHABET;
    answer.value = current ? oneLine(current.label ?? current.text) : "";
    fill(original, !current && complete && h("p.empty", "That is the end of the queue."));
    if (!current) return ink.cancel();
    ink.now(current);
    answer.focus({ preventScroll: true });
    answer.select();
  }

  function neighbour(entry, position) {
    const text = h("span", oneLine(entry.label ?? entry.text) || "–");
    const state = { tabindex: -1, "aria-current": position === queue.position };
    const choice = button([thumbnail(entry), text], () => queue.moveTo(position), state);
    return h(entry.label === null ? "li" : "li.done", choice);
  }

  async function downloadBatch() {
    await queue.settled;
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
    async enter() {
      await offerBatches(
        batch,
        ({ name, total, reviewed }) => `${name} (${total - reviewed} left)`,
      );
      const linked = linkedOption("batch");
      const offered = [...batch.options].some(({ value }) => value === linked);
      if (linked && !offered) batch.append(h("option", { value: linked }, linked));
      if (linked) batch.value = linked;
      await start();
    },
  };
}

const actionButton = ({ label, hint, run }) =>
  button([label, h("kbd", { "aria-hidden": true }, hint)], run);

function factsOf(entry) {
  const others = entry.lines?.flatMap((line) => line.alternatives.map(({ text }) => text));
  const facts = {
    Verdict: badge(entry),
    Why: REASONS[entry.reason] ?? entry.reason?.replaceAll("_", " "),
    Confidence: confidence(entry.confidence),
    "Or else": others?.slice(0, 4).join("  or  "),
    Source: h("bdi", sourceOf(entry)),
    Batch: entry.batch && h("bdi", entry.batch),
    Model: referenceTo(entry.model),
  };
  return Object.entries(facts).map(([name, value]) => value && [h("dt", name), h("dd", value)]);
}
