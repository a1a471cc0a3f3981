import { button } from "./controls.js";
import { h } from "./dom.js";

const SIGNS = { "-": "Minus", ".": "Point", ",": "Comma", "/": "Slash", ":": "Colon" };

/**
 * A field for a number as it was written. Touch screens also get the signs that a keypad lacks,
 * and with `letters` a key that swaps the keypad for the whole keyboard.
 */
export function numberEntry(attributes, { letters = false } = {}) {
  const input = h("input", { inputmode: "decimal", autocomplete: "off", ...attributes });

  function insert(sign) {
    if (input.readOnly) return;
    input.focus(); // first, since a field may select its text when it gains the focus
    input.setRangeText(sign, input.selectionStart, input.selectionEnd, "end");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function swapKeyboard() {
    input.inputMode = input.inputMode === "text" ? "decimal" : "text";
    input.focus();
  }

  const swap = letters && button("abc", swapKeyboard, { onmousedown: keepFocus });
  const key = ([sign, name]) =>
    button(sign, () => insert(sign), { "aria-label": name, onmousedown: keepFocus });
  return { input, signs: h(".signs", Object.entries(SIGNS).map(key), swap) };
}

/** For a button beside a field: a phone's keyboard would close if the button took the focus. */
export const keepFocus = (event) => event.preventDefault();
