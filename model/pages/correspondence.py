"""Which field of a page's new reading is which of an earlier one, so that its label can follow."""

from collections.abc import Sequence

import cv2
import numpy as np
import scipy  # which loads `spatial` when it is first used

from model.schema import POORLY_ALIGNED, Field

_SAME_PLACE = 0.6  # of the area that either field covers, both cover so much


def corresponding(old: Sequence[Field], new: Sequence[Field]) -> dict[int, int]:
    """The index in `old` for each index in `new` that has one.

    A label tells what is written in a place, so the place counts first: a field may have been
    renamed, and a table may have gained a row. A field that has moved is known by its name.
    """
    named = {f.name: n for n, f in enumerate(new) if not (f.cell and f.name == f.cell.name)}
    by_name = [(o, named[field.name]) for o, field in enumerate(old) if field.name in named]
    # A person types a misplaced field by its name, from the picture of the whole page.
    certain = [
        (o, n)
        for o, n in by_name
        if old[o].reading.reason == POORLY_ALIGNED or _in_same_place(old[o], new[n])
    ]
    by_place = [(o, n) for o, n in _nearest(old, new) if _in_same_place(old[o], new[n])]
    pairs: dict[int, int] = {}
    taken = set()
    for o, n in (*certain, *by_place, *by_name):
        if n not in pairs and o not in taken:
            pairs[n] = o
            taken.add(o)
    return pairs


def _nearest(old: Sequence[Field], new: Sequence[Field]) -> list[tuple[int, int]]:
    """Each old field that has a place, with the new field whose middle is nearest to its own."""
    if not (placed := [n for n, field in enumerate(new) if field.corners]):
        return []
    middles = scipy.spatial.KDTree([new[n].quad.mean(axis=0) for n in placed])
    return [
        (o, placed[int(middles.query(field.quad.mean(axis=0))[1])])
        for o, field in enumerate(old)
        if field.corners
    ]


def _in_same_place(one: Field, other: Field) -> bool:
    if not (one.corners and other.corners):
        return False
    a, b = one.quad.astype(np.float32), other.quad.astype(np.float32)
    shared, _ = cv2.intersectConvexConvex(a, b)
    return shared >= _SAME_PLACE * (cv2.contourArea(a) + cv2.contourArea(b) - shared)
