import { get, referenceTo } from "../api/client.js";
import { figure } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, percent } from "../ui/format.js";

export function statisticsPage() {
  const body = h("div");
  const caption =
    "Review starts with the least sure answers, so the error among reviewed items is usually " +
    "higher than the error among all.";
  return {
    label: "Statistics",
    element: figure("By model version", caption, body),
    async enter() {
      const { items } = await get("statistics");
      fill(body, items.length ? items.map(version) : h("p.empty", "Nothing has been read yet."));
    },
  };
}

const version = (counts) =>
  h(
    "section.counts",
    h("header", h("h3.code", referenceTo(counts)), h("b", count(counts.total)), " answered"),
    h(
      "dl",
      share("Accepted", counts.accepted, counts.total, "green"),
      share("Reviewed", counts.reviewed, counts.total, "blue"),
      share("Wrong, of reviewed", counts.wrong, counts.reviewed, "red"),
      share("Wrong though accepted", counts.accepted_wrong, counts.accepted_reviewed, "red"),
    ),
  );

function share(name, part, whole, colour) {
  const ratio = whole ? part / whole : null;
  return h(
    "div",
    h("dt.note", name),
    h(
      "dd",
      h("b", percent(ratio)),
      h("i", { style: { "--share": ratio ?? 0, "--tone": `var(--${colour})` } }),
      h("small.code", `${count(part)} of ${count(whole)}`),
    ),
  );
}
