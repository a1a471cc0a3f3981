// Two versions side by side, from the evaluation that each one's weights carry.

import { get, referenceTo } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { range } from "../nets/vectors.js";
import { session } from "../session.js";
import { lineChart } from "../ui/chart.js";
import { field, figure, select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, percent } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { linkedOption } from "../ui/pages.js";

const MISTAKES_SHOWN = 24;
const STYLES = ["line-first", "line-second"];
const asPercent = (share) => `${Number((100 * share).toPrecision(3))}%`;

export function comparison() {
  const sides = ["Compare", "With"].map((label) => {
    const [choice, body] = [select([], { onchange: compare }), h(".stack")];
    return { choice, body, element: h(".stack", field(label, choice), body) };
  });
  const caveat = h("p.missing", { hidden: true }, "These two were measured on different samples.");
  const rejection = lineChart({
    x: { label: "share rejected", format: asPercent },
    y: { label: "Error among the rest", format: asPercent },
  });

  const evaluations = newestOnly({
    ask: (references) =>
      Promise.all(references.map((each) => get(`models/${each.replace(":", "/versions/")}`))),
    show(versions) {
      const reports = versions.map(({ evaluation }) => evaluation);
      const [first, second] = reports.map((each) => each && `${each.set} ${each.samples}`);
      caveat.hidden = !first || !second || first === second;
      sides.forEach(({ body }, i) => fill(body, findings(reports[i])));
      rejection.show(
        versions.map((version, i) => ({
          label: referenceTo(version),
          points: reports[i]?.rejection.map(({ rejected, error }) => [rejected, error]) ?? [],
          style: STYLES[i],
        })),
      );
    },
    fail: report,
  });

  function compare() {
    evaluations.now(sides.map(({ choice }) => choice.value));
  }

  /** It starts with the model that answers against the next in line, or with what a link names. */
  function refresh() {
    const all = ["lenet5", "nnet"].flatMap((kind) => session.versionsOf(kind)).map(referenceTo);
    const [linked, parent] = ["compare", "with"].map((name) =>
      all.find((each) => each === linkedOption(name)),
    );
    const [first, second] = sides.map(({ choice }) => choice);
    const kept = linked ? [] : [first.value, second.value];
    const otherThan = (taken) => all.find((each) => each !== taken) ?? taken;
    for (const choice of [first, second])
      setOptions(
        choice,
        all.map((each) => [each, each]),
      );
    first.value = parent ?? (kept[0] || otherThan(linked));
    second.value = linked ?? (kept[1] || otherThan(first.value));
    compare();
  }

  const element = h(
    ".figures",
    figure(
      "Side by side",
      null,
      caveat,
      h(
        ".sides",
        sides.map((side) => side.element),
      ),
    ),
    figure(
      "Rejection",
      "Turn away the samples whose two nearest digits are closest, and the error falls.",
      rejection.element,
    ),
  );
  return { element, refresh };
}

function findings(evaluation) {
  if (!evaluation) return h("p.note", "These weights carry no evaluation.");
  const { set, samples, error, interval, confusion, mistakes } = evaluation;
  const [low, high] = interval.map((share) => percent(share, 2));
  const where = set === "mnist_test" ? "MNIST test" : set;
  return [
    h(
      "p.score",
      h("b", percent(error, 2)),
      ` wrong, of ${count(samples)} ${where} samples `,
      h("small", `(95%: ${low} to ${high})`),
    ),
    confusionMatrix(confusion),
    h("h3", mistakes.length ? "Its surest mistakes" : "No mistakes"),
    h("ol.mistakes", mistakes.slice(0, MISTAKES_SHOWN).map(mistake)),
  ];
}

function confusionMatrix(rows) {
  const worst = Math.max(1, ...rows.flatMap((row, label) => row.filter((_, i) => i !== label)));
  const cell = (n, isRight) =>
    isRight ? h("td.right", n) : h("td", { style: { "--size": n / worst } }, n || null);
  const row = (counts, label) =>
    h(
      "tr",
      h("th", { scope: "row" }, label),
      counts.map((n, answer) => cell(n, answer === label)),
    );
  return h(
    "table.confusion",
    h("caption.note", "A row for what was written, a column for what was read."),
    h(
      "thead",
      h(
        "tr",
        h("td"),
        range(10).map((digit) => h("th", { scope: "col" }, digit)),
      ),
    ),
    h("tbody", rows.map(row)),
  );
}

const mistake = ({ frame, label, answer }) =>
  h(
    "li",
    h(".frame", h("img", { src: frame, alt: `A ${label}, read as ${answer}` })),
    h("span.code", { "aria-hidden": true }, `${label}→`, h("b", answer)),
  );
