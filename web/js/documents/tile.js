// One field on the wall: its ink beside its text.

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { oneLine } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { keepFocus } from "../ui/number-entry.js";
import { inkOf } from "./ink.js";
import { explanation } from "./inspector.js";
import { labelEntry, otherTexts } from "./label-entry.js";

const LONG_TEXT = 5; // characters

/** `on` has save(label), and lookCloser(field). */
export function tile(field, on) {
  let hasInk = false;
  const name = `${field.name}, ${field.sheet.reference}`;
  const entry = labelEntry(on.save, {
    "aria-label": name,
    placeholder: "empty",
    onblur: close,
    oninput: fit,
  });
  const [ink, menu] = [h(".ink"), h(".stack.tile-menu", { onmousedown: keepFocus })];
  const caption = h("small", h("bdi", field.name), " ", h("bdi", field.sheet.reference));
  const element = h("li.tile", h("label", { onclick: open }, caption, ink, entry.input));

  /** A click or a tap says that the field may be wrong, so it brings up what else it might be. */
  function open() {
    function choose(text) {
      on.save(entry.labelled(text));
      close();
      entry.rest();
    }
    const texts = otherTexts(field).map((text) => button(oneLine(text), () => choose(text)));
    fill(
      menu,
      h("p.why", explanation(field)),
      entry.signs,
      h(
        ".row",
        texts,
        button("Nothing there", () => choose("")),
        button("Look closer", () => on.lookCloser(field)),
      ),
    );
    element.append(menu);
    const overflow =
      menu.getBoundingClientRect().right - element.parentNode.getBoundingClientRect().right;
    menu.style.translate = `${-Math.max(overflow, 0)}px`;
  }

  function close() {
    menu.remove();
    menu.style.translate = "";
  }

  function fit() {
    entry.input.style.setProperty("--length", Math.max(entry.input.value.length, LONG_TEXT));
  }

  /** Says whether its text has changed. */
  function show(next, { mishap, isWanted }) {
    const hasMoved = next.inkKey !== field.inkKey;
    field = next;
    if (hasMoved) loadInk();
    element.classList.toggle("settled", !isWanted && !field.reviewed && !field.doubt);
    element.dataset.verdict = mishap ? "refused" : field.state;
    entry.input.title = mishap ?? explanation(field);
    const isNews = entry.show(field);
    fit();
    return isNews || hasMoved;
  }

  async function loadInk() {
    hasInk = false;
    const found = await inkOf(field.cell.id, "Ink").catch(report);
    hasInk = Boolean(found);
    fill(ink, found ?? h("span.note", "No picture"));
  }

  return {
    ...{ key: field.key, element, entry, show, close, loadInk },
    isOpen: () => menu.isConnected,
    hasInk: () => hasInk,
    /** The label that confirms the text on show. */
    confirmation: () => entry.labelled(field.text),
  };
}
