// Changing the label of any entry, reviewed or not.

import { checked, Overtaken, saveLabel } from "../api/labels.js";
import { inkOf } from "../documents/ink.js";
import { button, field, form, openDialog } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { asLabel, oneLine } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { numberEntry } from "../ui/number-entry.js";

export async function relabel(entry, onSaved) {
  let unfit; // the label that was last refused
  const [original, refusal] = [h(".original"), complaint()];
  const { input, signs } = numberEntry(
    { value: oneLine(entry.label ?? entry.text) },
    { letters: true },
  );

  const save = (label) =>
    refusal.over(async () => {
      try {
        await saveLabel({ ...entry, label }, checked(label === unfit));
      } catch (error) {
        if (error.code === "label_does_not_fit") unfit = label;
        if (error instanceof Overtaken) entry = { ...entry, ...error.entry };
        throw error;
      }
      dialog.close();
      onSaved();
    });

  const dialog = openDialog(
    "",
    "Change the label",
    h(".sheet", original),
    form(
      ".stack",
      () => save(asLabel(input.value)),
      field("What is written? Leave it empty for nothing.", input),
      signs,
      refusal.element,
      h(
        ".row",
        h("button.primary", "Save"),
        entry.label !== null && button("Mark as not reviewed", () => save(null)),
      ),
    ),
  );
  input.focus();
  input.select();
  fill(original, await inkOf(entry.id));
}
