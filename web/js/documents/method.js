import { button, field, select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const MOST_PAGES = 20;

/** Tables, or a template for each page of a form. `read` gives the options of POST /documents. */
export function methodChoice() {
  let offered = [];
  let later = []; // the choices for a form's further pages
  let wanted = null;
  const first = select([["", "Find the tables"]], { onchange: chooseByHand });
  const laterFields = h(".stack");
  const pages = h("input", { type: "number", min: 1, max: MOST_PAGES, placeholder: "the same" });
  const several = h(
    "details",
    h("summary", "The form has several pages"),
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

  function show() {
    several.hidden = pages.disabled = !first.value;
    fill(
      laterFields,
      later.map((choice, i) => field(`Template ${i + 2}`, choice)),
    );
  }

  function read() {
    if (!first.value) return { tables: true };
    if (!several.open) return { template: [first.value] };
    const template = [first, ...later].map(({ value }) => value).filter(Boolean);
    return { template, pages_per_sheet: pages.valueAsNumber || 1 };
  }

  function offer(templates) {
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
