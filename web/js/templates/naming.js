// A template's name. A new version takes the place of the old, so a used name is asked about.

import { get } from "../api/client.js";
import { button, openDialog } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { freeName } from "./draft.js";

export const LONGEST_NAME = 100;

/** From a title or a file's name. */
export const nameFrom = (text) => text.replace(/[:/]/g, " ").slice(0, LONGEST_NAME);

/** Resolves to the name to save under, or to null. `id` is of the version that is being edited. */
export async function agreedName(name, id = null) {
  const { items } = await get("templates");
  const namesakes = items.filter((version) => version.name === name);
  const edited = namesakes.find((version) => version.id === id);
  if (!namesakes.length || edited === namesakes[0]) return name;

  const other = freeName(
    name.slice(0, LONGEST_NAME - 4),
    items.map(({ name }) => name),
    2,
  );
  const clash = edited ? "has a later version than the one that you opened" : "is another template";
  return new Promise((resolve) => {
    const answer = (agreed) => () => {
      resolve(agreed);
      dialog.close();
    };
    const dialog = openDialog(
      "",
      "That name is in use",
      h(
        "p",
        "“",
        h("bdi", name),
        `” ${clash}. If you replace it, pages will be read with this one.`,
      ),
      h(
        ".row",
        button(`Keep both, as “${other}”`, answer(other), { class: "primary" }),
        button("Replace it", answer(name)),
      ),
    );
    dialog.addEventListener("close", () => resolve(null));
  });
}
