// Every version of every model: which is live, and how any two compare.

import { post, put, referenceTo } from "../api/client.js";
import { write } from "../api/writes.js";
import { session } from "../session.js";
import { button, figure, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { moment, NET_NAMES, percent } from "../ui/format.js";
import { comparison } from "./comparison.js";

const COLUMNS = ["Version", "Serving", "Network", "Measured error", "Made from"];

export function versionsPage() {
  const [list, answering, said] = [
    h("div"),
    h("p.answering"),
    h("p.note", { "aria-live": "polite" }),
  ];
  const compared = comparison();

  async function enter() {
    await session.refresh();
    const rows = session.models.flatMap((model) => model.versions.map((each) => row(model, each)));
    fill(list, table("Versions", COLUMNS, rows));
    fill(
      answering,
      "Single digits are answered by ",
      h("b.code", referenceTo(session.answering)),
      ".",
    );
    compared.refresh();
  }

  function row(model, version) {
    const verb = version.version === model.previous_version ? "Roll back to" : "Promote";
    const label = { "aria-label": `${verb} ${referenceTo(version)}` };
    return h(
      "tr",
      h("th.code", { scope: "row" }, referenceTo(version)),
      h(
        "td",
        version.live
          ? liveState(version)
          : button(verb.replace(" to", ""), () => promote(version), label),
      ),
      h("td", networkOf(version.card.architecture)),
      h("td.errors", errorsOf(version)),
      h(
        "td.made",
        sourceOf(version),
        h("small", `${version.origin}, ${moment(version.created_at)}`),
      ),
    );
  }

  function liveState(version) {
    if (version === session.answering) return h("span.badge.live", "Live, and answering");
    const label = { "aria-label": `Let ${version.name} answer` };
    const offer = version.task === "digit" && button("Let it answer", () => choose(version), label);
    return [h("span.badge.live", "Live"), " ", offer];
  }

  async function choose({ name }) {
    await write("models", () => put("default-model", { name }));
    await enter();
    said.textContent = `${name} now answers every request that names no model.`;
  }

  async function promote({ name, version, got_worse }) {
    const warning = "Fine-tuning made this version worse than its parent. Promote it anyway?";
    if (got_worse && !confirm(warning)) return;
    await write("models", () => post(`models/${name}/promote`, { version, force: got_worse }));
    await enter();
    said.textContent = `${referenceTo({ name, version })} is live.`;
  }

  const caption =
    "Each model has one live version, for requests that name it. One model answers all the others.";
  return {
    label: "Versions",
    element: h(
      ".figures.versions",
      figure("Versions", caption, answering, list, said),
      compared.element,
    ),
    enter,
  };
}

const networkOf = ({ kind, layers }) =>
  kind === "nnet" ? `NNet ${layers.join("-")}` : (NET_NAMES[kind] ?? kind);

const sourceOf = ({ card }) =>
  card.recipe.name && h("details", h("summary", card.recipe.name), card.data.join("; "));

function errorsOf({ card, got_worse }) {
  const inWords = (set) => set.replaceAll("_", " ").replace("mnist", "MNIST");
  const measured = ([set, error]) => h("span", h("b.code", percent(error, 2)), ` ${inWords(set)}`);
  const changed = ([set, change]) =>
    h(
      change.got_worse ? "span.corrected" : "span",
      `${inWords(set)} ${percent(change.old_error, 2)} → ${percent(change.new_error, 2)}`,
    );
  return [
    Object.entries(card.errors).map(measured),
    Object.entries(card.comparison?.sets ?? {}).map(changed),
    got_worse && h("span.corrected", "worse than its parent"),
  ];
}
