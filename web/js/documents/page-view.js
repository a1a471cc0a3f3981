// A page, turned upright, with each field outlined in the colour of its state.

import { fill, h, svg } from "../ui/dom.js";

/** A mark is {corners, state, title}, with `isCurrent` and `onclick` if it can be chosen. */
export function pageView() {
  const [image, marks, turned] = [svg("image"), svg("g"), svg("g")];
  const figure = svg("svg", { role: "img", "aria-label": "The page, with its fields" }, turned);
  const element = h(".page-view");
  fill(turned, image, marks);

  /** With no picture, `instead` says why. `turn` is the degrees clockwise by which the page lies. */
  function show(picture, found, instead, turn = turnOf(found[0]?.corners)) {
    if (!picture) return fill(element, h("p.empty", instead));
    const [width, height] = picture.size;
    const [across, down] = turn % 180 ? [height, width] : [width, height];
    figure.setAttribute("viewBox", [(width - across) / 2, (height - down) / 2, across, down]);
    turned.setAttribute("transform", `rotate(${-turn} ${width / 2} ${height / 2})`);
    for (const [name, value] of Object.entries({ href: picture.image.src, width, height })) {
      if (image.getAttribute(name) !== String(value)) image.setAttribute(name, value);
    }
    fill(marks, found.map(outline));
    if (!figure.parentNode) fill(element, figure);
  }

  return { element, show };
}

const outline = ({ corners, state, title, isCurrent, onclick }) =>
  svg(
    isCurrent ? "polygon.current" : "polygon",
    { points: corners.join(" "), "data-verdict": state, onclick },
    svg("title", title),
  );

export const slantOf = ([[x0, y0], [x1, y1]]) => Math.atan2(y1 - y0, x1 - x0);

/** How a page lies, by the corners of one of its fields: 0, 90, 180 or 270. */
export const turnOf = (corners) =>
  corners ? (90 * Math.round(slantOf(corners) / (Math.PI / 2)) + 360) % 360 : 0;
