// The sheet, on which fields are taken, drawn, moved and resized.

import { clamp } from "../nets/vectors.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { hasTouchScreen } from "../ui/files.js";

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

/** `on` has pick(field), rename(field), remove(field), take(proposal), draw(box) and change(). */
export function stage(on) {
  let [draft, zoom, isDragging] = [null, 0, false];
  const boxes = new WeakMap();
  const image = h("img", { alt: "The sheet", draggable: "false" });
  const [proposed, taken, band] = [h("div"), h("div"), h(".band", { hidden: true })];
  const paper = h(".stage-paper", { onpointerdown: startDrawing }, image, proposed, taken, band);
  // Otherwise Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
  paper.addEventListener("touchmove", (event) => isDragging && event.preventDefault());
  const viewport = h(
    ".scroller.stage",
    { tabindex: 0, role: "region", "aria-label": "The sheet" },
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
      clamp((pixels * draft.size[0]) / width, 0, draft.size[axis]),
    );
  }

  /** Calls `onMove(dx, dy)` once the pointer has really moved, and then `onEnd`. */
  function drag(press, onMove, onEnd) {
    const [[x, y], stop] = [pointOf(press), new AbortController()];
    const listen = (type, handle) =>
      addEventListener(type, (event) => event.pointerId === press.pointerId && handle(event), {
        signal: stop.signal,
      });
    let hasMoved = false;
    isDragging = true;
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
      if (isFinished) on.draw(box);
    });
  }

  function boxOf(field) {
    const move = (grip, from, dx, dy) =>
      place(element, (field.box = draft.within(GRIPS[grip](from, dx, dy))));

    function onpointerdown(press) {
      press.stopPropagation();
      const [grip, from] = [press.target.dataset.grip ?? "body", field.box];
      const wasChosen = element.getAttribute("aria-current") === "true";
      if (press.button || (press.pointerType === "touch" && !wasChosen)) return;
      on.pick(field);
      drag(press, (dx, dy) => move(grip, from, dx, dy), on.change);
    }

    function onkeydown(event) {
      const step = ARROWS[event.key]?.map((n) => n * Math.ceil(draft.size[0] / STEPS_ACROSS));
      if (step) on.change(move(event.shiftKey ? "end" : "body", field.box, ...step));
      else if (["Delete", "Backspace"].includes(event.key)) on.remove(field);
      else if (event.key === "Enter") on.rename(field);
      else return;
      event.preventDefault();
    }

    const grips = ["start", "end"].map((grip) => h("i", { "data-grip": grip }));
    const focus = () => element.focus({ preventScroll: true }); // Safari would not, on a click
    const element = button([h("span"), grips], focus, {
      class: "box",
      onpointerdown,
      onkeydown,
      onfocus: () => on.pick(field),
    });
    return boxes.set(field, element).get(field);
  }

  function place(element, [x, y, width, height]) {
    const [across, down] = draft.size.map((whole) => (part) => `${(100 * part) / whole}%`);
    Object.assign(element.style, {
      left: across(x),
      top: down(y),
      width: across(width),
      height: down(height),
    });
    return element;
  }

  function show(next, chosen) {
    if (draft !== next) image.src = (draft = next).picture;
    const offer = (proposal, i) =>
      place(
        button(null, () => on.take(proposal), {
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
      element.setAttribute("aria-current", field === chosen);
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
    reveal({ box: [x, y, width, height] }) {
      centreOn([(x + width / 2) / draft.size[0], (y + height / 2) / draft.size[1]]);
    },
    /** A box in the middle of what is showing, for someone who cannot draw one. */
    freeBox() {
      const [x, y] = middleShare().map((share, axis) => share * draft.size[axis]);
      const width = draft.size[0] / 6;
      return [x - width / 2, y - width / 8, width, width / 4];
    },
  };
}
