// What a newcomer is told above the pad: how they stand, and where to go next.

import { session } from "../session.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

export function welcome(askForKey) {
  let [cameByLink, isDismissed] = [false, false];
  const element = h(".welcome", { role: "note", hidden: true });
  const dismiss = button("Dismiss", () => (element.hidden = isDismissed = true), {
    class: "quiet",
  });
  const documents = () => h("a", { href: "#documents" }, "Documents");

  const signedIn = () => [
    "The link has signed this browser in, until you choose Key and Forget it. Draw a digit here, or read whole forms and tables under ",
    documents(),
    ".",
  ];
  const keyless = () => [
    "Draw a digit: that needs no key. ",
    documents(),
    " reads whole forms and tables, once you ",
    button("use a key or a link", askForKey, { class: "quiet" }),
    ".",
  ];

  return {
    element,
    noteLink: () => ([cameByLink, isDismissed] = [true, false]),
    show(isWanted) {
      const words = session.service?.keyless
        ? keyless
        : cameByLink && session.may("client") && signedIn;
      element.hidden = !isWanted || !words || isDismissed;
      fill(element, !element.hidden && [h("p", words()), dismiss]);
    },
  };
}
