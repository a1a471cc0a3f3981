import { session } from "../session.js";
import { field, form, select, setOptions } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { asLabel, VERDICTS } from "../ui/format.js";
import { offerBatches } from "./entries.js";

const ALL = ["", "All"];
const REVIEW_STATES = {
  "Not reviewed": { reviewed: false },
  Confirmed: { wrong: false },
  Corrected: { wrong: true },
};

export function logFilters(onChange) {
  const [model, batch] = [select([ALL]), select([ALL])];
  const verdict = select([ALL, ...Object.entries(VERDICTS)]);
  const review = select([ALL, ...Object.keys(REVIEW_STATES).map((state) => [state, state])]);
  const [text, reference] = [h("input", { type: "search" }), h("input", { type: "search" })];
  const [from, to] = [h("input", { type: "date" }), h("input", { type: "date" })];
  const element = form(
    ".filters",
    onChange,
    field("Verdict", verdict),
    field("Review", review),
    field("Model", model),
    field("Batch", batch),
    field("Read as", text),
    field("File or reference", reference),
    field("From", from),
    field("To", to),
  );
  element.addEventListener("change", onChange);

  return {
    element,
    refresh() {
      setOptions(model, [ALL, ...session.models.map(({ name }) => [name, name])]);
      return offerBatches(batch, ({ name }) => name);
    },
    query: () => ({
      verdict: verdict.value,
      model: model.value,
      batch: batch.value,
      text: asLabel(text.value),
      search: reference.value.trim(),
      since: midnight(from.value, 0),
      until: midnight(to.value, 1),
      ...REVIEW_STATES[review.value],
    }),
  };
}

/** The start of a day in this device's time zone, some days on. */
function midnight(day, daysOn) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysOn);
  return time.toJSON(); // null for an empty field
}
