// The input in which a field's text waits, selected, to be confirmed or typed over.
// Every character is text here. What is typed is saved when the person moves on, however they do.

import { hasTouchScreen } from "../ui/files.js";
import { asLabel, oneLine } from "../ui/format.js";
import { numberEntry } from "../ui/number-entry.js";

/** Each arrow's steps down and across. */
export const ARROWS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const TICK = "✓";
const GLANCE_MS = 300;
const WORDY = ["text", "barcode", "bubbles"];

/** `onSave` gets a label, as `Checklist.label` takes them. The attributes are the input's. */
export function labelEntry(onSave, attributes) {
  let [field, seen, shownText] = [null, 0, ""];
  const { input, signs } = numberEntry(attributes, { letters: true });

  const isTyped = () => input.value !== shownText;
  const isSelected = () => input.selectionStart === 0 && input.selectionEnd === input.value.length;

  /** The label that says `text`, which from now on is the input's own. */
  function labelled(text, insist) {
    input.value = shownText = oneLine(text);
    return { field, text, seen, insist };
  }

  /** Saves what has been typed, and says whether there was any. */
  function commit() {
    if (!isTyped()) return false;
    onSave(labelled(labelFor(input.value, field.cell)));
    return true;
  }

  function reset() {
    input.value = shownText = oneLine(field.text);
    seen = field.cell.revision;
    if (document.activeElement === input) input.select();
  }

  /** Takes back what has been typed. */
  function discard() {
    reset();
    announce();
  }

  /** News of the same field leaves alone whatever is being typed. Says whether the text changed. */
  function show(next) {
    const isOther = next.key !== field?.key;
    if (isOther) commit();
    field = next;
    const isNews = isOther || (!isTyped() && oneLine(field.text) !== shownText);
    if (isNews) reset();
    else if (!isTyped()) seen = field.cell.revision;
    if (isOther) input.inputMode = keyboardFor(field);
    input.readOnly = !field.cell.id;
    return isNews;
  }

  function focus() {
    if (!hasTouchScreen()) input.focus({ preventScroll: true });
    if (document.activeElement === input) input.select();
  }

  /** Typing is over. On a touch screen, the keyboard goes away. */
  const rest = () => (hasTouchScreen() ? input.blur() : input.select());

  function toggleTick(event) {
    if (field.cell.format !== "tick") return;
    event.preventDefault();
    input.value = input.value ? "" : TICK;
    input.select();
    announce();
  }

  const announce = () => input.dispatchEvent(new Event("input", { bubbles: true }));

  input.addEventListener("focus", () => input.select());
  // Not when the window loses the focus: the person may come back to finish the number.
  input.addEventListener("blur", () => document.hasFocus() && commit());
  input.addEventListener("click", toggleTick);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") discard();
    if (event.key === " ") toggleTick(event);
  });

  return {
    ...{ input, signs, show, focus, rest, commit, discard, labelled, isTyped },
    /** Whether the arrows and Ctrl+Z are free to act on fields, and not on the text. */
    isAtRest: () => !isTyped() && isSelected(),
  };
}

function labelFor(typed, { format, choices }) {
  const text = typed.trim();
  if (format === "tick" && /^[01xv]$/i.test(text)) return text === "0" ? "" : TICK;
  if (choices?.includes(text)) return text;
  const choice = choices?.find((each) => each.toLowerCase() === text.toLowerCase());
  return choice ?? (WORDY.includes(format) ? text : asLabel(text));
}

function keyboardFor({ text, cell: { format, printed } }) {
  if (format === "tick") return "none";
  return WORDY.includes(format) || printed || /\p{L}/u.test(text) ? "text" : "decimal";
}

/** The texts that one press can give a field. */
export function otherTexts({ text, cell: { format, choices, alternatives } }) {
  const offered = { tick: [TICK], bubbles: choices }[format] ?? alternatives;
  return offered.filter((other) => other !== text);
}

/**
 * Keeps a button from confirming what nobody has had time to see, as the second press of a double
 * tap would. `wait` shuts it, and `start` opens it after a moment. It looks open while `isExempt()`.
 */
export function glance(button, isExempt = () => false) {
  let [timer, isOver] = [null, false];
  const show = () => button.setAttribute("aria-disabled", !isOver && !isExempt());

  function set(over) {
    clearTimeout(timer);
    isOver = over;
    show();
  }

  function start() {
    set(false);
    timer = setTimeout(set, GLANCE_MS, true);
  }

  show();
  return { wait: () => set(false), start, show, isOver: () => isOver };
}

export const isUndoKey = ({ key, ctrlKey, metaKey, altKey, shiftKey }) =>
  (ctrlKey || metaKey) && !altKey && !shiftKey && key === "z";
