"""Find a template's sheet in a picture, and its fields on that sheet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple, Self

import cv2
import numpy as np

from model.arrays import Floats, as_corners
from model.files.images import Picture
from model.imaging import resize
from model.pages.templates.evidence import confirmed_fields, lettering_found
from model.pages.templates.keypoints import Keypoints, find_keypoints, guesses
from model.pages.templates.landmarks import (
    SeenCode,
    copy_in_place,
    find_page_codes,
    landmark_guesses,
)
from model.pages.templates.registration import Registration
from model.pages.templates.sheet_print import KEYPOINT_SIZES, SheetPrint, print_of
from model.pages.templates.template import Template
from model.schema import POORLY_ALIGNED, Field

SEVERAL_SHEETS = "several_sheets"

_SOME_LETTERING = 0.12  # versions of a quiz may share no more than their heading
_MOST_LETTERING = 0.45  # the template's own handwriting and its desk are never found
_DUST = 40  # the most dark pixels on a blank page, where the page has 1,000 along its side
_MOST_ROUNDS = 4
_ALL_FIELDS = 0.95  # with this share of the fields confirmed, no better fit is sought
_ROOM_FOR_ANOTHER = 0.3  # no second sheet is sought in a margin under this share of a sheet
_CUT_OFF = 0.15  # the share of a field's shorter side that may lie outside the picture


class Located(NamedTuple):
    part: int  # which of the templates fits best
    fields: list[Field]  # those in doubt say so
    copy_id: str | None  # that its code names, if inkdigit printed it


@dataclass(frozen=True)
class _Fit:
    corners: dict[str, Floats]  # in the picture's own pixels
    outline: Floats  # the corners of the template's whole picture
    visible: set[str]
    confirmed: set[str]
    lettering: float
    copy_id: str | None

    @classmethod
    def of(cls, placed: Registration, shape: tuple[int, ...], codes: Sequence[SeenCode]) -> Self:
        corners = {name: placed.corners(box) for name, box in placed.sheet.boxes.items()}
        visible = {name for name, each in corners.items() if _is_within(each, shape)}
        outline = placed.corners(np.array([0, 0, *placed.sheet.grey.shape[::-1]]))
        confirmed = confirmed_fields(placed, visible)
        return cls(
            corners,
            outline,
            visible,
            confirmed,
            lettering_found(placed),
            copy_in_place(placed, codes),
        )

    @property
    def share(self) -> float:
        return len(self.confirmed) / max(len(self.visible), 1)

    @property
    def is_this_form(self) -> bool:
        """Whether enough matches. Another page of a form may share fields, but little text."""
        if self.share < 0.3 and len(self.visible) > 3:
            return False  # under the same heading is another table, and these few fit by chance
        return self.lettering >= (_SOME_LETTERING if self.share > 0.5 else _MOST_LETTERING)

    @property
    def score(self) -> float:
        return self.share + self.lettering


def locate(templates: Sequence[Template], picture: Picture) -> Located | None:
    """The template of one page that fits best, if any does, with its fields.

    If the picture shows several sheets, these are the fields of one, and all are in doubt.
    """
    keypoints = cache(partial(find_keypoints, picture.grey))
    seen = find_page_codes(picture.grey) if any(each.printing for each in templates) else []
    codes = {index: _own_codes(template, seen) for index, template in enumerate(templates)}
    # Printed forms look alike, so a page that shows any code is taken only for what a code says.
    possible = [i for i, each in enumerate(templates) if codes[i] or not (seen and each.printing)]
    # Two copies of a sheet make every match ambiguous. In half the picture there is only one.
    for searched in (keypoints, lambda side: _first_half(keypoints(side), picture)):
        found = {i: _best_fit(templates[i].print, picture, searched, codes[i]) for i in possible}
        if fits := {index: fit for index, fit in found.items() if fit}:
            break
    else:
        return None
    index, fit = max(fits.items(), key=lambda each: (each[1].copy_id is not None, each[1].score))
    several = _shows_another_sheet(templates[index].print, picture, keypoints, fit)
    fields = []
    for field in templates[index].fields:
        name = field.name
        doubt = SEVERAL_SHEETS if several else None if name in fit.confirmed else POORLY_ALIGNED
        corners = as_corners(fit.corners[name] * picture.scale)
        fields.append(replace(field, corners=corners, doubt=doubt))
    return Located(index, fields, fit.copy_id)


def is_blank_page(picture: Picture) -> bool:
    """Whether the page has only dust, ignoring its edges, which have shadows and staples."""
    marks = print_of(resize(picture.grey, 1000 / max(picture.grey.shape)))
    height, width = marks.shape
    inner = marks[height // 10 : height - height // 10, width // 10 : width - width // 10]
    return bool(np.count_nonzero(inner > 0.9) < _DUST)


def _own_codes(template: Template, seen: Sequence[SeenCode]) -> list[SeenCode]:
    own = template.printing and (template.printing.code, template.page_number)
    return [each for each in seen if (each.code.form, each.code.page) == own]


def _best_fit(
    sheet: SheetPrint,
    picture: Picture,
    keypoints: Callable[[int], Keypoints],
    codes: Sequence[SeenCode],
) -> _Fit | None:
    best = None
    for fit in _fits(sheet, picture, keypoints, codes):
        if fit.is_this_form and (best is None or fit.score > best.score):
            best = fit
            if fit.share >= _ALL_FIELDS:
                break
    return best


def _first_half(keypoints: Keypoints, picture: Picture) -> Keypoints:
    """The left half of a wide picture, or the top half of a tall one."""
    size = picture.grey.shape[::-1]
    return keypoints.where(keypoints.places[:, np.argmax(size)] < max(size) / 2)


def _shows_another_sheet(
    sheet: SheetPrint, picture: Picture, keypoints: Callable[[int], Keypoints], first: _Fit
) -> bool:
    """Whether a second sheet lies beside the first, with at least half its fields in view."""
    outline = first.outline.astype(np.float32)
    margins = *outline.min(axis=0), *(picture.grey.shape[::-1] - outline.max(axis=0))
    if max(margins) < _ROOM_FOR_ANOTHER * _shortest_side(outline):
        return False

    def is_beside(point: Floats) -> bool:
        return cv2.pointPolygonTest(outline, point.tolist(), measureDist=False) < 0

    def keypoints_beside(side: int) -> Keypoints:
        beside = np.array([is_beside(place) for place in keypoints(side).places], bool)
        return keypoints(side).where(beside)

    return any(
        fit.is_this_form
        and 2 * len(fit.visible) >= len(fit.corners)
        and any(is_beside(fit.corners[name].mean(axis=0)) for name in fit.confirmed)
        for fit in _fits(sheet, picture, keypoints_beside)
    )


def _fits(
    sheet: SheetPrint,
    picture: Picture,
    keypoints: Callable[[int], Keypoints],
    codes: Sequence[SeenCode] = (),
) -> Iterator[_Fit]:
    """Each way that the sheet may lie, cheapest first: most are found in a thumbnail."""
    size, shape = np.array(sheet.grey.shape[::-1], float), picture.grey.shape
    for guess in landmark_guesses(sheet, picture.grey, codes):
        yield _refined(Registration(sheet, picture.grey, guess), shape, codes)
    for side in KEYPOINT_SIZES:
        for guess in guesses(sheet.keypoints(side), keypoints(side), size, max(shape)):
            yield _refined(Registration(sheet, picture.grey, guess), shape, codes)


def _refined(placed: Registration, shape: tuple[int, ...], codes: Sequence[SeenCode]) -> _Fit:
    """Follow the page's print for as long as that improves the fit."""
    fit = _Fit.of(placed, shape, codes)
    for _ in range(_MOST_ROUNDS - 1):
        if fit.lettering < _SOME_LETTERING or (fit.share >= _ALL_FIELDS and not placed.was_far_off):
            break
        placed.follow_print()
        last, fit = fit, _Fit.of(placed, shape, codes)
        if fit.score < last.score + 0.03:
            return max(last, fit, key=lambda each: (each.is_this_form, each.score))
    return fit


def _is_within(corners: Floats, shape: tuple[int, ...]) -> bool:
    slack = _CUT_OFF * _shortest_side(corners)
    return bool(np.all((corners >= -slack) & (corners <= np.add(shape[::-1], slack))))


def _shortest_side(corners: Floats) -> float:
    return float(np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).min())
