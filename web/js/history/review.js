// What there is to review. Each line leads to the checking screen.

import { get } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { linkToBatch } from "../documents/batch-list.js";
import { field, form } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { linkedOption } from "../ui/pages.js";

const BATCHES_SHOWN = 50;

export function reviewPage() {
  const list = h("ul.shelf", { "data-empty": "No batch matches." });
  const search = h("input", { type: "search", oninput: () => batches.soon() });

  const batches = newestOnly({
    ask: () => get("batches", { search: search.value.trim(), limit: BATCHES_SHOWN }),
    show: ({ items }) => fill(list, !search.value.trim() && noBatch, items.map(batchLine)),
    fail: report,
  });

  const noBatch = line(
    "#documents/check?queue",
    "Entries in no batch",
    "Drawings and single pictures, least sure first",
  );

  return {
    label: "Review",
    element: h(
      ".stack.review",
      form("", () => batches.now(), field("Find a batch", search)),
      list,
    ),
    enter() {
      const linked = linkedOption("batch");
      return linked ? location.replace(linkToBatch(linked)) : batches.now();
    },
  };
}

const batchLine = ({ name, total, reviewed }) =>
  line(linkToBatch(name), name, `${count(reviewed)} of ${count(total)} reviewed`);

const line = (href, name, facts) =>
  h("li", h("div", h("a", { href }, h("bdi", name)), h("small", facts)));
