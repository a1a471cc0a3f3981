import { fill, h } from "./dom.js";

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** A button that shows the key that does the same. */
export const keyed = (label, key, onclick, attributes) =>
  button([label, h("kbd", { "aria-hidden": true }, key)], onclick, attributes);

export const field = (label, control) => h("label.field", h("span", label), control);

export const checkbox = (label, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), label);

/** `options` are [value, label] pairs. */
export const select = (options, attributes = {}) => setOptions(h("select", attributes), options);

/** Keeps the choice, if it is still on offer. */
export function setOptions(element, options) {
  const chosen = element.value;
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return fill(element, options.map(option));
}

/** Radio buttons that look like one switch. */
export function segmented(label, options, onChange) {
  const choice = ([value, text], index) =>
    h("label", h("input", { type: "radio", name: label, value, checked: index === 0 }), text);
  const element = h(
    ".segmented",
    { role: "radiogroup", "aria-label": label, onchange: (event) => onChange(event.target.value) },
    options.map(choice),
  );
  return { element, choose: (value) => element.querySelector(`[value="${value}"]`).click() };
}

/** A form whose submission stays on the page. */
export function form(selector, onSubmit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    onSubmit(event.target);
  }
  return h(`form${selector}`, { onsubmit }, children);
}

/** A column is its heading, or {number: heading} to be set flush right. Rows are <tr>s. */
export function table(label, columns, rows) {
  const heading = (column) =>
    h(column.number ? "th.number" : "th", { scope: "col" }, column.number ?? column);
  return h(
    ".scroller",
    { tabindex: 0, role: "region", "aria-label": label },
    h("table", h("thead", h("tr", columns.map(heading))), h("tbody", rows)),
  );
}

/** Opens a dialog, which leaves the page when it closes. It closes when its screen is left. */
export function openDialog(selector, title, ...content) {
  const close = button("Close", () => dialog.close(), { class: "quiet" });
  const dialog = h(
    `dialog${selector}`,
    { "aria-label": title, onclose: () => dialog.remove() },
    h(".stack", h("header.spread", h("h2", title), close), content),
  );
  addEventListener("hashchange", () => dialog.close(), { once: true });
  document.body.appendChild(dialog).showModal();
  return dialog;
}

export const figure = (title, caption, ...content) =>
  h("section.figure", h("header", h("h2", title), caption && h("p", caption)), content);
