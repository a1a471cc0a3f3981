// A random sample of what nobody would otherwise look at, to learn how far the result can be trusted.

import { button, field, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { wall } from "./wall.js";

const SIZES = [60, 150, 300, 1000];

export function spotCheck(batch, { onLookCloser }) {
  let [sample, isChecking] = [new Set(), false];
  const [result, refusal] = [h("p.statement", { "aria-live": "polite" }), complaint()];
  const size = select(SIZES.map((n) => [String(n), `${count(n)} fields`]));
  const draw = button("Draw a sample", () => refusal.over(drawSample));
  const resume = button("Check the rest of it", () => enter(), { class: "primary" });

  const wanted = (each) => sample.has(each.key) && !each.reviewed;
  const fields = wall(batch, { wanted, onLookCloser, onEmpty });

  function onEmpty() {
    setChecking(false);
    show();
  }

  async function drawSample() {
    await batch.drawSpotCheck(Number(size.value));
    enter();
  }

  function setChecking(is) {
    isChecking = is;
    fill(element, is ? fields.element : about);
  }

  function show() {
    const check = batch.summary?.spot_check;
    sample = new Set(check?.fields);
    if (isChecking) return fields.show();
    result.textContent = batch.isSaving ? "Saving…" : (check?.statement ?? "");
    resume.hidden = !batch.fields.some(wanted);
    draw.textContent = check ? "Draw another sample" : "Draw a sample";
    draw.classList.toggle("primary", !check);
  }

  function enter(options) {
    sample = new Set(batch.summary?.spot_check?.fields);
    setChecking(Boolean(options?.at) || batch.fields.some(wanted));
    if (isChecking) fields.enter(options);
    else show();
  }

  const about = h(
    ".stack.spot-check",
    h(
      "p",
      "Nobody looks at a field that was accepted or found blank. Check a random sample of those, ",
      "and the download will say how many of the rest may be wrong. A larger sample says it more exactly.",
    ),
    result,
    h(".row", resume, field("Size of the sample", size), draw),
    refusal.element,
  );
  const element = h("div");
  return { element, enter, show, leave: fields.leave, commit: fields.commit };
}
