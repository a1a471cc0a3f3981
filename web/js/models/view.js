import { h } from "../ui/dom.js";

export const modelsView = () => ({ element: h("section") });
