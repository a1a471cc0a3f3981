// Building elements. A string always becomes a text node, so nobody's text is ever markup.

/** `h("p.note", {hidden: true, onclick}, "text", child)`. The attributes may be left out. */
export const h = (selector, ...rest) => build(selector, rest, (tag) => document.createElement(tag));

export const svg = (selector, ...rest) =>
  build(selector, rest, (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

/** Replaces the children. Arrays are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

function build(selector, rest, create) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The service's content security policy forbids the style attribute, but not the property.
    else if (name === "style") setStyle(element, value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

const isGiven = (value) => value != null && value !== false;

/** Whether a key press belongs to a field or a dialog, and so is no shortcut. */
export const isTyping = ({ target }) =>
  Boolean(target.closest?.("dialog, select, input:not([type=radio], [type=range], [type=file])"));

/** `redraw`, but put off while a button is down: what is replaced in mid-click gets no click. */
export function betweenClicks(redraw) {
  let [isPressed, isOwed] = [false, false];

  function release() {
    isPressed = false;
    if (isOwed) redraw();
    isOwed = false;
  }

  addEventListener("pointerdown", ({ button }) => (isPressed = button === 0));
  for (const end of ["pointerup", "pointercancel", "blur"])
    addEventListener(end, () => setTimeout(release));
  return () => (isPressed ? (isOwed = true) : redraw());
}

/** The browser asks before the page is left while `hasWork()`, unless its key is handed over. */
export function warnBeforeLeaving(hasWork) {
  const warn = (event) => hasWork() && event.preventDefault();
  addEventListener("beforeunload", warn);
  addEventListener("handedover", () => removeEventListener("beforeunload", warn));
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** An <img> of a blob, which holds on to its address only until it has loaded. */
export function imageOf(blob, alt) {
  const src = URL.createObjectURL(blob);
  const release = () => URL.revokeObjectURL(src);
  return h("img", { src, alt, onload: release, onerror: release });
}
