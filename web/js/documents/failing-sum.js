import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { oneLine } from "../ui/format.js";
import { keepFocus } from "../ui/number-entry.js";
import { closeup } from "./closeup.js";

const LOOK = { width: 180, height: 80, room: [1.05, 1.15] };

/** A sum's fields side by side, each with its ink. `picture` is of the page that `current` is on. */
export function failingSum({ parts, total }, current, picture, onPick) {
  function term(field) {
    const { corners, page } = field.cell;
    const ink =
      picture &&
      corners &&
      page === current.cell.page &&
      closeup(picture, corners, { ...LOOK, label: "Ink" });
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
  const written = parts.filter((field) => field.text || field.doubt || field === current);
  const sum = Number(parts.reduce((sum, { cell }) => sum + (cell.value ?? 0), 0).toFixed(6));
  const isSaving = [...parts, total].some((field) => field.isSaving);
  return h(
    "div",
    h(
      "p.note",
      isSaving
        ? "Adding up again…"
        : `These come to ${sum}, but ${total.name} is ${total.text || "empty"}.`,
    ),
    h(
      ".terms-row",
      written.map((field, i) => [i > 0 && h("span", "+"), term(field)]),
      h("span", "≠"),
      term(total),
    ),
  );
}
