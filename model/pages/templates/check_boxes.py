"""The check boxes and the lines of bubbles on an upright form, blank or filled."""

from collections.abc import Iterator
from itertools import pairwise
from string import ascii_uppercase

import cv2
import numpy as np

from model.arrays import Floats, Ints, Mask, corners_of
from model.files.images import Picture
from model.imaging import resize
from model.limits import MAX_BUBBLES
from model.schema import DIGITS, Constraints, Field

_SIDE = 1600  # the lengths below are pixels of a page this long, at about 5.4 to a millimetre
_SMALLEST, _LARGEST = 11, 60
_LARGEST_SQUARE = 32  # a larger one is for a digit
_MOST_KINDS = 4  # of box on one form
_MOST_BOXES = 3000
_WIDEST_PITCH = 8  # of a line of bubbles, in bubbles
_COLUMN_LENGTHS = 10, 26, 27  # for the digits or the alphabet


def find_check_boxes(picture: Picture) -> list[Field]:
    """Each is named `tick` or `bubbles`. The choices are a guess, for a person to correct."""
    zoom = _SIDE / max(picture.grey.shape)
    grey = resize(picture.grey, zoom)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_LARGEST + 1,) * 2, np.uint8))
    dark = np.asarray(grey < 0.82 * paper)
    fields = []
    for _ in range(_MOST_KINDS):
        if (shape := _commonest_shape(dark)) is None:
            break
        boxes = _boxes_like(shape, dark)[:_MOST_BOXES]
        for members, constraints in _grouped(boxes, dark):
            start, end = boxes[members, :2].min(0), (boxes[members, :2] + boxes[0, 2:]).max(0)
            box = np.array([*start, *end - start])
            if len(members) > 3 or not _is_in_a_word(box, dark):
                corners = corners_of(tuple((box * picture.scale / zoom).round(1)))
                fields.append(Field(str(constraints.format), corners, constraints))
        dark = _without(boxes, dark)
    return fields


def _commonest_shape(dark: Mask) -> Mask | None:
    """The solid shape of one kind of box, from those that are empty: thin, closed outlines."""
    contours, tree = cv2.findContours(dark.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    solids: dict[tuple[int, ...], Mask] = {}
    for hole, (*_, parent) in zip(contours, tree[0] if contours else (), strict=True):
        *corner, width, height = box = cv2.boundingRect(contours[parent])
        fits = _SMALLEST <= min(width, height) <= max(width, height) <= _LARGEST
        if parent >= 0 and fits and len(solids) < _MOST_BOXES:
            solid = np.zeros((height, width), np.uint8)
            cv2.fillPoly(solid, [contours[parent] - corner], 1)
            if cv2.contourArea(cv2.convexHull(hole)) > 0.5 * solid.sum() and _is_a_box(solid > 0):
                solids[tuple(box)] = solid > 0
    boxes = np.array(list(solids), int).reshape(-1, 4)
    others = _without(boxes, dark)
    while len(boxes):
        alike = (np.abs(boxes[:, None, 2:] - boxes[:, 2:]) <= 0.05 * boxes[:, 2:] + 1).all(axis=2)
        chosen = alike[(alike @ boxes[:, 2:].prod(axis=1)).argmax()]
        kind, boxes = boxes[chosen], boxes[~chosen]
        usual = solids[tuple(kind[np.argsort(kind[:, 2:].prod(axis=1))[len(kind) // 2]])]
        # An o or a 0 is such an outline too, but most have another letter close beside them.
        is_apart = np.mean([_is_in_a_word(box, others) for box in kind]) < 0.4
        if is_apart and (len(kind) > 1 or len(usual) == usual.shape[1] > 1.5 * _SMALLEST):
            return usual
    return None


def _is_a_box(solid: Mask) -> bool:
    """Whether a shape is a circle, an oval, or a square too small for a digit."""
    height, width = solid.shape
    if min((solid == solid[::-1]).mean(), (solid == solid[:, ::-1]).mean()) < 0.92:
        return False
    if solid.mean() > 0.92:
        return bool(0.8 * height <= width <= min(1.25 * height, _LARGEST_SQUARE))
    return bool(solid.mean() > 0.7 and 0.82 * height <= width <= 2.5 * height)


def _without(boxes: Ints, dark: Mask) -> Mask:
    others = dark.copy()
    for x, y, width, height in boxes:
        others[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2] = False
    return others


def _is_in_a_word(box: Ints, dark: Mask) -> bool:
    x, _, width, height = box
    reach = round(0.3 * min(height, 24)) + 1
    sides = (x - reach, x - 2), (x + width + 2, x + width + reach)
    return bool(sum(_writing_beside(box, *side, dark).sum() for side in sides) > 0.2 * height)


def _writing_beside(box: Ints, left: int, right: int, dark: Mask) -> Mask:
    """The ink level with the box between two columns, without the rules that run past it."""
    _, y, _, height = box
    columns = slice(max(left, 0), max(right, 0))
    is_rule = dark[max(y - height // 4, 0) : y + 5 * height // 4, columns].all(axis=0)
    return dark[y : y + height, columns][:, ~is_rule]


def _boxes_like(shape: Mask, dark: Mask) -> Ints:
    """Where that outline is inked, with paper round it, as [boxes, 4]. Marked boxes fit too."""

    def grown(pixels: int) -> Mask:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(pixels) + 1,) * 2)
        change = cv2.dilate if pixels > 0 else cv2.erode
        return np.asarray(change(np.pad(shape, 4).view(np.uint8), disc) > 0)

    def share(ink: Mask, band: Mask) -> Floats:
        kernel = (band / band.sum()).astype(np.float32)
        return np.asarray(cv2.filter2D(ink.astype(np.float32), -1, kernel), np.float32)

    near_ink = cv2.dilate(dark.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    outline = grown(0) & ~grown(-2)
    inked, outside = share(near_ink, outline), share(dark, grown(4) & ~grown(2))
    fit = (inked + share(dark, outline) - outside) * (inked > 0.9) * (outside < 0.22)
    best_near = cv2.dilate(fit, np.ones(shape.shape, np.uint8))
    peaks = cv2.connectedComponentsWithStats(((fit == best_near) & (fit > 0)).view(np.uint8))[3][1:]
    size = np.array(shape.shape[::-1])
    starts = (np.rint(peaks).astype(int) - size // 2).clip(0, np.array(dark.shape[::-1]) - size)
    return np.column_stack([starts, np.tile(size, (len(starts), 1))])


def _grouped(boxes: Ints, dark: Mask) -> Iterator[tuple[list[int], Constraints]]:
    """The boxes of each field: a row of bubbles, a column, a grid of digits, or a lone box."""
    rows, columns = _lines(boxes, dark), _lines(boxes[:, [1, 0, 3, 2]], dark.T)
    row_of = {member: row for row in rows for member in row}
    taken: set[int] = set()
    for column in columns:
        row = row_of[column[len(column) // 2]]
        if column[0] in taken or not _is_one_question(column, row, boxes, dark):
            continue
        block = [
            each for each in columns if each[len(each) // 2] in row and len(each) == len(column)
        ]
        taken.update(*block)
        if len(column) == len(DIGITS) and 1 < len(block) <= MAX_BUBBLES // len(DIGITS):
            grid = Constraints(format="bubbles", boxes=len(block), direction="down")
            yield [member for each in block for member in each], grid
        else:
            yield from ((each, _line_of(len(each))) for each in block)
    for row in rows:
        if not taken.intersection(row) and len(row) <= MAX_BUBBLES:
            yield row, _line_of(len(row))


def _lines(boxes: Ints, dark: Mask) -> list[list[int]]:
    """The boxes in evenly spaced rows with no caption between them. A lone box is a row too."""
    following, pitches = {}, {}
    for index, (x, y, width, height) in enumerate(boxes):
        ahead = boxes[:, 0] - x
        ahead[(ahead < width / 2) | (np.abs(boxes[:, 1] - y) > 0.4 * height)] = 10 * _SIDE
        if (pitch := ahead.min()) <= _WIDEST_PITCH * width:
            between = _writing_beside(
                boxes[index], x + 5 * width // 4, x + pitch - width // 4, dark
            )
            if np.count_nonzero(between.any(axis=0)) <= width / 4:
                following[index], pitches[index] = int(ahead.argmin()), pitch
    lines, seen = [], set()
    for first in np.argsort(boxes[:, 0]).tolist():
        if first in seen:
            continue
        line = [first]
        while (next_ := following.get(line[-1])) is not None and next_ not in seen:
            pitch, usual = pitches[line[-1]], pitches[first]
            if not 0.8 * usual <= pitch <= 1.2 * min(usual, pitches.get(next_, usual)):
                break
            line.append(next_)
        seen.update(line)
        lines.append(line)
    return lines


def _is_one_question(column: list[int], row: list[int], boxes: Ints, dark: Mask) -> bool:
    """Whether the letters in the bubbles change down the column, or else its length suggests it."""

    def change(line: list[int]) -> float:
        insides = [
            cv2.resize(
                dark[y : y + h, x : x + w].astype(np.float32), (8, 8), None, 0, 0, cv2.INTER_AREA
            )[2:6, 2:6]
            for x, y, w, h in boxes[line]
        ]
        return float(np.quantile([np.abs(a - b).mean() for a, b in pairwise(insides)], 0.25))

    if not 2 < len(column) <= MAX_BUBBLES or len(row) == 1:
        return False
    if max(down := change(column), across := change(row)) > 0.08:
        return down > 1.3 * across
    gap_down, gap_across = (
        (boxes[line[1]] - boxes[line[0]])[axis] - boxes[0, 2 + axis]
        for axis, line in ((1, column), (0, row))
    )
    return len(column) in _COLUMN_LENGTHS and bool(gap_down < gap_across)


def _line_of(count: int) -> Constraints:
    if count == 1:
        return Constraints(format="tick")
    lettered = count <= len(ascii_uppercase) and count != len(DIGITS)
    choices = ascii_uppercase[:count] if lettered else map(str, range(count))
    return Constraints(format="bubbles", choices=tuple(choices))
