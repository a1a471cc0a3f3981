// Documents: from a batch of pages to a checked spreadsheet.

import { formDesigner } from "../templates/designer.js";
import { templateEditor } from "../templates/editor.js";
import { fill, h } from "../ui/dom.js";
import { linkedOption } from "../ui/pages.js";
import { linkToBatch } from "./batch-list.js";
import { checkingPage } from "./checking.js";
import { startPage } from "./start.js";

export function documentsView() {
  const start = startPage({
    onNewTemplate(file) {
      pages.template.startWith(file);
      location.hash = "#documents/template";
    },
  });
  const pages = {
    start,
    template: templateEditor({ onSaved }),
    design: formDesigner({ onSaved }),
    check: checkingPage(),
  };
  const element = h("section.documents");
  let current = null;

  function onSaved(version) {
    start.choose(version);
    const batch = linkedOption("batch"); // the one whose template was being mended
    location.hash = batch ? linkToBatch(batch) : "#documents";
  }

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
