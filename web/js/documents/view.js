// Documents: from a pile of pages to a checked spreadsheet.

import { templateEditor } from "../templates/editor.js";
import { fill, h } from "../ui/dom.js";
import { checkingPage } from "./checking.js";
import { startPage } from "./start.js";

export function documentsView() {
  const start = startPage({
    onNewTemplate(file) {
      pages.template.startWith(file);
      location.hash = "#documents/template";
    },
  });
  const template = templateEditor({
    onSaved(version) {
      start.choose(version);
      location.hash = "#documents";
    },
  });
  const pages = { start, template, check: checkingPage() };
  const element = h("section.documents");
  let current = null;

  function enter(name) {
    const page = Object.hasOwn(pages, name) ? pages[name] : start;
    if (page !== current) {
      current?.leave?.();
      fill(element, (current = page).element);
      scrollTo(0, 0);
    }
    page.enter();
  }

  return { element, enter, leave: () => current?.leave?.() };
}
