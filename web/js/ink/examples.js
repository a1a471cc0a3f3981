// Things to try. No person wrote them: they are curves through the points below, and the
// photographs are those curves on generated paper (see docs/web.md).

import { fitted, smoothed } from "./strokes.js";

// Each glyph is about 60 wide and 100 tall. A stroke is its points, as x y x y …
const GLYPHS = {
  1: ["8 24 20 14 30 1 28 30 23 68 20 100"],
  2: ["6 26 16 6 38 0 54 14 48 42 26 74 5 96 6 84 24 86 44 98 66 92"],
  3: ["8 14 28 1 50 6 50 28 24 46 48 50 60 70 48 93 22 100 2 88"],
  4: ["28 2 16 34 2 62 26 63 66 58", "52 22 47 60 42 102"],
  5: ["18 4 14 24 9 46 32 38 54 52 54 80 32 99 4 90", "18 4 40 3 64 -1"],
  7: ["2 8 28 4 58 1 52 18 34 58 22 100", "14 56 36 52 60 50"],
  8: ["52 14 36 0 14 8 13 30 34 50 52 72 44 96 18 100 6 82 22 58 46 34 56 12"],
  9: ["52 12 34 0 10 12 4 36 20 48 42 36 54 10 50 44 44 76 36 102"],
  ".": ["4 96 6 98"],
  // Half-way between a 4 and a 9.
  "?": ["34 2 14 16 4 40 18 50 40 40 52 10 49 50 44 102"],
  "*": ["30 0 52 96 -12 36 76 34 6 98 30 0"],
};
const GAP = 16;

function written(text) {
  let left = 0;
  const strokes = [...text].flatMap((character) => {
    const glyph = GLYPHS[character].map((stroke) => pointsOf(stroke, left));
    left = Math.max(...glyph.flat().map(([x]) => x)) + GAP;
    return glyph.map((stroke) => smoothed(stroke));
  });
  return fitted(strokes);
}

const pointsOf = (stroke, left) =>
  stroke.match(/\S+ \S+/g).map((pair) => {
    const [x, y] = pair.split(" ").map(Number);
    return [left + x, y];
  });

export const EXAMPLES = {
  digit: [
    { name: "A three", strokes: written("3") },
    { name: "A crossed seven", strokes: written("7") },
    { name: "A four or a nine", strokes: written("?") },
    { name: "A doodle", strokes: written("*") },
    { name: "A generated photo of a five", photo: "examples/digit.jpg" },
  ],
  number: [
    { name: "A year", strokes: written("1998") },
    { name: "A decimal", strokes: written("3.14") },
    { name: "Five digits", strokes: written("57238") },
    { name: "A generated photo of a number", photo: "examples/number.jpg" },
  ],
};
