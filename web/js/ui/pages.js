import { fill, h } from "./dom.js";

/** An option from the page's address, as in #history/review?batch=NAME. */
export const linkedOption = (name) => new URLSearchParams(location.hash.split("?")[1]).get(name);

/**
 * A view made of pages, at #view/page. Each is {label, element, enter(), leave()}.
 * `beside` stays in place whichever page shows.
 */
export function pagedView(view, title, pages, beside) {
  const names = Object.keys(pages);
  const links = names.map((name) => h("a", { href: `#${view}/${name}` }, pages[name].label));
  const body = h("div");
  const tabs = h("nav.tabs", { "aria-label": "Pages" }, links);
  let current = null;

  function enter(wanted) {
    const name = names.includes(wanted) ? wanted : names[0];
    if (pages[name] !== current) {
      current?.leave?.();
      current = pages[name];
      fill(body, current.element);
    }
    links.forEach((link, i) => link.setAttribute("aria-current", names[i] === name && "page"));
    current.enter?.();
  }

  return {
    element: h(`section.${view}`, h(".title-row", h("h1", title), tabs), beside, body),
    enter,
    leave: () => current?.leave?.(),
  };
}
