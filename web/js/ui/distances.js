import { indexOfSmallest } from "../nets/vectors.js";
import { h } from "./dom.js";
import { fixed } from "./format.js";

/** A bar for each class. `show(null)` empties them. */
export function distanceBars(label, classes = "0123456789") {
  const rows = [...classes].map((name) => h("li", h("b", name), h("i"), h("span")));

  function show(distances) {
    const longest = distances && Math.max(...distances);
    const nearest = distances && indexOfSmallest(distances);
    rows.forEach((row, i) => {
      row.classList.toggle("nearest", i === nearest);
      row.style.setProperty("--length", distances ? distances[i] / longest : 0);
      row.lastChild.textContent = distances ? fixed(distances[i], longest < 30 ? 2 : 1) : "";
    });
  }

  return { element: h("ol.distances", { "aria-label": label }, rows), show };
}
