import { h } from "../ui/dom.js";

export const insideView = () => ({ element: h("section") });
