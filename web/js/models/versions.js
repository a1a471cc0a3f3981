// Every version of every model: which is live, and how any two compare.

import { post, referenceTo } from "../api/client.js";
import { session } from "../session.js";
import { button, figure, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { moment, NET_NAMES, percent } from "../ui/format.js";
import { comparison } from "./comparison.js";

const COLUMNS = ["Version", "Serving", "Network", "Measured error", "Made"];

export function versionsPage() {
  const [list, said] = [h("div"), h("p.note", { "aria-live": "polite" })];
  const compared = comparison();

  async function enter() {
    await session.refresh();
    const rows = session.models.flatMap((model) => model.versions.map((each) => row(model, each)));
    fill(list, table("Versions", COLUMNS, rows));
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
          ? h("span.badge.live", "Live")
          : button(verb.replace(" to", ""), () => promote(version), label),
      ),
      h("td", networkOf(version.card.architecture)),
      h("td.errors", errorsOf(version)),
      h("td.made", `${version.origin}, ${moment(version.created_at)}`),
    );
  }

  async function promote({ name, version, got_worse }) {
    const warning = "Fine-tuning made this version worse than its parent. Promote it anyway?";
    if (got_worse && !confirm(warning)) return;
    await post(`models/${name}/promote`, { version, force: got_worse });
    await enter();
    said.textContent = `${referenceTo({ name, version })} is live.`;
  }

  const caption = "A request that names a model gets its live version. Switching drops no request.";
  return {
    label: "Versions",
    element: h(".figures.versions", figure("Versions", caption, list, said), compared.element),
    enter,
  };
}

const networkOf = ({ kind, layers }) =>
  kind === "nnet" ? `NNet ${layers.join("-")}` : (NET_NAMES[kind] ?? kind);

function errorsOf({ card, got_worse }) {
  const inWords = (set) => set.replaceAll("_", " ").replace("mnist", "MNIST");
  const measured = ([set, error]) => h("span", h("b.code", percent(error, 2)), ` ${inWords(set)}`);
  const changed = ([set, change]) =>
    h("span", `${inWords(set)} ${percent(change.old_error, 2)} → ${percent(change.new_error, 2)}`);
  return [
    Object.entries(card.errors).map(measured),
    Object.entries(card.comparison?.sets ?? {}).map(changed),
    got_worse && h("span.corrected", "worse than its parent"),
  ];
}
