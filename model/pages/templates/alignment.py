"""Find a template's sheet in a picture, and its fields on that sheet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress
from typing import NamedTuple, Self

import cv2
import numpy as np

from model.arrays import Floats, Mask, Pixels, as_corners
from model.files.images import Picture
from model.imaging import resize
from model.pages.templates.evidence import confirmed_fields
from model.pages.templates.keypoints import Guess, Keypoints, find_keypoints, guesses
from model.pages.templates.landmarks import (
    SeenCode,
    copy_in_place,
    find_page_codes,
    landmark_guesses,
)
from model.pages.templates.registration import Registration
from model.pages.templates.sheet_print import KEYPOINT_SIZES, THUMBNAIL, SheetPrint, print_of
from model.pages.templates.template import Template
from model.schema import POORLY_ALIGNED, Field

SEVERAL_SHEETS = "several_sheets"

_TRACE_OF_LETTERING = 0.12  # with less, a fit is not worth refining
_SOME_LETTERING = 0.2  # a few lines of other text in the same font fit less well than this
_SOME_CAPTIONS = 0.3  # versions of a quiz may share no more than their fields' captions
_MOST_LETTERING = 0.45  # the template's own handwriting and its desk are never found
_DUST = 40  # the most dark pixels on a blank page, where the page has 1,000 along its side
_MANY_MATCHES = 40
_MOST_ROUNDS = 4
_FLAT_BONUS = 0.05  # a bend always finds a little more lettering, if only by chance
_ALL_FIELDS = 0.95  # the share of confirmed fields that counts as all
_ROOM_FOR_ANOTHER = 0.3  # no second sheet is sought in a margin under this share of a sheet
_CUT_OFF = 0.15  # the share of a field's shorter side that may lie outside the picture
_ANOTHER_HALF = 0.3  # a half with a second sheet has over this share of the first's keypoints

_KeypointsAt = Callable[[int], Keypoints]  # a picture's, by the size that they are found at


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
    captions: float  # the share of the lettering beside the fields
    copy_id: str | None
    is_flat: bool = False
    keypoint_size: int = THUMBNAIL  # that it was found at

    @classmethod
    def of(cls, placed: Registration, shape: tuple[int, ...], codes: Sequence[SeenCode]) -> Self:
        boxes = placed.sheet.boxes
        quads = placed.corners(np.array(list(boxes.values())))
        corners = dict(zip(boxes, quads, strict=True))
        visible = set(compress(boxes, _are_within(quads, shape)))
        outline = placed.corners(np.array([0, 0, *placed.sheet.grey.shape[::-1]]))
        confirmed = confirmed_fields(placed, visible)
        return cls(
            corners,
            outline,
            visible,
            confirmed,
            *placed.sheet.all_lettering.found_in(placed.print),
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
        if self.share > 0.5:
            return self.lettering >= _SOME_LETTERING or self.captions >= _SOME_CAPTIONS
        return self.lettering >= _MOST_LETTERING

    @property
    def is_good(self) -> bool:
        """Whether no better fit need be sought. Print that differs may have dragged a bent one."""
        return self.share >= _ALL_FIELDS and (self.is_flat or self.lettering >= _MOST_LETTERING)

    @property
    def score(self) -> float:
        return self.share + (self.lettering + self.captions) / 2 + _FLAT_BONUS * self.is_flat


def locate(templates: Sequence[Template], picture: Picture) -> Located | None:
    """The template of one page that fits best, if any does, with its fields.

    If the picture shows several sheets, these are the fields of one, and all are in doubt.
    """
    keypoints = cache(partial(find_keypoints, picture.grey))
    seen = find_page_codes(picture.grey) if any(each.printing for each in templates) else []
    codes = {index: _own_codes(template, seen) for index, template in enumerate(templates)}
    # Printed forms look alike, so a page that shows any code is taken only for what a code says.
    possible = [i for i, each in enumerate(templates) if codes[i] or not (seen and each.printing)]
    for searched in _searches(keypoints, picture):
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
    grey, zoom = picture.grey, 1000 / max(picture.grey.shape)
    # Most pages show print in a band across their middle, which is quick to look at.
    band = grey[len(grey) * 2 // 5 : len(grey) * 3 // 5 + 1]
    return all(_dark_pixels(resize(part, zoom)) < _DUST for part in (band, grey))


def _dark_pixels(grey: Pixels) -> int:
    height, width = grey.shape
    inner = print_of(grey)[height // 10 : height - height // 10, width // 10 : width - width // 10]
    return int(np.count_nonzero(inner > 0.9))


def _own_codes(template: Template, seen: Sequence[SeenCode]) -> list[SeenCode]:
    own = template.printing and (template.printing.code, template.page_number)
    return [each for each in seen if (each.code.form, each.code.page) == own]


def _best_fit(
    sheet: SheetPrint,
    picture: Picture,
    keypoints: _KeypointsAt,
    codes: Sequence[SeenCode],
) -> _Fit | None:
    best = None
    for fit in _fits(sheet, picture, keypoints, codes):
        if fit.is_this_form and (best is None or fit.score > best.score):
            best = fit
            if fit.is_good:
                break
    return best


def _searches(keypoints: _KeypointsAt, picture: Picture) -> Iterator[_KeypointsAt]:
    """All the keypoints, and then those in the left or top half of the picture.

    Two copies of a sheet make every match ambiguous, but half the picture shows only one.
    """
    yield keypoints
    extent = picture.grey.shape[::-1]

    def in_half(size: int) -> Mask:
        return np.asarray(keypoints(size).places[:, np.argmax(extent)] < max(extent) / 2)

    if (~in_half(THUMBNAIL)).sum() > _ANOTHER_HALF * in_half(THUMBNAIL).sum():
        yield lambda size: keypoints(size).where(in_half(size))


def _shows_another_sheet(
    sheet: SheetPrint, picture: Picture, keypoints: _KeypointsAt, first: _Fit
) -> bool:
    """Whether a second sheet lies beside the first, with at least half its fields in view."""
    outline = first.outline.astype(np.float32)
    margins = *outline.min(axis=0), *(picture.grey.shape[::-1] - outline.max(axis=0))
    if max(margins) < _ROOM_FOR_ANOTHER * _shortest_side(outline):
        return False

    def is_beside(point: Floats) -> bool:
        return cv2.pointPolygonTest(outline, point.tolist(), measureDist=False) < 0

    # The first sheet shows how fine a search has to be. One size more allows for a poorer view.
    size = next((s for s in KEYPOINT_SIZES if s > first.keypoint_size), first.keypoint_size)
    beside = np.array([is_beside(place) for place in keypoints(size).places], bool)
    return any(
        fit.is_this_form
        and 2 * len(fit.visible) >= len(fit.corners)
        and any(is_beside(fit.corners[name].mean(axis=0)) for name in fit.confirmed)
        for fit in _fits_at(size, sheet, picture, keypoints(size).where(beside))
    )


def _fits(
    sheet: SheetPrint,
    picture: Picture,
    keypoints: _KeypointsAt,
    codes: Sequence[SeenCode],
) -> Iterator[_Fit]:
    """Each way that the sheet may lie, cheapest first: most are found in a thumbnail."""
    for guess in landmark_guesses(sheet, picture.grey, codes):
        yield _refined(sheet, picture, guess, codes)
    # A thumbnail has few keypoints, so its guess counts only if it needs next to no correction.
    first = next(_guesses(THUMBNAIL, sheet, picture, keypoints(THUMBNAIL)), None)
    if first and len(first.on_sheet) >= _MANY_MATCHES:
        placed = Registration(sheet, picture.grey, first)
        fit = _Fit.of(placed, picture.grey.shape, codes)
        if fit.share == 1 and fit.is_good and not placed.was_far_off:
            yield fit
    for size in KEYPOINT_SIZES:
        yield from _fits_at(size, sheet, picture, keypoints(size), codes)


def _fits_at(
    size: int,
    sheet: SheetPrint,
    picture: Picture,
    keypoints: Keypoints,
    codes: Sequence[SeenCode] = (),
) -> Iterator[_Fit]:
    for guess in _guesses(size, sheet, picture, keypoints):
        yield replace(_refined(sheet, picture, guess, codes), keypoint_size=size)


def _guesses(
    size: int, sheet: SheetPrint, picture: Picture, keypoints: Keypoints
) -> Iterator[Guess]:
    extent = np.array(sheet.grey.shape[::-1], float)
    return guesses(sheet.keypoints(size), keypoints, extent, max(picture.grey.shape))


def _refined(sheet: SheetPrint, picture: Picture, guess: Guess, codes: Sequence[SeenCode]) -> _Fit:
    """Follow the page's print for as long as that improves the fit."""
    placed = Registration(sheet, picture.grey, guess)
    judged = partial(_Fit.of, placed, picture.grey.shape, codes)
    fit = judged()
    if guess.is_flat:
        return replace(fit, is_flat=True)
    for _ in range(_MOST_ROUNDS - 1):
        if fit.lettering < _TRACE_OF_LETTERING or (
            fit.share >= _ALL_FIELDS and not placed.was_far_off
        ):
            break
        placed.follow_print()
        last, fit = fit, judged()
        if fit.score < last.score + 0.03:
            return max(last, fit, key=lambda each: (each.is_this_form, each.score))
    return fit


def _are_within(quads: Floats, shape: tuple[int, ...]) -> Mask:
    slack = _CUT_OFF * _shortest_side(quads)[:, None, None]
    return np.asarray(((quads >= -slack) & (quads <= np.add(shape[::-1], slack))).all(axis=(1, 2)))


def _shortest_side(corners: Floats) -> Floats:
    return np.asarray(np.linalg.norm(corners - np.roll(corners, 1, axis=-2), axis=-1).min(axis=-1))
