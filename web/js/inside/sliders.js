// A slider for each distortion. Beneath it, a strip for each network shows where that one breaks.

import { post } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { distorted, DISTORTIONS, stopsOf } from "../ink/distort.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/notices.js";

const ROOMY = "(min-width: 700px)";

export function distortionSliders({ onInput, onSettle }) {
  const sliders = Object.entries(DISTORTIONS).map(([name, kind]) => slider(name, kind));
  const amounts = () =>
    Object.fromEntries(sliders.map(({ name, input }) => [name, input.valueAsNumber]));

  const rest = () => sliders.forEach((each) => each.reset());

  function reset() {
    rest();
    onInput();
    onSettle();
  }

  const sweeps = newestOnly({
    ask({ frame, nets }, signal) {
      const along = ({ name, stops }) =>
        stops.map((stop) => distorted(frame, { ...amounts(), [name]: stop }));
      const items = [frame, ...sliders.flatMap(along)].map((pixels) => ({ pixels }));
      const ask = ({ model }) => post("predict/batch", { items, model, log: false }, { signal });
      return Promise.all(nets.map(ask));
    },
    show(replies, { nets }) {
      const queues = replies.map(({ results }) => results.slice(1));
      for (const { stops, strips } of sliders) {
        const strip = (net, i) =>
          sweepStrip(net.label, replies[i].results[0], queues[i].splice(0, stops.length));
        fill(strips, nets.map(strip));
      }
    },
    fail: report,
  });

  const element = h(
    "details.sliders",
    { open: matchMedia(ROOMY).matches, oninput: onInput, onchange: onSettle },
    h("summary", h("h2", "Try to break it")),
    h(
      ".stack",
      h(
        "p.note",
        "Centring is off. Under each slider, LeNet-5 and then the NNet: ",
        "solid while the answer holds, hatched if unsure, red once it changes.",
      ),
      sliders.map((each) => each.element),
      button("Reset the sliders", reset),
    ),
  );
  return { element, amounts, rest, sweep: (frame, nets) => sweeps.now({ frame, nets }) };
}

function slider(name, kind) {
  const { label, min, max, step, rest, unit } = kind;
  const input = h("input", { type: "range", min, max, step, value: rest, oninput: showAmount });
  const [amount, strips] = [h("span.code", { "aria-hidden": true }), h("div")];

  function showAmount() {
    const sign = min < 0 && input.value > 0 ? "+" : "";
    amount.textContent = sign + input.value.replace("-", "−") + unit;
  }

  function reset() {
    input.value = rest;
    showAmount();
  }

  showAmount();
  const element = h(".slider", h("label", h("span", label), amount, input), strips);
  return { name, stops: stopsOf(kind), element, input, strips, reset };
}

function sweepStrip(net, undistorted, results) {
  const holds = ({ digit }) => digit === undistorted.digit;
  const cell = (result) =>
    holds(result)
      ? h(result.verdict === "accepted" ? "i.holds" : "i.wavers")
      : h("i.breaks", result.digit ?? "·");
  const summary = `${net} holds at ${results.filter(holds).length} of ${results.length} stops`;
  return h(".sweep", { role: "img", "aria-label": summary, title: summary }, results.map(cell));
}
