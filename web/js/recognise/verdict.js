// The answer, and how far to trust it, in plain words.

import { indexOfSmallest } from "../nets/vectors.js";
import { fill, h } from "../ui/dom.js";
import { confidence, oneLine, reasonFor, textOf, VERDICTS } from "../ui/format.js";

export function verdictPanel() {
  const element = h(".verdict", { role: "status" });

  function render(verdict, text, heading, sentence) {
    element.dataset.verdict = verdict;
    element.classList.toggle("long", text.length > 2);
    const numeral = h(".numeral", { style: { "--characters": longestLine(text) } }, text);
    fill(element, numeral, h(".words", h("strong", heading), " ", h("p", sentence)));
  }

  /** Until the pen lifts and its reply is in, what shows is a guess and not an answer. */
  function setAnswer(answer) {
    element.setAttribute("aria-busy", answer === undefined);
    if (answer == null) delete element.dataset.answer;
    else element.dataset.answer = answer;
  }

  return {
    element,
    pending: () => setAnswer(undefined),
    invite(mode) {
      const what = mode === "digit" ? "a digit from 0 to 9" : "a number";
      render("none", "", "Nothing yet", `Write ${what}, bring a photo, or try an example.`);
      setAnswer(null);
    },
    refuse(problem) {
      render("refused", "", "Not read", problem.message);
      setAnswer(null);
    },
    show(reply, { penDown }) {
      render(reply.verdict, textOf(reply), VERDICTS[reply.verdict], explain(reply));
      setAnswer(penDown ? undefined : textOf(reply));
    },
  };
}

const longestLine = (text) => Math.max(1, ...text.split("\n").map((line) => line.length));

function explain(reply) {
  if (reply.verdict === "blank") return "There is no ink to read.";
  const why = reasonFor(reply.reason);
  if (reply.reason === "several_digits" || !textOf(reply)) return why;
  const [text, sure] = [oneLine(textOf(reply)), confidence(reply.confidence)];
  if (reply.verdict === "accepted") return `It reads ${text}, with ${sure} confidence.`;
  const other = runnerUp(reply);
  const rival = other && reply.reason === "low_confidence" ? ` It could be ${other}.` : "";
  return `The best guess is ${text}, with ${sure} confidence. ${why}${rival}`;
}

function runnerUp({ digit, distances, lines }) {
  if (lines) return lines.length === 1 ? lines[0].alternatives[0]?.text : null;
  return String(indexOfSmallest(distances.map((value, i) => (i === digit ? Infinity : value))));
}
