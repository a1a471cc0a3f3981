// The stored templates, each in its newest version.

import { formWith, get, getBlob, post, remove } from "../api/client.js";
import { unlessGone } from "../api/problem.js";
import { write } from "../api/writes.js";
import { button } from "../ui/controls.js";
import { fill, h, saveAs } from "../ui/dom.js";
import { fileButton } from "../ui/files.js";
import { plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { agreedName, nameFrom } from "./naming.js";

/** Downloads the PDF of a designed form's copies. */
export const print = async ({ id, name }) =>
  saveAs(`${name}.pdf`, await getBlob(`templates/${id}/pdf`));

export function templateList(onChange) {
  let [versions, newest] = [[], []];
  const [list, refusal] = [h("ul.shelf", { "data-empty": "None yet." }), complaint()];

  async function refresh() {
    versions = (await get("templates")).items;
    // Several keys may have a template of one name, so a version 1 ends each run.
    newest = versions.filter(
      ({ name, version }, i) =>
        name !== versions[i - 1]?.name || version >= versions[i - 1].version,
    );
    fill(list, newest.map(item));
    onChange(newest);
  }

  function item({ id, name, version, regions, tables = {}, sums, printing }) {
    const facts = [
      Object.keys(regions).length && plural(Object.keys(regions).length, "field"),
      Object.keys(tables).length && plural(Object.keys(tables).length, "table"),
      sums.length && plural(sums.length, "sum"),
      `version ${version}`,
    ];
    const named = (verb) => ({ class: "quiet", "aria-label": `${verb} ${name}` });
    return h(
      "li",
      h(
        "div",
        h("a", { href: `#documents/${printing ? "design" : "template"}?id=${id}` }, h("bdi", name)),
        h("small", facts.filter(Boolean).join(" · ")),
      ),
      printing && button("Print", () => print({ id, name }), named("Print")),
      button(
        "Export",
        async () => saveAs(`${name}.ink`, await getBlob(`templates/${id}/file`)),
        named("Export"),
      ),
      button("Delete", () => discard(name), named("Delete")),
    );
  }

  async function discard(name) {
    if (!confirm(`Delete the template “${name}”? Sheets that were read with it stay.`)) return;
    await write("templates", () =>
      remove(`templates/${encodeURIComponent(name)}`).catch(unlessGone),
    );
    await refresh();
  }

  async function take([file]) {
    const name = await agreedName(nameFrom(file.name.replace(/\.ink$/i, "")).trim());
    if (!name) return;
    await post("templates", formWith(file, { name }));
    await refresh();
  }

  // It names no type, since Safari greys out every file of one that it does not know.
  const importing = fileButton("Import a template", (files) => refusal.over(() => take(files)));
  return {
    element: h(".stack", list, h(".row", importing), refusal.element),
    refresh,
    named: (wanted) => newest.find(({ name }) => name === wanted),
  };
}
