import { referenceTo } from "../api/client.js";
import { session } from "../session.js";
import { select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { confidence } from "../ui/format.js";

/** Which version of one architecture to look into, and what it answers. */
export function versionChoice({ kind, label }, onchange) {
  const choice = select([], { "aria-label": `${label} version`, onchange });
  const answer = h("p.answer");
  return {
    element: h(".version-choice", h("h2", label), answer, choice),
    refresh: () =>
      setOptions(
        choice,
        session
          .versionsOf(kind)
          .map(referenceTo)
          .map((r) => [r, r]),
      ),
    chosen: () => session.versionsOf(kind).find((each) => referenceTo(each) === choice.value),
    show(reply) {
      answer.dataset.verdict = reply.verdict;
      fill(answer, h("b", reply.digit ?? "–"), " ", h("span.code", confidence(reply.confidence)));
    },
  };
}
