// What sits beneath the pad: examples to click, and what is known about a number.

import { EXAMPLES } from "../ink/examples.js";
import { sketch } from "../ink/sketch.js";
import { button, field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** `onPick` gets {strokes} or {file}. */
export function exampleButtons(mode, onPick) {
  async function pick({ name, strokes, photo }) {
    if (strokes) return onPick({ strokes });
    const blob = await (await fetch(photo)).blob();
    onPick({ file: new File([blob], name, { type: blob.type }) });
  }
  return EXAMPLES[mode].map((example) => {
    const { name, strokes, photo } = example;
    const picture = strokes ? sketch(strokes, name) : h("img", { src: photo, alt: name });
    return button(picture, () => pick(example), { title: name });
  });
}

export function constraintFields(onChange) {
  const format = select([
    ["", "Any"],
    ["digits", "Digits only"],
    ["integer", "Integer"],
    ["decimal", "Decimal"],
    ["fraction", "Fraction"],
    ["date", "Date"],
    ["time", "Time"],
  ]);
  const length = h("input", {
    placeholder: "5, or 4-6",
    pattern: "[1-9]\\d?(-[1-9]\\d?)?",
    title: "A count from 1 to 99, or a range such as 4-6",
    size: 9,
  });
  const onchange = () => length.reportValidity() && onChange();
  return {
    element: h(".row.constraints", { onchange }, field("Format", format), field("Digits", length)),
    read: () => ({ format: format.value, length: length.validity.valid ? length.value : "" }),
  };
}
