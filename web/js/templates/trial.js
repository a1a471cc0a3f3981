// Trying a draft on another sheet, before it is saved.

import { formWith, post } from "../api/client.js";
import { pageView } from "../documents/page-view.js";
import { loaded } from "../documents/pictures.js";
import { field, openDialog, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, oneLine, reasonFor, VERDICTS } from "../ui/format.js";
import { complaint } from "../ui/notices.js";

const SUMS_LISTED = 3;

export function tryDraft(draft, file) {
  const options = draft.options;
  const [page, findings, refusal] = [pageView(), h(".stack"), complaint()];
  const number = h("input", {
    type: "number",
    min: 1,
    value: 1,
    onchange: () => number.reportValidity() && read(),
  });
  const whichPage = field("Page", number);
  whichPage.hidden = true;
  openDialog(
    ".trial",
    `Trying ${file.name}`,
    h(".halves", page.element, h(".stack", whichPage, refusal.element, findings)),
  );

  async function read() {
    fill(findings, h("p.note", "Reading…"));
    const other_page = number.valueAsNumber || 1;
    const found = await refusal.over(async () => {
      const { picture, size, pages } = await post(
        "drafts/preview",
        formWith(file, { page: other_page }),
      );
      [number.max, whichPage.hidden] = [pages, pages === 1];
      const shown = await loaded(picture, size);
      page.show(shown, []);
      const reply = await post(
        "drafts/trial",
        formWith([draft.sheet.file, file], { ...options, other_page }),
      );
      const mark = ([title, { corners, verdict }]) => ({ corners, state: verdict, title });
      page.show(shown, Object.entries(reply.regions).map(mark));
      return reply;
    });
    fill(
      findings,
      found && [
        sumsIn(found),
        table(
          "What was read",
          ["Field", "Read", "Verdict"],
          [...new Set([...Object.keys(options.regions), ...Object.keys(found.regions)])]
            .filter((name) => Object.hasOwn(found.regions, name))
            .map((name) => row(name, found.regions[name])),
        ),
      ],
    );
  }

  return read();
}

const row = (name, { text, verdict, reason }) =>
  h(
    "tr",
    h("th", { scope: "row" }, h("bdi", name)),
    h("td", oneLine(text)),
    h(
      "td",
      h("span.badge", { "data-verdict": verdict }, VERDICTS[verdict]),
      " ",
      reason && verdict !== "blank" && h("small", reasonFor(reason)),
    ),
  );

/** A table may have hundreds. */
function sumsIn({ sums }) {
  if (sums.length <= SUMS_LISTED) return sums.map(sum);
  const holding = sums.filter(({ holds }) => holds).length;
  const failing = sums.filter(({ holds }) => holds === false).slice(0, SUMS_LISTED);
  return [h("p", `${count(holding)} of ${count(sums.length)} sums hold.`), failing.map(sum)];
}

const sum = ({ total, holds }) =>
  h(
    "p",
    `The sum for ${total} ${{ true: "holds", false: "does not add up", null: "cannot be worked out" }[holds]}.`,
  );
