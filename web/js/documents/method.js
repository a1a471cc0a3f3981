import { get } from "../api/client.js";
import { button, field, select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const MOST_PAGES = 20;
const BATCHES_REMEMBERED = 200;

/** Tables, or a template for each page of a form. `read` gives the options of POST /documents. */
export function methodChoice() {
  let offered = [];
  let ownPages = new Map(); // by template: the pages to a sheet that it was saved with
  let later = []; // the choices for a form's further pages
  let wanted = null;
  let [earlier, recalled] = [[], null]; // the newest batches, and the form whose pages are on show
  const first = select([["", "Find the tables"]], { onchange: chooseByHand });
  const laterFields = h(".stack");
  const pages = h("input", { type: "number", min: 1, max: MOST_PAGES });
  const summary = h("summary");
  const several = h(
    "details",
    { oninput: showSummary },
    summary,
    h(
      ".stack",
      laterFields,
      h(".row", button("Add a page's template", addPage)),
      field("Pages to a sheet, if some have nothing to read", pages),
    ),
  );

  function chooseByHand() {
    wanted = null; // or the list of templates, arriving late, would overrule the person
    show();
  }

  function addPage() {
    later.push(select([["", "None"], ...offered]));
    show();
  }

  /** A form has the pages that it had when it was last read, and never those of another form. */
  function recall() {
    const name = offered.find(([id]) => id === first.value)?.[1];
    if (recalled === (recalled = name)) return;
    const last = earlier.find(({ read_with }) => name && read_with[0]?.name === name);
    later = (last?.read_with ?? []).slice(1).map((template) => {
      const choice = select([["", "None"], ...offered]);
      choice.value = offered.find(([, name]) => name === template.name)?.[0] ?? "";
      return choice;
    });
    pages.value = last?.pages_per_sheet > later.length + 1 ? last.pages_per_sheet : "";
  }

  function showSummary() {
    const { template = [], pages_per_sheet = ownPages.get(first.value) ?? 1 } = read();
    pages.placeholder = Math.max(template.length, ownPages.get(first.value) ?? 1);
    const number = Math.max(template.length, pages_per_sheet);
    summary.textContent =
      number > 1 ? `The form has ${number} pages` : "Has the form several pages?";
  }

  function show() {
    recall();
    showSummary();
    several.hidden = pages.disabled = !first.value;
    fill(
      laterFields,
      later.map((choice, i) => field(`Template ${i + 2}`, choice)),
    );
  }

  function read() {
    if (!first.value) return { tables: true };
    const template = [first, ...later].map(({ value }) => value).filter(Boolean);
    return { template, pages_per_sheet: pages.valueAsNumber || undefined };
  }

  async function offer(templates) {
    earlier = (await get("piles", { limit: BATCHES_REMEMBERED })).items;
    ownPages = new Map(templates.map(({ id, pages_per_sheet }) => [id, pages_per_sheet]));
    offered = templates.map(({ id, name }) => [id, name]);
    setOptions(first, [
      ["", "Find the tables"],
      ...offered.map(([id, name]) => [id, `Template: ${name}`]),
    ]);
    later = later.map((choice) => setOptions(choice, [["", "None"], ...offered]));
    if (offered.some(([id]) => id === wanted)) [first.value, wanted] = [wanted, null];
    show();
  }

  show();
  return {
    element: h(".stack", field("Read with", first), several),
    read,
    offer,
    /** It takes effect once that version is on offer. */
    choose: ({ id }) => void (wanted = id),
  };
}
