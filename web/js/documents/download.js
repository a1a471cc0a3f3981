// Downloading, with a plain statement of what nobody has checked.

import { getBlob } from "../api/client.js";
import { settled } from "../api/writes.js";
import { button, checkbox, field, openDialog, select } from "../ui/controls.js";
import { fill, h, saveAs } from "../ui/dom.js";
import { count, plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { isExpected } from "./batch.js";
import { transfersTo } from "./sending.js";

const IDS_SHOWN = 12;
const DATE_ORDERS = [
  ["", "Keep as text"],
  ["dmy", "3 April"],
  ["mdy", "March 4"],
];
const ROWS = [
  ["false", "A row for each sheet, or each row of its tables"],
  ["true", "A row for each value, with its status"],
];

export function offerDownload(batch) {
  const [body, refusal] = [
    h(".stack", h("p", "Waiting for your changes to be saved…")),
    complaint(),
  ];
  const [rows, dates] = [select(ROWS), select(DATE_ORDERS)];
  const comma = checkbox("In CSV, write 7,5 and part the columns with ;");
  openDialog(".download", "Download", body, refusal.element);

  async function download(format) {
    const style = {
      format,
      long: rows.value,
      date_order: dates.value,
      decimal_comma: comma.control.checked,
    };
    saveAs(`${batch.name}.${format}`, await getBlob(...batch.sheetsAt(style)));
  }

  return refusal.over(async () => {
    await settled("labels");
    await batch.load();
    if (!batch.summary) return fill(body, h("p", "This batch has been deleted."));
    const hasDates = batch.fields.some(({ text }) => /^\d\d?[./-]\d\d?[./-]\d+$/.test(text));
    fill(
      body,
      statement(batch),
      field("Rows", rows),
      hasDates && field("A date such as 3/4/25", dates),
      comma,
      h(
        ".row",
        button("Excel", () => refusal.over(() => download("xlsx")), { class: "primary" }),
        button("CSV", () => refusal.over(() => download("csv"))),
      ),
    );
    body.querySelector(".primary").focus();
  });
}

function statement(batch) {
  const { fields, uploads, troubled, summary, name } = batch;
  const { roll_calls: rollCalls, repeated_files: repeated, spot_check: spotCheck, pages } = summary;
  const expected = pages.expected ?? 0;
  const number = (test) => fields.filter(test).length;
  const some = (ids) => ids.slice(0, IDS_SHOWN).join(", ") + (ids.length > IDS_SHOWN ? ", …" : "");
  const open = [
    [number(({ doubt }) => doubt), "field", "still in doubt"],
    [batch.mishaps.size, "change", "not saved"],
    [troubled.filter((sheet) => !isExpected(sheet)).length, "sheet", "with a problem"],
    [uploads ? uploads.total - uploads.done : 0, "page", "not read yet"],
    [Math.max(expected, transfersTo(name, "waiting", "refused").length), "file", "not sent"],
    [
      Object.values(rollCalls).filter((call) => call.roster_deleted).length,
      "roster",
      "deleted with a template, so absentees are not known",
    ],
    ...Object.entries(rollCalls).map(([name, { never }]) => [
      never.length,
      "id",
      `of the roster for ${name} on no sheet: ${some(never)}`,
    ]),
  ].filter(([n]) => n);
  const checked = number(({ reviewed }) => reviewed);
  const unseen = number(({ reviewed, doubt }) => !reviewed && !doubt);
  const unchecked = batch.sheets.flatMap(({ sums }) => sums).filter(({ holds }) => holds === null);
  return [
    h(
      "p.statement",
      { "data-verdict": open.length ? "unsure" : "accepted" },
      open.length ? "Not everything is settled:" : "No doubt is left.",
    ),
    open.length > 0 &&
      h(
        "ul.bullets",
        open.map(([n, noun, what]) => h("li", `${plural(n, noun)} ${what}`)),
      ),
    h(
      "p",
      `Of ${plural(fields.length, "field")} on ${plural(batch.sheets.length, "sheet")}, a person checked ${count(checked)}, `,
      `and ${count(unseen)} stand as the reader accepted them.`,
    ),
    (spotCheck || unseen > 0) &&
      h("p", spotCheck?.statement ?? "A spot check would tell how many of those may be wrong."),
    repeated.length > 0 &&
      h("p", `${plural(repeated.length, "file")} came twice, and counted once.`),
    unchecked.length > 0 && h("p", `${plural(unchecked.length, "sum")} could not be checked.`),
    open.length > 0 &&
      h(
        "p.note",
        "The last column, needs_review, names each sheet's doubts. In Excel they are also yellow.",
      ),
  ];
}
