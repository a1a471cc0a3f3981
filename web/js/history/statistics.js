import { get, referenceTo } from "../api/client.js";
import { figure, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, percent } from "../ui/format.js";

const COLUMNS = [
  "Version",
  { number: "Answers" },
  { number: "Accepted" },
  { number: "Reviewed" },
  { number: "Wrong, of reviewed" },
  { number: "Wrong, of reviewed and accepted" },
];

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
      const empty = h("p.empty", "Nothing has been read yet.");
      fill(body, items.length ? table("Statistics", COLUMNS, items.map(row)) : empty);
    },
  };
}

const row = (counts) =>
  h(
    "tr",
    h("th.code", { scope: "row" }, referenceTo(counts)),
    h("td.number", count(counts.total)),
    share(counts.accepted, counts.total, "green"),
    share(counts.reviewed, counts.total, "soft"),
    share(counts.wrong, counts.reviewed, "red"),
    share(counts.accepted_wrong, counts.accepted_reviewed, "red"),
  );

const share = (part, whole, colour) =>
  h(
    "td.number.share",
    { style: { "--tone": `var(--${colour})` } },
    h("b", percent(whole ? part / whole : null)),
    h("i", { style: { "--share": whole ? part / whole : 0 } }),
    h("small", `${count(part)} of ${count(whole)}`),
  );
