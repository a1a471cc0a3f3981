// The drawing pad. Strokes are its state, and its pixels are redrawn from them.

import { h, isTyping } from "../ui/dom.js";
import { extended, pathOf, SHEET } from "./strokes.js";

/**
 * `onChange(strokes, {penDown, isUndo})` follows every move of the pen, every undo and every clear.
 * An undo brings back the very array that it had then.
 */
export function drawingPad({ label, pen, onChange }) {
  let strokes = [];
  let past = []; // as they were before each stroke and each clearing
  let loaded = null;
  let pointer = null; // the one that is drawing: a resting palm is another

  const element = h("canvas.pad", {
    role: "img",
    "aria-label": label,
    onpointerdown: press,
    onpointermove: move,
    onpointerup: lift,
    onpointercancel: lift,
    onrepaint: paint,
    // Otherwise Chromium takes a quick stroke for a fling, and spends the next tap on stopping it.
    ontouchstart: (event) => event.preventDefault(),
    oncontextmenu: (event) => event.preventDefault(),
  });
  new ResizeObserver(paint).observe(element);
  addEventListener("resize", paint); // zooming changes the pixel ratio, but not always the size

  function press(event) {
    if (pointer !== null || event.button !== 0) return;
    pointer = event.pointerId;
    // A script's events have no pointer behind them to capture.
    if (event.isTrusted) element.setPointerCapture(pointer);
    past.push(strokes);
    change([...(strokes === loaded ? [] : strokes), [pointOf(event)]]);
  }

  function move(event) {
    if (event.pointerId !== pointer) return;
    // Only secure contexts tell of the points between two frames.
    const between = event.getCoalescedEvents?.() ?? [];
    const stroke = [...between, event].map(pointOf).reduce(extended, strokes.at(-1));
    if (stroke !== strokes.at(-1)) change([...strokes.slice(0, -1), stroke]);
  }

  function lift(event) {
    if (event.pointerId === pointer) finish(strokes);
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width } = element.getBoundingClientRect();
    const inUnits = (pixels) => Math.round((pixels * SHEET.width * 10) / width) / 10;
    return [inUnits(clientX - left), inUnits(clientY - top)];
  }

  function finish(next, how) {
    pointer = null;
    change(next, how);
  }

  function change(next, how) {
    strokes = next;
    paint();
    onChange(strokes, { penDown: pointer !== null, ...how });
  }

  function paint() {
    const width = Math.round(element.clientWidth * devicePixelRatio);
    const scale = width / SHEET.width;
    if (!width) return;
    if (element.width !== width) element.width = width;
    element.height = Math.round(SHEET.height * scale); // which also wipes it
    const context = element.getContext("2d");
    context.scale(scale, scale);
    context.strokeStyle = getComputedStyle(element).color;
    context.lineWidth = pen;
    context.lineCap = context.lineJoin = "round";
    context.stroke(new Path2D(pathOf(strokes)));
  }

  function undo() {
    if (past.length) finish(past.pop(), { isUndo: true });
  }

  function clear() {
    if (strokes.length) past.push(strokes);
    finish([]);
  }

  return {
    element,
    undo,
    clear,
    /** Shows strokes, without calling `onChange`. They give way to the first real stroke. */
    load(given) {
      [strokes, loaded, pointer, past] = [given, given, null, given.length ? [[]] : []];
      paint();
    },
    setPen(width) {
      pen = width;
      paint();
    },
  };
}

/** Ctrl+Z undoes, and Esc or Delete clears, while the pad is on the page. */
export function listenForShortcuts({ element, undo, clear }) {
  addEventListener("keydown", (event) => {
    if (!element.isConnected || isTyping(event)) return;
    const isUndo = event.key?.toLowerCase() === "z" && (event.ctrlKey || event.metaKey);
    const action = isUndo ? undo : ["Escape", "Delete"].includes(event.key) && clear;
    if (!action) return;
    event.preventDefault();
    action();
  });
}
