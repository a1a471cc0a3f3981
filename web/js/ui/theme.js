// Canvases take their colours from the style sheet, and are told when those change.

const colours = new Map();

/** The custom property `--name`, which has to be #rrggbb, as [r, g, b]. */
export function colour(name) {
  if (!colours.has(name)) {
    const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
    colours.set(
      name,
      hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)),
    );
  }
  return colours.get(name);
}

export function repaintOnThemeChange() {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    colours.clear();
    repaint();
  });
  addEventListener("hashchange", repaint); // a view that was away has missed any change
}

function repaint() {
  for (const canvas of document.querySelectorAll("canvas")) {
    canvas.dispatchEvent(new Event("repaint"));
  }
}
