// The draft's tables on the sheet. The chosen column's or row's rules can be dragged, and so can
// its table's corners.

import { fill, svg } from "../ui/dom.js";
import { DIRECTIONS, moveCorner, moveRule, outlineOf, rulesOf } from "./table.js";

const CORNERS = [
  [false, false],
  [true, false],
  [true, true],
  [false, true],
];

/** `onClick(line, event)` hears of a column that is clicked. `drag(press, onMove)` is the stage's. */
export function tableMarks(edit, { onClick, drag }) {
  const [lines, grips] = [svg("g"), svg("g")];
  const element = svg("svg.table-marks", { "aria-hidden": true }, lines, grips);
  let gripped = null; // the line whose grips are on show. They stay, since a finger may be on one.

  function marksOf(table) {
    const outline = (direction) => (line, i) =>
      svg("polygon", {
        "data-of": direction,
        points: outlineOf(table, direction, i).join(" "),
        "data-kind": line.kind,
        "data-chosen": edit.draft.chosen.includes(line),
        onclick: (event) => onClick(line, event),
        onpointerdown: (press) => press.stopPropagation(),
      });
    return DIRECTIONS.map((direction) => table[direction].map(outline(direction)));
  }

  function grip(selector, move) {
    function onpointerdown(press) {
      press.stopPropagation();
      const place = edit.draft.placeOf(gripped);
      const from = place.table.grid;
      drag(press, (dx, dy) => show(move(place, from, dx, dy)));
    }
    return svg(selector, { onpointerdown });
  }

  const ruleGrips = [0, 1].map((side) =>
    grip("polyline.rule", ({ table, direction, index }, from, dx, dy) =>
      moveRule(table, from, direction, index + side, direction === "rows" ? dy : dx),
    ),
  );
  const cornerGrips = CORNERS.map((corner) =>
    grip("polyline.corner", ({ table }, from, dx, dy) => moveCorner(table, from, corner, dx, dy)),
  );
  fill(grips, ruleGrips, cornerGrips);

  function show() {
    const { sheet, tables, chosen } = edit.draft;
    element.setAttribute("viewBox", [0, 0, ...sheet.size]);
    fill(lines, tables.map(marksOf));
    const place = chosen.length === 1 && edit.draft.placeOf((gripped = chosen[0]));
    grips.toggleAttribute("hidden", !place);
    if (!place) return;
    const { table, direction, index } = place;
    grips.dataset.direction = direction;
    ruleGrips.forEach((each, side) =>
      each.setAttribute("points", rulesOf(table, direction)[index + side].join(" ")),
    );
    CORNERS.forEach(([isRight, isLow], i) => {
      const point = table.grid.at(-isLow).at(-isRight);
      cornerGrips[i].setAttribute("points", [point, point].join(" "));
    });
  }

  return { element, show };
}
