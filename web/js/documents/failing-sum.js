import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { oneLine } from "../ui/format.js";
import { keepFocus } from "../ui/number-entry.js";
import { closeup } from "./closeup.js";

const LOOK = { width: 180, height: 64, label: "Ink" };
const inks = new WeakMap(); // by total and then by field, as a canvas can stand in one sum only

/** A sum's fields side by side, each with its ink: the blank ones too, since one may not be. */
export function failingSum({ parts, total, mean, computed }, current, picture, onPick) {
  function term(field) {
    const ink = picture && field.cell.page === current.cell.page && inkOf(field, total, picture);
    const attributes = {
      "data-verdict": field.state,
      "aria-current": field === current,
      onmousedown: keepFocus,
    };
    return button(
      [ink, h("small", h("bdi", field.name)), h("b", oneLine(field.text) || "–")],
      () => onPick(field),
      attributes,
    );
  }
  const found = `${mean ? "Their mean is" : "These come to"} ${Number(computed.toFixed(4))}`;
  const isSaving = [...parts, total].some((field) => field.isSaving);
  return h(
    "div",
    h(
      "p.note",
      isSaving ? "Adding up again…" : `${found}, but ${total.name} is ${total.text || "empty"}.`,
    ),
    h(
      ".terms-row",
      parts.map((field, i) => [i > 0 && !mean && h("span", "+"), term(field)]),
      h("span", "≠"),
      term(total),
    ),
  );
}

function inkOf(field, total, picture) {
  const drawn = inks.get(total) ?? inks.set(total, new Map()).get(total);
  const { corners } = field.cell;
  if (corners && !drawn.has(field)) drawn.set(field, closeup(picture, corners, LOOK));
  return drawn.get(field);
}
