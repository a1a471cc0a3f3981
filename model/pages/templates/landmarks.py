"""The codes and corner marks of a form that inkdigit printed: which page it is, and where."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Pixels, corners_of
from model.imaging import resize
from model.pages.templates.keypoints import Guess
from model.pages.templates.printing import PageCode
from model.pages.templates.registration import Registration
from model.pages.templates.sheet_print import SheetPrint
from model.reading.codes import find_codes

_SIDE = 600  # corner marks are sought with so many pixels along the sheet's longer side
_CORNER = slice(8, 34)  # the part of each side, from either end, that holds one
_REACH = 48
_SAME_MARK = 0.6  # the least correlation
# A code of the sheet beneath shows only if it lies further than this from ours, in its own sides.
_IN_PLACE = 1.3


class SeenCode(NamedTuple):
    code: PageCode
    corners: Floats  # [4, 2], clockwise from its own top left


def find_page_codes(grey: Pixels) -> list[SeenCode]:
    found = ((PageCode.parse(text), corners) for text, corners in find_codes(grey))
    return [SeenCode(code, np.array(corners)) for code, corners in found if code]


def copy_in_place(placed: Registration, seen: Sequence[SeenCode]) -> str | None:
    """The copy that the sheet's own codes name. Other sheets may show theirs beside it."""
    ids = set()
    for box, (code, corners) in product(placed.sheet.code_boxes, seen):
        distance = np.linalg.norm((placed.corners(box) - corners).mean(axis=0))
        if distance < _IN_PLACE * np.linalg.norm(corners[0] - corners[1]):
            ids.add(code.copy_id)
    return ids.pop() if len(ids) == 1 else None


def landmark_guesses(sheet: SheetPrint, page: Pixels, seen: Sequence[SeenCode]) -> Iterator[Guess]:
    """Where the sheet lies, if all of one copy's codes show. A sparse form has few keypoints."""
    on_sheet = np.array([corners_of(tuple(box)) for box in sheet.code_boxes]).reshape(-1, 2)
    for code in dict.fromkeys(each.code for each in seen):
        codes = [each.corners for each in seen if each.code == code]
        if len(codes) != len(sheet.code_boxes):
            continue
        downwards = codes[0][3] - codes[0][0]
        on_page = np.vstack(sorted(codes, key=lambda corners: float(corners[0] @ downwards)))
        # The codes lie on one diagonal, and so say too little of the perspective across it.
        affine = np.linalg.lstsq(np.column_stack([on_sheet, np.ones(len(on_sheet))]), on_page)[0]
        rough = np.vstack([affine.T, (0, 0, 1)])
        marks = list(_corner_marks(sheet.grey, page, rough))
        ours = np.vstack([on_sheet, *(mark[0] for mark in marks)])
        theirs = np.vstack([on_page, *(mark[1] for mark in marks)])
        homography = cv2.findHomography(ours, theirs)[0] if len(marks) > 2 else None
        yield Guess(rough if homography is None else np.asarray(homography, float), ours, theirs)


def _corner_marks(sheet: Pixels, page: Pixels, rough: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The place of each mark that is found, on the sheet and on the page."""
    zoom = _SIDE / max(sheet.shape)
    small = resize(sheet, zoom)
    side = _CORNER.stop - _CORNER.start
    for top, left in product(*((_CORNER.start, end - _CORNER.stop) for end in small.shape)):
        # From the pixels of a window round the mark to the sheet's, and on to the page's.
        window = np.array([[1, 0, left - _REACH], [0, 1, top - _REACH], [0, 0, zoom]])
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (side + 2 * _REACH,) * 2
        around = cv2.warpPerspective(page, rough @ window, size, flags=flags)
        mark = small[top : top + side, left : left + side]
        _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(around, mark, cv2.TM_CCOEFF_NORMED))
        if best > _SAME_MARK:
            found = cv2.perspectiveTransform(np.add([[place]], side / 2), rough @ window)
            yield np.add((left, top), side / 2) / zoom, np.asarray(found[0, 0])
