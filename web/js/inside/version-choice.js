import { referenceTo } from "../api/client.js";
import { session } from "../session.js";
import { select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { confidence } from "../ui/format.js";

/** Which version of one architecture to look into, and what it answers. */
export function versionChoice({ kind, label }, onchange) {
  const choice = select([], { "aria-label": `${label} version`, onchange });
  const answer = h("p.answer");

  /** The choice stays, unless another version has come to the front. */
  function refresh() {
    const offered = session.versionsOf(kind).map(referenceTo);
    const isNews = offered[0] !== choice.options[0]?.value;
    setOptions(
      choice,
      offered.map((each) => [each, each]),
    );
    if (isNews) choice.selectedIndex = 0;
  }

  /** A net that is handed a frame always names a digit, even for ink that is none. */
  function show(reply, { isDigit }) {
    answer.dataset.verdict = isDigit ? reply.verdict : "not_a_digit";
    if (isDigit)
      fill(answer, h("b", reply.digit ?? "–"), " ", h("span.code", confidence(reply.confidence)));
    else
      fill(answer, "Not a digit", reply.digit !== null && h("small", ` (nearest: ${reply.digit})`));
  }

  return {
    element: h(".version-choice", h("h2", label), answer, choice),
    chosen: () => session.versionsOf(kind).find((each) => referenceTo(each) === choice.value),
    refresh,
    show,
  };
}
