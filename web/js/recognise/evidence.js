// Why the answer is what it is: the frame that the net saw, and its distances.

import { referenceTo } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { session } from "../session.js";
import { button } from "../ui/controls.js";
import { distanceBars } from "../ui/distances.js";
import { fill, h } from "../ui/dom.js";
import { confidence, NET_NAMES, textOf, VERDICTS } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { framePicture } from "../ui/raster.js";
import { askRival } from "./asking.js";

const SEEN = "What the network saw";
const scaleNote = (...more) =>
  h("p.scale-note", "Distance to each ideal digit. ", h("b", "Shorter is better."), more);

export function digitEvidence() {
  const [frame, source] = [h(".frame"), h("span")];
  const columns = [netColumn("LeNet-5"), netColumn("NNet")];
  const rivals = newestOnly({
    ask: askRival,
    show: columns[1].show,
    fail(error) {
      columns[1].show(null);
      report(error);
    },
  });
  const seen = h("a.seen", { href: "#inside" }, frame, h("span", "Look inside"));
  return {
    seen,
    element: h(
      ".evidence",
      h(
        ".columns",
        columns.map(({ element }) => element),
      ),
      scaleNote(source),
    ),
    show(reply, { isPreview = false } = {}) {
      fill(frame, reply?.frame && framePicture(reply.frame, SEEN));
      columns[0].show(reply);
      source.textContent = reply ? ` The answer is from ${referenceTo(reply.model)}.` : "";
      if (reply?.distances && !isPreview) return rivals.soon(reply);
      rivals.cancel();
      columns[1].show(null);
    },
  };
}

function netColumn(usualName) {
  const [name, says] = [h("h2", usualName), h("span")];
  const bars = distanceBars("Distances");
  return {
    element: h("section.net", h("header", name, says), bars.element),
    show(reply) {
      if (reply) name.textContent = NET_NAMES[session.kindOf(reply.model.name)] ?? usualName;
      name.title = reply ? `${reply.model.name}, version ${reply.model.version}` : "";
      bars.element.setAttribute("aria-label", `${name.textContent} distances`);
      bars.show(reply?.distances);
      fill(says, reply && summary(reply));
    },
  };
}

const summary = (reply) =>
  reply.digit === null
    ? VERDICTS[reply.verdict]
    : [h("b", textOf(reply)), ` ${confidence(reply.confidence)}`];

export function numberEvidence() {
  const [strip, characters] = [h(".strip"), h(".characters")];
  const bars = distanceBars("The character's distances", "0123456789.,-");
  const element = h(
    ".evidence",
    h(
      ".columns",
      h("section.net", h("header", h("h2", "Characters")), characters, strip),
      h("section.net", h("header", h("h2", "Distances")), bars.element),
    ),
    scaleNote(),
  );

  function show(reply) {
    const found = reply?.lines.flatMap((line) => line.characters) ?? [];
    const buttons = found.map((character) =>
      button([h("b", character.text), " ", confidence(character.confidence)], () =>
        pick(character),
      ),
    );
    function pick(character) {
      buttons.forEach((each, i) => each.setAttribute("aria-pressed", found[i] === character));
      bars.show(character?.distances);
    }
    fill(characters, buttons);
    fill(strip, reply?.frame && [framePicture(reply.frame, SEEN), h("span", SEEN)]);
    pick([...found].sort((a, b) => a.confidence - b.confidence)[0]);
  }

  return { element, show };
}
