import { svg } from "../ui/dom.js";
import { fitted, pathOf, SHEET } from "./strokes.js";

/** A still picture of strokes, at any origin and scale. */
export const sketch = (strokes, label) =>
  svg(
    "svg.sketch",
    { viewBox: [0, 0, SHEET.width, SHEET.height], role: "img", "aria-label": label },
    svg("path", { d: pathOf(fitted(strokes, 0.8)) }),
  );
