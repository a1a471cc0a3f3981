"""Whether a placed template really lies on the page: field by field, and as a whole."""

from collections.abc import Collection
from enum import IntEnum
from itertools import compress

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from model.arrays import Floats, Mask
from model.imaging import blur, halve, resize
from model.pages.templates.registration import Registration
from model.pages.templates.sheet_print import PITCH

_RULE_SEEN = 0.5  # the share of each stretch of a field's frame that has to be found
_SAME_LETTERING = 0.55  # the least correlation
_MARGIN = 0.08
_WRONG_PLACE_MARGIN = 0.2  # nearby handwriting can make a similar caption fit a little better


class _Caption(IntEnum):
    """What the lettering in a field's row, or its column, says of the field's place."""

    ELSEWHERE = 0
    NOTHING = 1
    HERE = 2


def confirmed_fields(placed: Registration, names: Collection[str]) -> set[str]:
    """The fields whose frame is there, and whose captions fit no other row or column better.

    Without a caption, rows are told apart only by counting from the table's end. So such a field
    is confirmed only if every other field of its column is.
    """
    sheet = placed.sheet
    boxes = np.array([sheet.boxes[name] for name in names]).reshape(-1, 4)
    slack = np.ones((2 * max(2, round(0.1 * sheet.field_height)) + 1,) * 2, np.uint8)
    inked = cv2.dilate((placed.print > 0.1).view(np.uint8), slack) > 0
    horizontal, vertical = sheet.rules
    ours, theirs = (blur(halve(each * sheet.lettering), 0.7) for each in (sheet.fine, placed.print))
    rows = horizontal, inked, ours, theirs, boxes
    columns = vertical.T, inked.T, ours.T.copy(), theirs.T.copy(), boxes[:, [1, 0, 3, 2]]

    fitting, uncaptioned = np.ones(len(boxes), bool), []
    for rules, marks, lettering, page, each in (rows, columns):
        captions = np.array([_caption(lettering, page, box / 2) for box in each])
        fitting &= np.array([_is_ruled(rules, marks, box) for box in each], bool)
        fitting &= captions != _Caption.ELSEWHERE
        uncaptioned.append((captions == _Caption.NOTHING)[:, None] & _one_above_another(each))
    depends_on = uncaptioned[0] | uncaptioned[1]
    return set(compress(names, fitting & ~(depends_on & ~fitting).any(axis=1)))


def lettering_found(placed: Registration) -> float:
    """The share of the sheet's lettering that the page has too, weighted by nearness to fields."""
    sheet, side = placed.sheet, PITCH // 2
    ours, theirs = sheet.fine * sheet.lettering, placed.print * sheet.lettering
    both, own, other, mean, other_mean = (
        resize(each, 1 / side) for each in (ours * theirs, ours**2, theirs**2, ours, theirs)
    )
    spread = np.sqrt(np.maximum((own - mean**2) * (other - other_mean**2), 1e-8))
    same = (both - mean * other_mean) / spread > _SAME_LETTERING
    away = np.ones(own.shape, np.uint8)
    for x, y, width, height in np.array(list(sheet.boxes.values())) / side:
        away[int(y) : int(y + height) + 1, int(x) : int(x + width) + 1] = 0
    distance = cv2.distanceTransform(away, cv2.DIST_L2, 3) / max(away.shape)
    weights = (own > 0.02) * np.exp(-distance / 0.15)
    return float(np.average(same, weights=weights)) if weights.any() else 1.0


def _is_ruled(rules: Mask, inked: Mask, box: Floats) -> bool:
    """Whether the box's top and bottom rules are there in every stretch: a thumb may hide one."""
    x, y, width, height = box
    rim, count = max(4, 0.15 * min(width, height)), max(1, round(width / max(height, 24)))
    for edge in (y, y + height):
        window = _span(edge - rim, edge + rim), _span(x, x + width)
        drawn, seen = rules[window].any(axis=0), (rules[window] & inked[window]).any(axis=0)
        for stretch in np.array_split(np.stack([drawn, seen]), count, axis=1):
            length, found = stretch.sum(axis=1)
            # A shorter stroke may be the template's own handwriting.
            if length > 0.8 * stretch.shape[1] and found < _RULE_SEEN * length:
                return False
    return True


def _caption(lettering: Floats, page: Floats, box: Floats) -> _Caption:
    """Compare the lettering in the field's row with the page's, in place and rows away."""
    _, y, width, height = box
    reach = round(min(1.3 * height, 0.08 * max(page.shape))) + 2
    margin = min(0.3 * height, 10)
    rows = _span(y - margin, min(y + height + margin + 1, len(page)))
    top, bottom = rows.start - reach, rows.stop + reach
    beyond = max(-top, 0), max(bottom - len(page), 0)
    around = np.pad(page[max(top, 0) : bottom], (beyond, (0, 0)))
    fits = _sliding_correlation(lettering[rows], around)
    near = np.abs(np.arange(-reach, reach + 1)) <= max(2, 0.2 * min(width, height))
    here, elsewhere = fits[near].max(), fits[~near].max(initial=0)
    if elsewhere > max(_SAME_LETTERING, here) + _WRONG_PLACE_MARGIN:
        return _Caption.ELSEWHERE
    return _Caption.HERE if here > max(_SAME_LETTERING, elsewhere + _MARGIN) else _Caption.NOTHING


def _one_above_another(boxes: Floats) -> Mask:
    middles, widths = boxes[:, 0] + boxes[:, 2] / 2, boxes[:, 2]
    return np.asarray(np.abs(middles[:, None] - middles) < np.maximum(widths[:, None], widths) / 2)


def _sliding_correlation(band: Floats, around: Floats) -> Floats:
    """Pearson's correlation of the band with each run of as many rows."""
    band = band - band.mean()
    by_rows = sliding_window_view(band @ around.T, len(band), axis=1)
    sums, squares = (
        np.convolve(each, np.ones(len(band)), "valid")
        for each in (around.sum(axis=1), np.einsum("ij,ij->i", around, around))
    )
    spreads = np.sqrt(np.maximum(squares - sums**2 / band.size, 0) * np.vdot(band, band))
    return np.asarray(np.einsum("isi->s", by_rows) / (spreads + 1e-6))


def _span(start: float, stop: float) -> slice:
    return slice(max(round(start), 0), max(round(stop), 1))
