// One field, enlarged. Its text waits in an input, selected, and Enter saves the input.

import { button, field as labelled, form, keyed } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { hasTouchScreen } from "../ui/files.js";
import { asLabel, NUMBER_PATTERN, oneLine, plural, reasonFor } from "../ui/format.js";
import { keepFocus, numberEntry } from "../ui/number-entry.js";
import { closeup } from "./closeup.js";
import { failingSum } from "./failing-sum.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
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

/** `on` has save(text, options), skip(step), move(down, across), pick(field), undo and emptyColumn. */
export function inspector(on) {
  let [field, seen, shownText, pictured] = [null, 0, "", null];
  const { input, signs } = numberEntry({
    onkeydown,
    oninput: showAction,
    title: "Digits and . , - / : + %",
  });
  const [title, why, view] = [h("h2"), h("p.why", { "aria-live": "polite" }), h(".closeup-slot")];
  const [others, sums, action] = [h(".row.others"), h(".sums"), h("span")];
  const aside = { onmousedown: keepFocus };
  const shortcuts = [
    keyed("Nothing there", "X", () => save(""), aside),
    keyed("Next doubt", "N", () => on.skip(1), aside),
    keyed("Undo", "U", on.undo, aside),
  ];
  const column = button("Leave this column empty", on.emptyColumn, { class: "quiet" });

  const isUntouched = () => input.value === shownText;
  const isSelected = () => input.selectionStart === 0 && input.selectionEnd === input.value.length;
  /** Where words may be written, letters are no shortcuts. */
  const takesWords = () =>
    field.cell.printed ||
    /\p{L}/u.test(field.text) ||
    (field.place && field.cell.verdict === "not_a_digit");

  /** To confirm a value while its fault is on show, with nothing else to blame, is to insist. */
  function insists() {
    if (!field.doubt || !isUntouched()) return false;
    const isSettled = (other) => other === field || !(other.doubt || other.isSaving);
    const sums = field.failingSums;
    if (field.doubt !== "sum_fails") return field.reviewed;
    return sums.length > 0 && sums.every(({ parts, total }) => [...parts, total].every(isSettled));
  }

  function save(text, insist = false) {
    if (field.cell.id) on.save(text, { insist, seen });
    else on.skip(1);
  }

  function submit() {
    if (isUntouched()) save(field.text, insists());
    else save(takesWords() ? input.value.trim() : asLabel(input.value));
  }

  function onkeydown(event) {
    const { key, shiftKey, ctrlKey, metaKey, altKey, repeat } = event;
    const atRest = isUntouched() && isSelected();
    const letters = { x: () => save(""), u: on.undo, n: () => on.skip(shiftKey ? -1 : 1) };
    let run = { PageDown: () => on.skip(1), PageUp: () => on.skip(-1), Escape: () => reset(true) }[
      key
    ];
    if (ctrlKey || metaKey || altKey) run = atRest && !altKey && key === "z" && on.undo;
    else if (ARROWS[key] && atRest && !shiftKey) run = () => on.move(...ARROWS[key]);
    else if (atRest && !takesWords()) run ??= letters[key.toLowerCase()];
    // A key that is held down would change fields that nobody has looked at.
    const held = repeat && (key === "Enter" || (run && key.length === 1));
    if (run || held) event.preventDefault();
    if (run && !held) run();
  }

  function reset(focus) {
    input.value = shownText = oneLine(field.text);
    seen = field.cell.revision;
    if (focus && !hasTouchScreen()) input.focus({ preventScroll: true });
    if (document.activeElement === input) input.select();
    showAction();
  }

  function showAction() {
    action.textContent = insists() ? "The paper says so" : isUntouched() ? "That is right" : "Save";
  }

  /** Unless the person has `moved`, whatever they are typing stays. */
  function show(next, { moved, mishap }) {
    const isNews =
      isUntouched() && (oneLine(next.text) !== shownText || next.cell.revision !== seen);
    field = next;
    input.pattern = takesWords() ? ".*" : NUMBER_PATTERN;
    input.inputMode = field.cell.printed ? "text" : "decimal";
    input.readOnly = !field.cell.id;
    column.hidden = !field.place;
    const keys = takesWords() ? ["Del, Enter", "PgDn", "Ctrl Z"] : ["X", "N", "U"];
    shortcuts.forEach((each, i) => (each.lastChild.textContent = keys[i]));
    if (moved || isNews) reset(moved);
    showAction();
    fill(title, h("bdi", field.name), " ", h("small", h("bdi", field.sheet.reference)));
    why.dataset.verdict = mishap ? "refused" : field.state;
    why.textContent = mishap ?? explanation(field);
    const other = (text) => button(oneLine(text), () => save(text), aside);
    fill(
      others,
      field.cell.alternatives.length > 0 && [
        h("span.note", "Or else"),
        field.cell.alternatives.map(other),
      ],
    );
    if (pictured?.key !== field.key) showPicture(null);
    else showSums(pictured.picture);
  }

  function showPicture(picture) {
    pictured = picture && { key: field.key, picture };
    const look = { width: 720, height: 360, room: [1.5, 3], label: "The field, enlarged" };
    fill(view, picture && field.cell.corners && closeup(picture, field.cell.corners, look));
    showSums(picture);
  }

  const showSums = (picture) =>
    fill(
      sums,
      field.failingSums.map((sum) => failingSum(sum, field, picture, on.pick)),
    );

  const element = form(
    ".inspector",
    submit,
    h("header", title, why),
    view,
    h(
      ".stack.entry",
      labelled("What is written? Type over it if it is wrong.", input),
      signs,
      others,
      h(
        ".row",
        h("button.primary", aside, action, h("kbd", { "aria-hidden": true }, "Enter")),
        shortcuts,
        column,
      ),
    ),
    sums,
  );
  input.addEventListener("focus", () => input.select());
  return { element, show, showPicture, needsPicture: () => !pictured };
}

function explanation({ doubt, reviewed, state, failingSums }) {
  if (!doubt) return STATES[state];
  if (doubt === "sum_fails" && !failingSums.length) return "It was in a sum that did not add up.";
  const fault = reviewed && LABEL_FAULTS[doubt];
  return fault ? `${fault} Mend it, or confirm that the paper says so.` : reasonFor(doubt);
}

export const columnWarning = (fields) =>
  `Empty ${plural(fields.length, "cell")} in this column, on every sheet? Printed headings are kept. ` +
  "This is for a column of names, ticks or signatures.";
