// The paper: the pad, with any photo beneath it and the boxes that were found on top.

import { SHEET } from "../ink/strokes.js";
import { fill, h, imageOf, svg } from "../ui/dom.js";

export function sheet(pad) {
  const backdrop = h(".backdrop");
  const overlay = svg("svg.boxes", { "aria-hidden": true });
  const element = h(".sheet", backdrop, pad.element, overlay);
  let file = null;
  let size = SHEET; // of the coordinates that boxes are in; null until a photo has loaded
  let marks = [];

  function showFile(next) {
    if (next === file) return;
    [file, size, marks] = [next, next ? null : SHEET, []];
    element.classList.toggle("has-photo", Boolean(file));
    fill(backdrop, file && photo());
    drawMarks();
  }

  function photo() {
    const image = imageOf(file, file.name);
    image.addEventListener("load", () => {
      if (image.parentNode) size = { width: image.naturalWidth, height: image.naturalHeight };
      drawMarks();
    });
    image.addEventListener("error", () =>
      image.replaceWith(h("p", "This browser cannot show ", h("bdi", file.name))),
    );
    return image;
  }

  function showFindings(reply) {
    const characters = reply?.lines?.flatMap((line) => line.characters);
    marks = characters ?? (file && reply?.box ? [{ box: reply.box }] : []);
    drawMarks();
  }

  function drawMarks() {
    if (!size) return fill(overlay);
    const unit = Math.max(size.width / SHEET.width, size.height / SHEET.height);
    const mark = ({ box: [x, y, width, height], text }) => [
      svg("rect", { x, y, width, height }),
      text && svg("text", { x, y: y - 5 * unit, "font-size": 16 * unit }, text),
    ];
    overlay.setAttribute("viewBox", [0, 0, size.width, size.height]);
    fill(overlay, marks.map(mark));
  }

  return { element, showFile, showFindings };
}
