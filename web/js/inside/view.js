// Inside: one digit, which can be redrawn and distorted, and every value that it gives rise to.

import { post, referenceTo } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { weightsOf } from "../api/weights.js";
import { distorted } from "../ink/distort.js";
import { EXAMPLES } from "../ink/examples.js";
import { drawingPad, listenForShortcuts } from "../ink/pad.js";
import { indexOfSmallest } from "../nets/vectors.js";
import { session } from "../session.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/notices.js";
import { pagedView } from "../ui/pages.js";
import { framePicture } from "../ui/raster.js";
import { lenet5Page } from "./lenet5-page.js";
import { nnetPage } from "./nnet-page.js";
import { distortionSliders } from "./sliders.js";
import { versionChoice } from "./version-choice.js";

export function insideView() {
  let specimen = null;

  const pages = { lenet5: lenet5Page(), nnet: nnetPage(explain) };
  const nets = Object.values(pages).map((page) => ({ page, choice: versionChoice(page, refresh) }));
  const pad = drawingPad({ label: "Digit to look into", pen: 22, onChange: drawn });
  listenForShortcuts(pad);
  const sliders = distortionSliders({ onInput: explain, onSettle: sweep });
  const seen = h(".frame");
  const available = () => nets.filter(({ choice }) => choice.chosen());

  const framing = newestOnly({
    ask: ({ strokes }, signal) => post("predict", { strokes, frame: true, log: false }, { signal }),
    show(reply, { strokes, penDown }) {
      if (!reply.frame) return;
      adopt((session.specimen = { reply, strokes }));
      explain();
      if (!penDown) sweep();
    },
    fail: report,
  });

  const explaining = newestOnly({
    ask: (pixels, signal) => Promise.all(available().map((net) => run(net, pixels, signal))),
    show(results, pixels) {
      fill(seen, framePicture(pixels, "What the networks see"));
      for (const { page, choice, reply, ...model } of results) {
        choice.show(reply, { isDigit: specimen.reply.verdict !== "not_a_digit" });
        page.element.classList.toggle("stale", !reply.activations);
        if (reply.activations) page.show({ ...model, activations: reply.activations });
      }
    },
    fail: report,
  });

  async function run({ page, choice }, pixels, signal) {
    const version = choice.chosen();
    const explain = page.element.isConnected;
    const target = explain ? page.target?.value : undefined;
    const body = { pixels, model: referenceTo(version), explain, target, log: false };
    const [reply, weights] = await Promise.all([
      post("predict", body, { signal }),
      explain && session.isAdmin ? weightsOf(version) : null,
    ]);
    return { page, choice, reply, weights, net: version.card.architecture };
  }

  function drawn(strokes, { penDown }) {
    if (penDown) framing.soon({ strokes, penDown });
    else framing.now({ strokes });
  }

  function adopt(next) {
    specimen = next;
    sliders.rest();
    pages.nnet.target.value = indexOfSmallest(specimen.reply.distances);
  }

  function explain() {
    if (specimen) explaining.soon(distorted(specimen.reply.frame, sliders.amounts()));
  }

  function sweep() {
    const named = ({ page, choice }) => ({
      label: page.label,
      model: referenceTo(choice.chosen()),
    });
    if (specimen) sliders.sweep(specimen.reply.frame, available().map(named));
  }

  function refresh() {
    explain();
    sweep();
  }

  const bench = h(
    ".bench",
    h(
      ".specimen",
      h(".sheet", pad.element),
      h(".stack", seen, button("Clear", pad.clear)),
      nets.map(({ choice }) => choice.element),
    ),
    sliders.element,
  );
  const view = pagedView("inside", ["Inside. ", h("em", "Every number, live.")], pages, bench);

  async function enter(page) {
    view.enter(page);
    if (session.service) await session.refresh(); // a version may have been made or promoted
    for (const { choice } of nets) choice.refresh();
    if (!available().length) return;
    if (specimen && specimen === session.specimen) return refresh();
    const strokes = session.specimen ? session.specimen.strokes : EXAMPLES.digit[0].strokes;
    pad.load(strokes ?? []);
    if (!session.specimen) return framing.now({ strokes });
    adopt(session.specimen);
    refresh();
  }

  return { element: view.element, enter };
}
