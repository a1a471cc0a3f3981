"""A template's print, in the forms that pages are compared with."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import cv2
import numpy as np

from model.arrays import Box, Floats, Mask, Pixels
from model.files.images import Picture
from model.imaging import blur, halve, resize
from model.pages.templates.flow import Patches
from model.pages.templates.keypoints import Keypoints, find_keypoints
from model.pages.templates.surroundings import Captions, Frames, Lettering

PITCH = 64  # the side of the squares in which print is compared
THUMBNAIL = 256  # the size at which a page's keypoints are found first
KEYPOINT_SIZES = 480, 900  # and then in turn
SMALLEST_SIDE, LARGEST_SIDE = 1024, 1792
_FEWEST_KEYPOINTS = 30
_FIELD_HEIGHT = 20  # the sheet is enlarged until its small fields have so many pixels
_RULE_LENGTH = 17
_REACH = 0.022  # the search radius round the keypoints' fit, as a share of the sheet's side


class SheetPrint:
    """A template's picture at a working size, with `zoom` pixels to one of the template's."""

    def __init__(
        self, picture: Picture, boxes: Mapping[str, Box], code_boxes: Sequence[Box] = ()
    ) -> None:
        small = np.percentile([min(box[2:]) for box in boxes.values()], 20)
        side = np.clip(_FIELD_HEIGHT / small * max(picture.size), SMALLEST_SIDE, LARGEST_SIDE)
        self.zoom = float(side) / max(picture.size)
        self.field_height = min(float(small) * self.zoom, 2 * _FIELD_HEIGHT)
        self.boxes = {name: np.multiply(box, self.zoom) for name, box in boxes.items()}
        self.code_boxes = [np.multiply(box, self.zoom) for box in code_boxes]
        self.grey = resize(picture.grey, self.zoom * picture.scale)
        self._keypoints: dict[int, Keypoints] = {}

    @property
    def is_recognisable(self) -> bool:
        sides = THUMBNAIL, *KEYPOINT_SIZES
        return any(len(self.keypoints(side).places) >= _FEWEST_KEYPOINTS for side in sides)

    def keypoints(self, side: int) -> Keypoints:
        """The keypoints outside the fields, to be matched with a page's at that size."""
        if side not in self._keypoints:
            found = find_keypoints(self.grey, side * 5 // 4)  # for a page that shows it closer
            x, y = found.places.clip(0, np.subtract(self.grey.shape[::-1], 1)).astype(int).T
            self._keypoints[side] = found.where(~self.written_on[y, x])
        return self._keypoints[side]

    @cached_property
    def fine(self) -> Floats:
        """The print at full size, without the fields' insides, which may hold handwriting."""
        return np.asarray(print_of(self._padded) * ~self.written_on)

    @cached_property
    def coarse_patches(self) -> Patches:
        coarse = print_of(halve(self._padded)) * ~self.written_on[::2, ::2]
        return Patches(coarse, PITCH // 2, round(_REACH * max(coarse.shape)))

    @cached_property
    def fine_patches(self) -> Patches:
        return Patches(self.fine, PITCH, 4, self.near_fields)

    @cached_property
    def near_fields(self) -> Mask:
        """The squares whose shifts move a field."""
        near = np.zeros(np.floor_divide(self.fine.shape, PITCH), bool)
        for x, y, width, height in np.array(list(self.boxes.values())) / PITCH:
            rows = slice(int(max(y - 0.5, 0)), int(y + height + 1.5))
            near[rows, int(max(x - 0.5, 0)) : int(x + width + 1.5)] = True
        return near

    @cached_property
    def rules(self) -> tuple[Mask, Mask]:
        """The horizontal rules, and the vertical ones."""
        inked = (self.fine > 0.25).view(np.uint8)
        lines = np.ones((1, _RULE_LENGTH), np.uint8), np.ones((_RULE_LENGTH, 1), np.uint8)
        across, down = (cv2.morphologyEx(inked, cv2.MORPH_OPEN, line) > 0 for line in lines)
        return across, down

    @cached_property
    def lettering(self) -> Mask:
        """Where there may be print that is no ruling. A bubble's outline is ruling too."""
        ruled = np.logical_or(*self.rules)
        for x, y, width, height in self.boxes.values():
            ruled[round(y) : round(y + height), round(x) : round(x + width)] = True
        return np.asarray(cv2.dilate(ruled.view(np.uint8), np.ones((5, 5), np.uint8)) == 0)

    def small_lettering(self, marks: Floats) -> Floats:
        """The lettering of this print or of a page, at the size for comparing captions."""
        return blur(halve(marks * self.lettering), 0.7)

    @cached_property
    def frames(self) -> tuple[Frames, Frames]:
        """The fields' horizontal rules, and their vertical ones."""
        (across, down), boxes = self.rules, np.array(list(self.boxes.values()))
        return Frames(across, boxes), Frames(down.T, boxes[:, [1, 0, 3, 2]])

    @cached_property
    def captions(self) -> tuple[Captions, Captions]:
        """The lettering in the fields' rows, and in their columns."""
        lettering, boxes = self.small_lettering(self.fine), np.array(list(self.boxes.values())) / 2
        return Captions(lettering, boxes), Captions(lettering.T, boxes[:, [1, 0, 3, 2]])

    @cached_property
    def all_lettering(self) -> Lettering:
        return Lettering(self.fine, self.lettering, np.array(list(self.boxes.values())))

    @cached_property
    def _padded(self) -> Pixels:
        """The picture, padded to a whole number of squares."""
        return np.pad(self.grey, [(0, -side % PITCH) for side in self.grey.shape], "edge")

    @cached_property
    def written_on(self) -> Mask:
        """The insides of the fields, without their frames."""
        inside = np.zeros(self._padded.shape, bool)
        for x, y, width, height in self.boxes.values():
            rim = min(0.2 * min(width, height), 5)
            rows = slice(round(y + rim), round(y + height - rim))
            inside[rows, round(x + rim) : round(x + width - rim)] = True
        return inside


def print_of(grey: Pixels) -> Floats:
    """Thin dark marks, from 0 to 1. Shadows do not show, and faint ruling counts nearly as bold."""
    paper = cv2.boxFilter(grey, cv2.CV_32F, (9, 9))
    # In place, since making each new page of floats costs more than the arithmetic.
    darkness = paper - cv2.GaussianBlur(grey, (3, 3), 0.8)
    np.maximum(darkness, 0, out=darkness)
    paper += 10
    darkness /= paper
    usual = np.asarray(cv2.blur(darkness, (95, 95), dst=paper), np.float32)
    usual *= 5
    usual += 0.02
    darkness /= usual
    return np.asarray(np.tanh(darkness, out=darkness))
