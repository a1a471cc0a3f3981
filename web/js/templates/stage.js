// The sheet, on which fields are taken, drawn, moved and resized.

import { bounds } from "../ink/strokes.js";
import { clamp } from "../nets/vectors.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { hasTouchScreen } from "../ui/files.js";
import { tableMarks } from "./table-marks.js";
import { moveRule, outlineOf } from "./table.js";

const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const ZOOMS = [1, 1.5, 2.25, 3.5, 5];
const SHORTEST_DRAG = 6; // pixels of the screen
const STEPS_ACROSS = 400;

// How a drag by [dx, dy] changes a box, by what was grasped.
const GRIPS = {
  body: ([x, y, width, height], dx, dy) => [x + dx, y + dy, width, height],
  start: ([x, y, width, height], dx, dy) => [x + dx, y + dy, width - dx, height - dy],
  end: ([x, y, width, height], dx, dy) => [x, y, width + dx, height + dy],
};

/** It calls onPick(field), onRename(field), onTake(proposal) and onDraw(box). */
export function stage(edit, { onPick, onRename, onTake, onDraw }) {
  let [zoom, isDragging, hasMoved] = [0, false, false];
  let picture = null;
  const size = () => edit.draft.sheet.size;
  const tables = tableMarks(edit, {
    onClick: clicked,
    drag: (press, onMove) => drag(press, onMove, () => edit.change()),
  });
  const boxes = new WeakMap();
  const image = h("img", { alt: "The sheet", draggable: "false" });
  const [proposed, taken, band] = [h("div"), h("div"), h(".band", { hidden: true })];
  const paper = h(
    ".stage-paper",
    { onpointerdown: startDrawing },
    image,
    tables.element,
    proposed,
    taken,
    band,
  );
  // Otherwise Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
  paper.addEventListener("touchmove", (event) => isDragging && event.preventDefault());
  const viewport = h(
    ".scroller.stage",
    { tabindex: 0, role: "region", "aria-label": "The sheet", onkeydown: pressed },
    paper,
  );
  // A finger scrolls the sheet, unless this is pressed.
  const drawing = button("Draw", () => setDrawing(!paper.classList.contains("drawing")), {
    "aria-pressed": false,
  });

  function setDrawing(isOn) {
    paper.classList.toggle("drawing", isOn);
    drawing.setAttribute("aria-pressed", isOn);
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width } = paper.getBoundingClientRect();
    return [clientX - left, clientY - top].map((pixels, axis) =>
      clamp((pixels * size()[0]) / width, 0, size()[axis]),
    );
  }

  /** Calls `onMove(dx, dy)` once the pointer has really moved, and then `onEnd`. */
  function drag(press, onMove, onEnd) {
    const [[x, y], stop] = [pointOf(press), new AbortController()];
    const listen = (type, handle) =>
      addEventListener(type, (event) => event.pointerId === press.pointerId && handle(event), {
        signal: stop.signal,
      });
    [isDragging, hasMoved] = [true, false];
    listen("pointermove", (event) => {
      hasMoved ||=
        Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SHORTEST_DRAG;
      if (hasMoved) onMove(pointOf(event)[0] - x, pointOf(event)[1] - y);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      listen(type, () => {
        stop.abort();
        isDragging = false;
        if (hasMoved) onEnd(type === "pointerup");
        setTimeout(() => (hasMoved = false)); // after the click that ends a drag
      });
    }
  }

  function startDrawing(press) {
    if (press.button || (press.pointerType === "touch" && !paper.classList.contains("drawing")))
      return;
    const [x, y] = pointOf(press);
    let box = null;
    function stretch(dx, dy) {
      box = [Math.min(x, x + dx), Math.min(y, y + dy), Math.abs(dx), Math.abs(dy)];
      place(band, box).hidden = false;
    }
    drag(press, stretch, (isFinished) => {
      band.hidden = true;
      setDrawing(false);
      if (isFinished) onDraw(box);
    });
  }

  const isChosen = (field) => edit.draft.chosen.includes(field);
  const isAdding = (event) => event.shiftKey || event.ctrlKey || event.metaKey;

  function pick(field) {
    edit.choose([field]);
    onPick(field);
  }

  function clicked(field, event) {
    if (isAdding(event)) edit.toggle(field);
    else if (!hasMoved) pick(field);
  }

  /** Returns `move(dx, dy)`, for all the chosen boxes, from where they are now. */
  function grasp(grip) {
    const grasped = edit.draft.chosen.map((field) => [field, field.box]);
    return (dx, dy) => {
      for (const [field, from] of grasped)
        place(boxes.get(field), (field.box = edit.draft.within(GRIPS[grip](from, dx, dy))));
    };
  }

  function pressed(event) {
    const { draft } = edit;
    const step = ARROWS[event.key]?.map((n) => n * Math.ceil(size()[0] / STEPS_ACROSS));
    const [first] = draft.chosen;
    if (!first || event.target.matches(".proposal")) return;
    if (step && first.box) grasp(event.shiftKey ? "end" : "body")(...step);
    else if (step) {
      const { table, direction, index } = draft.placeOf(first);
      moveRule(
        table,
        table.grid,
        direction,
        index + !event.shiftKey,
        step[+(direction === "rows")],
      );
    } else if (["Delete", "Backspace"].includes(event.key) && first.box) draft.removeChosen();
    else return;
    event.preventDefault();
    edit.change(step && first);
  }

  function boxOf(field) {
    function onpointerdown(press) {
      press.stopPropagation();
      if (press.button || isAdding(press) || (press.pointerType === "touch" && !isChosen(field)))
        return;
      if (!isChosen(field)) pick(field);
      drag(press, grasp(press.target.dataset.grip ?? "body"), () => edit.change());
    }

    function onclick(event) {
      clicked(field, event);
      if (isChosen(field)) element.focus({ preventScroll: true }); // Safari would not
    }

    const grips = ["start", "end"].map((grip) => h("i", { "data-grip": grip }));
    const element = button([h("span"), grips], onclick, {
      class: "box",
      onpointerdown,
      onmousedown: (press) => isAdding(press) && press.preventDefault(), // or the focus would pick it
      onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), onRename(field)),
      onfocus: () => isChosen(field) || pick(field),
    });
    return boxes.set(field, element).get(field);
  }

  function place(element, [x, y, width, height]) {
    const [across, down] = size().map((whole) => (part) => `${(100 * part) / whole}%`);
    Object.assign(element.style, {
      left: across(x),
      top: down(y),
      width: across(width),
      height: down(height),
    });
    return element;
  }

  function show() {
    const { draft } = edit;
    if (picture !== draft.sheet.picture) image.src = picture = draft.sheet.picture;
    paper.classList.toggle("has-several", draft.chosen.length > 1);
    tables.show();
    const offer = (proposal, i) =>
      place(
        button(null, () => onTake(proposal), {
          class: "proposal",
          "aria-label": `Take proposed field ${i + 1}`,
        }),
        proposal.box,
      );
    const untaken = draft.untaken;
    if (proposed.dataset.shown !== (proposed.dataset.shown = untaken.map(({ box }) => box).join()))
      fill(proposed, untaken.map(offer));

    const elements = draft.fields.map((field) => {
      const element = place(boxes.get(field) ?? boxOf(field), field.box);
      element.firstChild.textContent = field.name;
      element.setAttribute("aria-label", `Box of ${field.name}`);
      element.setAttribute("aria-current", isChosen(field));
      return element;
    });
    // Those that stay are left in place, and so keep the focus.
    for (const old of [...taken.children]) if (!elements.includes(old)) old.remove();
    taken.append(...elements.filter((element) => !element.parentNode));
  }

  function zoomBy(steps) {
    const middle = middleShare();
    zoom = clamp(zoom + steps, 0, ZOOMS.length - 1);
    paper.style.width = `${100 * ZOOMS[zoom]}%`;
    centreOn(middle);
  }

  const middleShare = () => [
    (viewport.scrollLeft + viewport.clientWidth / 2) / paper.clientWidth,
    (viewport.scrollTop + viewport.clientHeight / 2) / paper.clientHeight,
  ];
  const centreOn = ([x, y]) =>
    viewport.scrollTo(
      x * paper.clientWidth - viewport.clientWidth / 2,
      y * paper.clientHeight - viewport.clientHeight / 2,
    );

  return {
    element: viewport,
    tools: [
      hasTouchScreen() && drawing,
      button("−", () => zoomBy(-1), { "aria-label": "Zoom out" }),
      button("+", () => zoomBy(1), { "aria-label": "Zoom in" }),
    ],
    show,
    reveal(field) {
      const line = edit.draft.placeOf(field);
      const [x, y, width, height] =
        field.box ?? bounds([outlineOf(line.table, line.direction, line.index)]);
      centreOn([(x + width / 2) / size()[0], (y + height / 2) / size()[1]]);
    },
    /** A box in the middle of what is showing, for someone who cannot draw one. */
    freeBox() {
      const [x, y] = middleShare().map((share, axis) => share * size()[axis]);
      const width = size()[0] / 6;
      return [x - width / 2, y - width / 8, width, width / 4];
    },
  };
}
