// <inkdigit-pad>: the drawing pad as a form control, for any page. docs/web.md describes it.

import { post } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { Problem } from "../api/problem.js";
import { drawingPad } from "../ink/pad.js";
import { simplified } from "../ink/strokes.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { asLabel, oneLine, reasonFor, textOf } from "../ui/format.js";
import { numberEntry } from "../ui/number-entry.js";
import { constraintsOf, faultIn, RULES } from "./constraints.js";
import { STYLES } from "./styles.js";

const HOME = new URL("../../", import.meta.url).href;
const PENS = { digit: 15, number: 7 };
const UNREACHABLE = "The service cannot be reached, or does not allow this site.";
const RETRY_MS = 5000;
const KEEPALIVE_BYTES = 60_000; // browsers send at most 64 KiB in all from a page that is closing
const TOLERANCES = [0.5, 1, 2, 4]; // in the pad's units, and all narrower than its pen
const PROPERTIES = ["name", "required", "disabled", "value"];

class InkdigitPad extends HTMLElement {
  static formAssociated = true;
  static observedAttributes = ["label", "mode", "required", "value", ...RULES];

  /** The service's last reply for what is on the pad, or null. */
  answer = null;
  #internals = this.attachInternals();
  #strokes = [];
  #pending = null; // why the value cannot be submitted yet
  #isSettled = false; // whether a person has typed or confirmed the value
  #logged = null;
  #retry = null;
  #leaveForm = null;

  #pad = drawingPad({
    label: "Drawing pad",
    pen: PENS.number,
    onChange: (...change) => this.#drawn(...change),
  });
  #entry = numberEntry({
    part: "input",
    oninput: (event) => this.#typed(event),
    onkeydown: (event) => this.#pressed(event),
  });
  #label = h("span");
  #status = h("p", { part: "status", role: "status" });
  #confirm = button("That is right", () => this.#settle(this.#entry.input.value), {
    part: "button",
    hidden: true,
  });
  #fields = h("fieldset");

  #answers = newestOnly({
    ask: (strokes, signal) => this.#ask(strokes, { log: false }, { signal }),
    show: (reply) => this.#answered(reply),
    fail: (error) => this.#failed(error),
  });

  constructor() {
    super();
    const tool = (label, action) => button(label, action, { part: "button" });
    this.#pad.element.setAttribute("part", "pad");
    this.#fields.append(
      this.#pad.element,
      h(
        ".row",
        h("label", this.#label, this.#entry.input),
        this.#confirm,
        tool("Undo", this.#pad.undo),
        tool("Clear", this.#pad.clear),
      ),
      this.#entry.signs,
      this.#status,
    );
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [STYLES];
    root.append(this.#fields, h("slot", { hidden: true, onslotchange: () => this.#takeOver() }));
    this.#configure();
  }

  connectedCallback() {
    this.#takeOver();
    // A property that was set before this script loaded hides the accessor of that name.
    for (const name of PROPERTIES.filter((name) => Object.hasOwn(this, name))) {
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
  }

  get name() {
    return this.getAttribute("name") ?? "";
  }

  set name(name) {
    this.setAttribute("name", name);
  }

  get required() {
    return this.hasAttribute("required");
  }

  set required(isRequired) {
    this.toggleAttribute("required", Boolean(isRequired));
  }

  get disabled() {
    return this.hasAttribute("disabled");
  }

  set disabled(isDisabled) {
    this.toggleAttribute("disabled", Boolean(isDisabled));
  }

  get value() {
    return this.#entry.input.value.trim();
  }

  set value(text) {
    this.#wipe();
    this.#show(String(text ?? ""));
  }

  get form() {
    return this.#internals.form;
  }

  get validity() {
    return this.#internals.validity;
  }

  get validationMessage() {
    return this.#internals.validationMessage;
  }

  checkValidity() {
    return this.#internals.checkValidity();
  }

  reportValidity() {
    return this.#internals.reportValidity();
  }

  focus(options) {
    this.#entry.input.focus(options);
  }

  attributeChangedCallback(name, _, value) {
    if (name === "value") this.value = value;
    this.#configure();
    if (this.#strokes.length && (name === "mode" || RULES.includes(name)))
      this.#drawn(this.#strokes, {});
  }

  formAssociatedCallback(form) {
    this.#leaveForm?.abort();
    const { signal } = (this.#leaveForm = new AbortController());
    form?.addEventListener("submit", () => this.#log(), { signal });
  }

  formResetCallback() {
    this.value = this.getAttribute("value");
  }

  formStateRestoreCallback(text) {
    this.value = text;
  }

  formDisabledCallback(isDisabled) {
    this.#fields.disabled = isDisabled;
  }

  /** An <input> inside the element is the form's field for as long as this script has not loaded. */
  #takeOver() {
    const input = this.querySelector("input");
    if (!input) return;
    if (input.defaultValue) this.setAttribute("value", input.defaultValue);
    for (const name of PROPERTIES) if (input[name]) this[name] = input[name];
    const hadFocus = input.matches(":focus");
    input.remove();
    if (hadFocus) this.focus();
  }

  get #mode() {
    return this.getAttribute("mode") === "digit" ? "digit" : "number";
  }

  #configure() {
    this.#label.textContent = this.getAttribute("label") ?? "Write above, or type";
    this.#pad.setPen(PENS[this.#mode]);
    this.#validate();
  }

  #ask(strokes, options, more) {
    const root = `${(this.getAttribute("service") ?? HOME).replace(/\/$/, "")}/api/v1/`;
    const { choices, ...forNumbers } = constraintsOf(this);
    const [route, rules] = this.#mode === "digit" ? ["predict", {}] : ["read", forNumbers];
    return post(
      route,
      { strokes, choices, ...rules, ...options },
      { root, key: this.getAttribute("api-key") ?? this.getAttribute("key") ?? "", ...more },
    );
  }

  #drawn(strokes, { penDown }) {
    [this.#strokes, this.answer] = [strokes, null];
    this.#answers.cancel();
    if (!strokes.length) return this.#settle("");
    this.#show("", { status: "Reading…", pending: "The writing has not been read yet." });
    if (!penDown) this.#answers.now(strokes);
  }

  #answered(reply) {
    this.answer = reply;
    const text = oneLine(textOf(reply));
    if (reply.verdict === "accepted") this.#show(text, { status: `Read as ${text}.` });
    else {
      const advice = `${reasonFor(reply.reason)} ${text ? `Is it ${text}?` : "Write it again, or type it."}`;
      this.#show(text, { status: advice, pending: advice });
    }
    this.#emit("inkdigit-answer", reply);
    this.#changed();
  }

  #failed(error) {
    if (!(error instanceof Problem)) throw error;
    const message = error.code === "unreachable" ? UNREACHABLE : error.message;
    const advice = `${message} You can type it instead.`;
    this.#show("", { status: advice, pending: advice });
    if (error.isPassing && error.status !== 401 && this.isConnected)
      this.#retry = setTimeout(this.#answers.now, RETRY_MS, this.#strokes);
    this.#emit("inkdigit-error", { code: error.code, message });
  }

  #typed(event) {
    event.stopPropagation();
    this.#answers.cancel();
    this.#settle(this.#entry.input.value);
  }

  #pressed(event) {
    if (event.key !== "Enter") return;
    if (this.#confirm.hidden) this.form?.requestSubmit();
    else this.#confirm.click();
  }

  /** A person has typed it or confirmed it. */
  #settle(text) {
    this.#show(text, { isSettled: true });
    this.#changed();
  }

  #show(text, { status = "", pending = null, isSettled = false } = {}) {
    clearTimeout(this.#retry);
    if (this.#entry.input.value !== text) this.#entry.input.value = text;
    [this.#status.textContent, this.#pending, this.#isSettled] = [status, pending, isSettled];
    this.#confirm.hidden = !(pending && text);
    this.#validate();
  }

  #validate() {
    const text = this.value;
    const isMissing = !text && this.required;
    const fault =
      this.#pending ??
      (isMissing ? "Write or type a number." : text && faultIn(asLabel(text), this));
    const flags = { valueMissing: isMissing, customError: Boolean(fault) && !isMissing };
    // This is also what Back restores, so a guess must not be in it.
    this.#internals.setFormValue(this.#pending ? "" : text);
    this.#internals.setValidity(
      flags,
      fault || undefined,
      this.#fields.parentNode ? this.#entry.input : undefined,
    );
  }

  #wipe() {
    this.#answers.cancel();
    this.#pad.load((this.#strokes = []));
    this.answer = null;
  }

  /** Nothing is stored before the form is submitted, and then only on request. */
  async #log() {
    const strokes = this.#strokes;
    const label = this.#isSettled ? asLabel(this.value) : null;
    const entry = JSON.stringify([strokes, label]);
    if (!this.hasAttribute("log") || !strokes.length || this.#logged === entry) return;
    if (this.matches(":disabled")) return;
    this.#logged = entry;
    const [batch, reference] = [this.getAttribute("batch"), this.getAttribute("reference")];
    const options = { batch, reference, label };
    const pads = [...this.form.elements].filter((each) => each.matches("inkdigit-pad[log]"));
    const room =
      KEEPALIVE_BYTES / pads.length - JSON.stringify([options, constraintsOf(this)]).length;
    const fitting = fittedInto(room, strokes);
    try {
      await this.#ask(fitting ?? strokes, options, { keepalive: Boolean(fitting) });
    } catch ({ code, message }) {
      this.#logged = null;
      this.#emit("inkdigit-error", { code, message });
    }
  }

  #changed() {
    for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, { bubbles: true }));
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

/** The strokes in so many bytes of JSON, with fewer points if need be; undefined if they cannot be. */
function fittedInto(bytes, strokes) {
  const simpler = TOLERANCES.map((within) => strokes.map((stroke) => simplified(stroke, within)));
  return [strokes, ...simpler].find((each) => JSON.stringify(each).length <= bytes);
}

customElements.define("inkdigit-pad", InkdigitPad);
