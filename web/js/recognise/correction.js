import { session } from "../session.js";
import { button, form } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { asLabel, NUMBER_PATTERN, oneLine } from "../ui/format.js";
import { numberEntry } from "../ui/number-entry.js";

const ALTERNATIVES = 3;

/** One click says what was really written. */
export function correctionPanel(onCorrect) {
  const prompt = h("p", { "aria-live": "polite" });
  const choices = h(".choices");
  const element = h("fieldset.correction", { "aria-label": "Correct the answer" }, prompt, choices);

  function show({ mode, reply, entry }) {
    const label = entry?.label ?? null;
    const focused = [...choices.children].indexOf(document.activeElement);
    const choice = (text) =>
      button(oneLine(text) || "None", () => onCorrect(text), { "aria-pressed": text === label });
    const isKeyless = Boolean(session.service?.keyless);
    element.disabled = !reply || isKeyless;
    const saved = entry?.isSaving ? "Saving" : "Saved";
    const invitation = isKeyless ? "Wrong? Sign in to correct it." : "Wrong? Say what it is.";
    prompt.textContent =
      label === null ? invitation : `${saved} as ${oneLine(label) || "nothing"}.`;
    if (mode === "digit") fill(choices, [..."0123456789", ""].map(choice));
    else fill(choices, candidates(reply).map(choice), typedLabel(onCorrect));
    choices.children[focused]?.focus();
  }

  return { element, show };
}

function candidates(reply) {
  const others = reply?.lines.length === 1 ? reply.lines[0].alternatives : [];
  return reply ? [reply, ...others.slice(0, ALTERNATIVES)].map(({ text }) => text) : [];
}

function typedLabel(onCorrect) {
  const { input, signs } = numberEntry({
    "aria-label": "The number",
    placeholder: "Other",
    required: true,
    pattern: NUMBER_PATTERN,
  });
  return form(".typed", () => onCorrect(asLabel(input.value)), input, h("button", "Save"), signs);
}
