import { h } from "../ui/dom.js";
import { pagedView } from "../ui/pages.js";
import { logPage } from "./log.js";
import { reviewPage } from "./review.js";
import { statisticsPage } from "./statistics.js";

export const historyView = () =>
  pagedView("history", ["History. ", h("em", "Check what was read.")], {
    log: logPage(),
    review: reviewPage(),
    statistics: statisticsPage(),
  });
