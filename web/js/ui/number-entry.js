import { button } from "./controls.js";
import { h } from "./dom.js";

const SIGNS = { "-": "Minus", ".": "Point", ",": "Comma", "/": "Slash", ":": "Colon" };

/** A field for a number as it was written. Touch screens also get the signs that a keypad lacks. */
export function numberEntry(attributes) {
  const input = h("input", { inputmode: "decimal", autocomplete: "off", ...attributes });

  function insert(sign) {
    if (input.readOnly) return;
    input.focus(); // first, since a field may select its text when it gains the focus
    input.setRangeText(sign, input.selectionStart, input.selectionEnd, "end");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const key = ([sign, name]) =>
    button(sign, () => insert(sign), { "aria-label": name, onmousedown: keepFocus });
  return { input, signs: h(".signs", Object.entries(SIGNS).map(key)) };
}

/** For a button beside a field: a phone's keyboard would close if the button took the focus. */
export const keepFocus = (event) => event.preventDefault();
