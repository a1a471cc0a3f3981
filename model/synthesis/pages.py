"""Whole pages whose truth is known, for tests, benchmarks and the sample: a form and a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from model.arrays import Box, Floats, Pixels, corners_of, runs_of
from model.schema import Cell
from model.synthesis.page_canvas import Canvas, Ruling

Kind = Literal["box", "comb", "underline", "cell"]
Walls = Literal["all", "inner", "rows", "columns"]

FORM_PARTS = ("q1", "q2", "q3", "q4", "q5", "q6")  # they add up to the field `total`

_A4 = 1240, 1754  # at 150 dots an inch
_MARGIN = 100
_TREES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Willow")


@dataclass(frozen=True)
class Truth:
    """One field or cell as it was drawn."""

    kind: Kind
    text: str
    corners: Floats  # [4, 2], clockwise from the writing's top left
    printed: bool = False
    boxes: int | None = None
    span: tuple[int, int] = (1, 1)  # rows, columns

    @property
    def box(self) -> Box:
        (x, y), (width, height) = self.corners.min(axis=0), np.ptp(self.corners, axis=0)
        return float(x), float(y), float(width), float(height)


@dataclass(frozen=True)
class GeneratedPage:
    pixels: Pixels  # [height, width, 3]
    fields: Mapping[str, Truth]  # a table's cells have the names that the reader gives them

    def encoded(self, suffix: str = ".png") -> bytes:
        return cv2.imencode(suffix, self.pixels[..., ::-1])[1].tobytes()


def form_page(seed: int = 0, *, filled: bool = True, miscount: int = 0) -> GeneratedPage:
    """The same form whatever the seed, which chooses what is written on it and in whose hand.

    The total is out by `miscount`.
    """
    rng = np.random.default_rng(seed)
    canvas = Canvas(*_A4, rng)
    fields: dict[str, Truth] = {}

    def add(name: str, kind: Kind, box: Box, text: str, boxes: int | None = None) -> None:
        x, y, width, height = box
        text = text if filled else ""
        fields[name] = Truth(kind, text, np.array(corners_of(box)), boxes=boxes)
        if kind == "underline":
            canvas.rule((x, y + height), (x + width, y + height))
        elif kind != "cell":
            canvas.frame(box)
        if boxes is None:
            canvas.write(text, box)
            return
        pitch = width / boxes
        for place in range(boxes):
            canvas.rule((x + place * pitch, y), (x + place * pitch, y + height))
            canvas.write(text[place : place + 1], (x + place * pitch, y, pitch, height))

    canvas.print("Examination mark sheet", (_MARGIN, 130), 48, bold=True)
    canvas.print("Write clearly in dark ink, and keep inside the boxes.", (_MARGIN, 195), 24)
    for caption, level in (("Candidate number", 300), ("Room", 400), ("Minutes taken", 500)):
        canvas.print(caption, (_MARGIN, level), 26)
    add("candidate", "comb", (400, 270, 324, 60), f"{rng.integers(10**6):06}", 6)
    add("room", "box", (400, 370, 180, 60), str(rng.integers(100, 500)))
    add("minutes", "underline", (400, 470, 240, 50), str(rng.integers(40, 120)))
    canvas.print("Extra sheets", (760, 400), 26)
    add("extra_sheets", "box", (960, 370, 180, 60), "")

    marks = rng.integers(0, 21, len(FORM_PARTS))
    topics = ("Fractions", "Equations", "Geometry", "Graphs", "Probability", "Proof", "Total")
    top, pitch, split, right = 620, 70, 900, _A4[0] - _MARGIN
    canvas.print("Question", (_MARGIN + 20, top + pitch / 2), 26, bold=True)
    canvas.print("Mark", (split + 20, top + pitch / 2), 26, bold=True)
    rows = zip((*FORM_PARTS, "total"), topics, (*marks, marks.sum() + miscount), strict=True)
    for row, (name, topic, mark) in enumerate(rows, 1):
        canvas.print(topic, (_MARGIN + 20, top + (row + 0.5) * pitch), 26, bold=name == "total")
        add(name, "cell", (split, top + row * pitch, right - split, pitch), str(mark))
    bottom = top + (len(topics) + 1) * pitch
    for level in range(top, bottom + 1, pitch):
        canvas.rule((_MARGIN, level), (right, level))
    for side in (_MARGIN, split, right):
        canvas.rule((side, top), (side, bottom))

    canvas.print("Each question carries twenty marks. Check the total twice.", (_MARGIN, 1260), 24)
    canvas.print("Marker number", (_MARGIN, 1400), 26)
    add("marker", "underline", (400, 1370, 240, 50), str(rng.integers(10, 100)))
    canvas.print("Return this sheet to the examinations office.", (_MARGIN, 1620), 22)
    return GeneratedPage(canvas.pixels, fields)


def table_page(
    seed: int = 0,
    *,
    rows: int = 12,
    columns: int = 6,
    ruling: Ruling = "solid",
    walls: Walls = "all",
    merged: bool = False,
    empty: float = 0.15,
) -> GeneratedPage:
    """A ruled list with printed headings and names, on a page just large enough for it.

    `merged` puts a row above the headings, in which one cell stands over all the marks and the
    first reaches down a row. `walls` says which rules are drawn; `inner` leaves out the frame.
    """
    rng = np.random.default_rng(seed)
    xs = [_MARGIN, *(_MARGIN + 220 + 130 * column for column in range(columns))]
    ys = [2 * _MARGIN + 52 * row for row in range(rows + 1)]
    canvas = Canvas(xs[-1] + _MARGIN, ys[-1] + _MARGIN, rng)
    canvas.print("Seedlings counted", (_MARGIN, _MARGIN), 36, bold=True)

    spans = {(0, 0): (2, 1), (0, 1): (1, columns - 1)} if merged else {}
    owner = np.arange(rows * columns).reshape(rows, columns)
    for (row, column), (down, across) in spans.items():
        owner[row : row + down, column : column + across] = owner[row, column]
    fields = {}
    for first in np.unique(owner):
        row, column = divmod(int(first), columns)
        down, across = span = spans.get((row, column), (1, 1))
        box = xs[column], ys[row], xs[column + across] - xs[column], ys[row + down] - ys[row]
        text = _printed_in(row, column, merged)
        if printed := bool(text):
            canvas.print(text, (box[0] + 14, box[1] + box[3] / 2), 22, bold=row <= merged)
        elif rng.random() >= empty:
            text = str(rng.integers(100)) + (".5" if rng.random() < 0.15 else "")
            canvas.write(text, box)
        name = Cell(1, row + 1, column + 1).name
        fields[name] = Truth("cell", text, np.array(corners_of(box)), printed, span=span)

    framed = np.pad(owner, 1, "edge") if walls == "inner" else np.pad(owner + 1, 1)
    if walls != "columns":
        for y, parted in zip(ys, np.diff(framed[:, 1:-1], axis=0) != 0, strict=True):
            for start, end in runs_of(parted):
                canvas.rule((xs[start], y), (xs[end], y), ruling)
    if walls != "rows":
        for x, parted in zip(xs, np.diff(framed[1:-1].T, axis=0) != 0, strict=True):
            for start, end in runs_of(parted):
                canvas.rule((x, ys[start]), (x, ys[end]), ruling)
    return GeneratedPage(canvas.pixels, fields)


def _printed_in(row: int, column: int, merged: bool) -> str:
    if (row, column) == (0, 0):
        return "Species"
    if merged and row == 0:
        return "Counts"
    if row == merged:
        return f"Plot {column}"
    return _TREES[(row - 1 - merged) % len(_TREES)] if column == 0 else ""
