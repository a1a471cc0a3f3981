import { h } from "../ui/dom.js";

export const historyView = () => ({ element: h("section") });
