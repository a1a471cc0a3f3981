import { h } from "../ui/dom.js";
import { pagedView } from "../ui/pages.js";
import { trainingPage } from "./training.js";
import { versionsPage } from "./versions.js";

export const modelsView = () =>
  pagedView("models", ["Models. ", h("em", "Train, compare, promote.")], {
    train: trainingPage(),
    versions: versionsPage(),
  });
