"""Whether a placed template really lies on the page: field by field, and as a whole."""

from collections.abc import Collection
from itertools import compress

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from model.arrays import Floats, Mask
from model.imaging import halve, resize
from model.layout.placement import Placement
from model.layout.sheet_print import PITCH

_FRAME_SEEN = 0.45  # of each stretch of a field's frame
_LEAST_FIT = 0.25
_CLEAR_LEAD = 0.04
_SAME_LETTERING = 0.55


def confirmed_fields(placed: Placement, names: Collection[str]) -> set[str]:
    """Those whose frame is there, and whose row and column fit nowhere better.

    Where rows look alike, only an unbroken count from the table's end tells them apart. So a
    field that would fit a row further on just as well falls with any other of its column.
    """
    sheet = placed.sheet
    inked = cv2.dilate((placed.print > 0.1).view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    boxes = np.array([sheet.boxes[name] for name in names]).reshape(-1, 4)
    framed = np.array([_frame_is_there(sheet.ruling, inked, box) for box in boxes], bool)
    rows = sheet.telling, halve(placed.print * ~sheet.written_on)
    columns = np.ascontiguousarray(rows[0].T), np.ascontiguousarray(rows[1].T)
    views = (rows, boxes), (columns, boxes[:, [1, 0, 3, 2]])
    leads = np.array([[_lead(*prints, box / 2) for box in each] for prints, each in views])
    fitting = framed & (leads > -_CLEAR_LEAD).all(axis=0)
    confirmed = fitting.copy()
    for lead, (_, each) in zip(leads, views, strict=True):
        middles, widths = each[:, 0] + each[:, 2] / 2, each[:, 2]
        in_line = np.abs(middles[:, None] - middles) < np.maximum(widths[:, None], widths) / 2
        confirmed &= (lead > _CLEAR_LEAD) | ~(in_line & ~fitting).any(axis=1)
    return set(compress(names, confirmed))


def lettering_found(placed: Placement) -> float:
    """The share of the sheet's lettering that the page has too, that near a field above all."""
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


def _frame_is_there(ruling: Mask, inked: Mask, box: Floats) -> bool:
    """In stretches, so that a thumb over one end is not made up for by the other."""
    x, y, width, height = box
    rim = max(4, 0.15 * min(width, height))
    window = np.s_[_span(y - rim, y + height + rim), _span(x - rim, x + width + rim)]
    across = int(height > width)
    wanted, found = (
        ruling[window].sum(axis=across),
        (ruling[window] & inked[window]).sum(axis=across),
    )
    count = max(1, round(len(wanted) / max(min(width, height), 24)))
    return all(
        seen.sum() >= _FRAME_SEEN * drawn.sum()
        for drawn, seen in zip(
            np.array_split(wanted, count), np.array_split(found, count), strict=True
        )
        if np.median(drawn) > 0  # anything shorter may be the template's own handwriting
    )


def _lead(sheet: Floats, page: Floats, box: Floats) -> float:
    """How much better the band through a field fits in its place than up to a row or so away."""
    x, y, width, height = box
    reach = round(min(1.6 * height, 0.05 * max(sheet.shape))) + 1
    rows = _span(y - 0.6 * reach, min(y + height + 0.6 * reach, len(sheet)))
    away = np.maximum(np.abs(np.arange(sheet.shape[1]) - x - width / 2) - width / 2, 0)
    nearness = np.exp(-away / (0.5 * max(sheet.shape))).astype(np.float32)
    top, bottom = rows.start - reach, rows.stop + reach
    beyond = max(-top, 0), max(bottom - len(page), 0)
    around = np.pad(page[max(top, 0) : bottom], (beyond, (0, 0)))
    fits = _slid_along(sheet[rows] * nearness, around * nearness)
    near = np.abs(np.arange(-reach, reach + 1)) <= max(1, 0.2 * min(width, height))
    in_place = fits[near].max()
    return float(in_place - fits[~near].max(initial=0)) if in_place > _LEAST_FIT else -1.0


def _slid_along(band: Floats, around: Floats) -> Floats:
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
