// One field, enlarged. Its text waits in an input, selected, and Enter saves the input.

import { button, field as labelled, form, keyed } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { oneLine, reasonFor } from "../ui/format.js";
import { keepFocus } from "../ui/number-entry.js";
import { closeup } from "./closeup.js";
import { failingSum } from "./failing-sum.js";
import { ARROWS, glance, isUndoKey, labelEntry, otherTexts } from "./label-entry.js";

const LOOK = { width: 720, height: 360, room: [1.5, 3], label: "The field, enlarged" };
const STATES = {
  accepted: "Accepted, with no doubt. You can still change it.",
  blank: "Nothing is written here.",
  printed: "This is print.",
  checked: "Checked by a person.",
};
const LABEL_FAULTS = {
  out_of_range: "That is outside this field's range.",
  poor_fit: "That does not fit what this field should hold.",
  sum_fails: "The sum still does not add up.",
};

/** `on` has save(label), skip(step), move(down, across), pick(field), undo and emptyColumn. */
export function inspector(on) {
  let [field, pictured] = [null, null];
  const entry = labelEntry(on.save, { onkeydown, oninput: showAction });
  const [title, why] = [h("h2"), h("p.why", { "aria-live": "polite" })];
  const [view, others, sums] = [h(".closeup-slot"), h(".row.others"), h(".sums")];
  const [prompt, action] = [h("span"), h("span")];
  const aside = { onmousedown: keepFocus };
  const primary = h("button.primary", aside, action, h("kbd", { "aria-hidden": true }, "Enter"));
  const sight = glance(primary, entry.isTyped);
  const column = button("Leave this column empty from here", on.emptyColumn, { class: "quiet" });

  /** To confirm a value while its fault is on show, with nothing else to blame, is to insist. */
  function insistence() {
    if (!field.doubt || entry.isTyped()) return false;
    if (field.doubt !== "sum_fails") return field.reviewed && "constraints";
    // A subtotal and its total may each be in doubt for the other's sake, though both were checked.
    const isSure = ({ doubt, reviewed }) => !doubt || (reviewed && doubt === "sum_fails");
    const isSettled = (other) => other === field || (isSure(other) && !other.isSaving);
    const sums = field.failingSums;
    return sums.length > 0 && sums.every(({ parts, total }) => [...parts, total].every(isSettled));
  }

  function choose(text, insist = false) {
    if (!sight.isOver()) return;
    if (field.cell.id) on.save(entry.labelled(text, insist));
    on.skip(1);
  }

  const submit = () => (entry.commit() ? on.skip(1) : choose(field.text, insistence()));

  function undo() {
    if (entry.isTyped()) entry.discard();
    else on.undo();
  }

  function onkeydown(event) {
    const { key, shiftKey, altKey, repeat } = event;
    let run = { PageDown: () => on.skip(1), PageUp: () => on.skip(-1) }[key];
    if (!entry.isTyped() && isUndoKey(event)) run = undo;
    if (entry.isAtRest() && ARROWS[key] && !shiftKey && !altKey)
      run = () => on.move(...ARROWS[key]);
    if (run || (repeat && key === "Enter")) event.preventDefault();
    if (run) run();
  }

  function showAction() {
    const unchanged = insistence() ? "The paper says so" : "That is right";
    action.textContent = entry.isTyped() ? "Save" : unchanged;
    sight.show();
  }

  /** Unless the person has `moved`, whatever they are typing stays. */
  function show(next, { moved, mishap }) {
    field = next;
    const isNews = entry.show(field);
    if (moved) entry.focus();
    column.hidden = !field.place;
    prompt.textContent =
      field.cell.format === "tick"
        ? "Is it ticked? Space or a tap changes it."
        : "What is written? Type over it if it is wrong.";
    fill(title, h("bdi", field.name), " ", h("small", h("bdi", field.sheet.reference)));
    why.dataset.verdict = mishap ? "refused" : field.state;
    why.textContent = mishap ?? explanation(field);
    const other = (text) => button(oneLine(text), () => choose(text), aside);
    const texts = otherTexts(field);
    fill(others, texts.length > 0 && [h("span.note", "Or else"), texts.map(other)]);
    if (pictured?.key !== field.inkKey) {
      pictured = null;
      fill(view);
      sight.wait();
    } else if (isNews || moved) sight.start();
    showSums();
    showAction();
  }

  /** `ink` stands in where the page has no picture. */
  function showPicture(picture, ink) {
    pictured = { key: field.inkKey, picture };
    const { corners } = field.cell;
    const instead = picture ? "Find it on the page." : "No picture of it is kept.";
    fill(
      view,
      picture && corners ? closeup(picture, corners, LOOK) : (ink ?? h("p.note", instead)),
    );
    showSums();
    sight.start();
  }

  function showPictureMissing() {
    fill(view, h("p.note", "Its picture could not be loaded."));
  }

  const showSums = () =>
    fill(
      sums,
      field.failingSums.map((sum) => failingSum(sum, field, pictured?.picture, on.pick)),
    );

  const element = form(
    ".inspector",
    submit,
    h("header", title, why),
    view,
    h(
      ".stack.entry",
      labelled(prompt, entry.input),
      entry.signs,
      others,
      h(
        ".row",
        primary,
        keyed("Nothing there", "Del ↵", () => choose(""), aside),
        keyed("Next doubt", "PgDn", () => on.skip(1), aside),
        keyed("Undo", "Ctrl Z", undo, aside),
        column,
      ),
    ),
    sums,
  );
  return {
    ...{ element, show, showPicture, showPictureMissing },
    needsPicture: () => !pictured,
    commit: entry.commit,
  };
}

export function explanation({ doubt, reviewed, state, failingSums }) {
  if (!doubt) return STATES[state];
  if (doubt === "sum_fails" && !failingSums.length) return "It was in a sum that did not add up.";
  const fault = reviewed && LABEL_FAULTS[doubt];
  return fault ? `${fault} Mend it, or confirm that the paper says so.` : reasonFor(doubt);
}
