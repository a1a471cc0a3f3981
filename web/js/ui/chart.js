// A line chart, drawn at the size that it is shown, so that its text is never scaled.

import { fill, h, svg } from "./dom.js";
import { linearScale, logScale } from "./scales.js";

const MARGIN = { top: 10, right: 14, bottom: 38, left: 52 };

/** An axis is {label, format, log, whole}. A series is {label, points: [[x, y]], style}. */
export function lineChart({ x, y }) {
  const plot = svg("svg", { role: "img", "aria-label": `${y.label} against ${x.label}` });
  const legend = h("ul.legend");
  const element = h("figure.chart", h("figcaption", h("h3", y.label)), plot, legend);
  let series = [];
  new ResizeObserver(draw).observe(element);

  function draw() {
    const { width, height } = plot.getBoundingClientRect();
    const points = series.flatMap((each) => each.points);
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    if (!width) return;
    const axis = svg("path.axis", { d: `M${left},${top}V${bottom}H${right}` });
    if (!points.length) {
      return fill(
        plot,
        axis,
        text((left + right) / 2, height / 2, "middle", "Nothing to plot yet"),
      );
    }
    const across = linearScale(
      points.map(([value]) => value),
      left,
      right,
      x,
    );
    const heights = points.map(([, value]) => value);
    const up = (y.log && Math.min(...heights) > 0 ? logScale : linearScale)(heights, bottom, top);
    const place = ([a, b]) => [across.at(a), up.at(b)];
    fill(
      plot,
      up.ticks.map((tick) => [
        svg("line", { x1: left, x2: right, y1: up.at(tick), y2: up.at(tick) }),
        text(left - 8, up.at(tick) + 4, "end", y.format(tick)),
      ]),
      across.ticks.map((tick) => text(across.at(tick), bottom + 16, "middle", x.format(tick))),
      text(right, bottom + 34, "end", x.label),
      axis,
      series.map(({ label, points, style }) => line(label, points.map(place), style)).reverse(),
    );
  }

  /** The first series is drawn on top. Those with one style share a line of the legend. */
  function show(given) {
    series = given
      .map((each) => ({ ...each, points: each.points.filter(([, value]) => value !== null) }))
      .filter(({ points }) => points.length);
    const keys = new Map(series.map(({ style, key, label }) => [style, key ?? label]));
    fill(
      legend,
      [...keys].map(([style, key]) => h(`li.${style}`, key)),
    );
    draw();
  }

  return { element, show };
}

const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);

function line(label, points, style) {
  const [cx, cy] = points.at(-1);
  const path = svg("path", { d: `M${points.join("L")}` });
  return svg(`g.${style}`, svg("title", label), path, svg("circle", { cx, cy, r: 3 }));
}
