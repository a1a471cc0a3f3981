// What the editor and the designer share: the open draft, changing and undoing it, and saving it.

import { button, field, form } from "../ui/controls.js";
import { h, warnBeforeLeaving } from "../ui/dom.js";
import { complaint } from "../ui/notices.js";
import { agreedName, LONGEST_NAME } from "./naming.js";

/** `onShow(draft)` follows any change or choice, and `onChange(draft)` only a change. */
export function editing({ onShow, onChange, onSaved }) {
  let draft = null;
  const refusal = complaint();
  const name = h("input", {
    required: true,
    maxlength: LONGEST_NAME,
    pattern: "[^:\\/]*[^:\\/ ][^:\\/]*",
    title: "Any name without : or /",
  });
  const travel = (way) => () => changed(draft[way]());
  const undo = button("Undo", travel("undo"), { "aria-keyshortcuts": "Control+Z Meta+Z" });
  const redo = button("Redo", travel("redo"), {
    "aria-keyshortcuts": "Control+Shift+Z Meta+Shift+Z",
  });

  function show() {
    [undo.disabled, redo.disabled] = [!draft?.canUndo, !draft?.canRedo];
    onShow(draft);
  }

  function changed() {
    refusal.say("");
    if (draft) onChange(draft);
    show();
  }

  function open(next) {
    draft = next;
    name.value = draft?.name ?? "";
    changed();
  }

  function saveForm(label, ...others) {
    const saving = h("button.primary", label);
    async function save() {
      saving.disabled = true;
      const version = await refusal.over(async () => {
        void draft.options; // its faults come before any question
        const agreed = await agreedName(name.value.trim(), draft.id);
        return agreed && draft.save(agreed);
      });
      saving.disabled = false;
      if (!version) return;
      open(null);
      await onSaved(version);
    }
    return form(".row", save, field("Name of the template", name), others, saving);
  }

  addEventListener("keydown", (event) => {
    const isUndo = event.key?.toLowerCase() === "z" && (event.ctrlKey || event.metaKey);
    const isElsewhere =
      !undo.isConnected || event.target === name || event.target.closest?.("dialog");
    if (!isUndo || !draft || isElsewhere) return;
    event.preventDefault();
    (event.shiftKey ? redo : undo).click();
  });
  warnBeforeLeaving(() => draft?.isChanged);

  return {
    get draft() {
      return draft;
    },
    name,
    refusal,
    tools: [undo, redo],
    open,
    show,
    saveForm,
    mayDiscard: () => !draft?.isChanged || confirm("Discard the fields that you have not saved?"),
    /** Call it after changing the draft. `source` is the control that is being typed in, if any. */
    change: (source) => changed(draft.commit(source)),
    choose: (fields) => show((draft.chosen = fields)),
    toggle: (field) => show(draft.toggle(field)),
  };
}
