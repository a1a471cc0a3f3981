"""Where a template's sheet might lie in a picture, judged by the corners that they share."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Ints, Mask, Pixels
from model.imaging import blur, resize

_MOST_KEYPOINTS = 2500
_RATIO = 0.85  # Lowe's test, kept loose: a form repeats itself, and the vote below removes much
_TURN_SLACK, _ZOOM_SLACK = np.radians(25), np.log(1.5)
_REACH = 0.008  # RANSAC's inlier distance, as a share of the picture's side
_FLAT_REACH = 0.002  # and the same for a sheet that lies flat, as in a scanner
_FEWEST_MATCHES = 6
_ROUNDS = 3


class Keypoints(NamedTuple):
    places: Floats  # [n, 2], in the pixels of the picture that was given
    sizes: Floats
    angles: Floats  # radians
    descriptors: Floats  # [n, 128], of length 1

    def where(self, kept: Mask) -> "Keypoints":
        return Keypoints(*(part[kept] for part in self))


class Guess(NamedTuple):
    homography: Floats  # from the sheet to the page
    on_sheet: Floats  # [n, 2]: the matches that it was fitted to, right and wrong
    on_page: Floats
    is_flat: bool = False  # the paper is taken not to be bent


def find_keypoints(grey: Pixels, side: int) -> Keypoints:
    """RootSIFT (Arandjelović and Zisserman, 2012), at `side` pixels, with the light made even."""
    zoom = side / max(grey.shape)
    small = resize(grey, zoom)
    square = np.ones((side // 40 | 1,) * 2, np.uint8)
    paper = cv2.blur(cv2.morphologyEx(blur(small, 1), cv2.MORPH_CLOSE, square), square.shape)
    even = cv2.divide(small, cv2.max(paper, np.full_like(paper, 20)), scale=235)
    sift = cv2.SIFT.create(_MOST_KEYPOINTS, contrastThreshold=0.02, enable_precise_upscale=True)
    found, descriptors = sift.detectAndCompute(even, None)
    x, y, sizes, angles = np.reshape([(*k.pt, k.size, k.angle) for k in found], (-1, 4)).T
    counts = np.asarray(descriptors if found else np.zeros((0, 128)), np.float32)
    roots = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    places = (np.column_stack([x, y]) + 0.5) / zoom
    return Keypoints(places, sizes / zoom, np.radians(angles), roots)


def guesses(sheet: Keypoints, page: Keypoints, size: Floats, page_side: int) -> Iterator[Guess]:
    """Homographies, the best supported first. `size` is the sheet's width and height.

    The strongest may be a watermark's, or that of a block of text that stands elsewhere on this
    page. So each round sets aside the matches that it explains, and looks again.
    """
    ours, theirs = _matches(sheet, page)
    reach = _REACH * page_side
    for _ in range(_ROUNDS):
        if len(ours) < _FEWEST_MATCHES:
            return
        turns = page.angles[theirs] - sheet.angles[ours]
        agreed = np.flatnonzero(_majority(turns, np.log(page.sizes[theirs] / sheet.sizes[ours])))
        if len(agreed) < _FEWEST_MATCHES:
            return
        source, target = sheet.places[ours[agreed]], page.places[theirs[agreed]]
        homography, explained = _fit(source, target, size, reach)
        if homography is not None:
            yield Guess(homography, source, target)
        flat, on_flat = _similarity(source, target, size, _FLAT_REACH * page_side)
        if flat is not None and on_flat.sum() >= max(2 * _FEWEST_MATCHES, 0.5 * explained.sum()):
            yield Guess(flat, source, target, is_flat=True)
        used = agreed[explained] if explained.sum() >= _FEWEST_MATCHES else agreed
        ours, theirs = np.delete(ours, used), np.delete(theirs, used)


def _matches(sheet: Keypoints, page: Keypoints) -> tuple[Ints, Ints]:
    if min(len(sheet.places), len(page.places)) < _FEWEST_MATCHES:
        return np.zeros(0, int), np.zeros(0, int)
    cosine = sheet.descriptors @ page.descriptors.T
    rows, nearest = np.arange(len(cosine)), cosine.argmax(axis=1)
    best = cosine[rows, nearest]
    mutual = best >= cosine.max(axis=0)[nearest]
    cosine[rows, nearest] = 0
    # Between unit vectors, the squared distance is twice 1 − cosine.
    distinct = mutual & (1 - best < _RATIO**2 * (1 - cosine.max(axis=1)))
    return rows[distinct], nearest[distinct]


def _majority(turns: Floats, zooms: Floats) -> Mask:
    """The largest group of matches that turn and enlarge the sheet alike."""
    voters = slice(None, None, len(turns) // 200 + 1)
    alike = np.cos(turns[voters, None] - turns) > np.cos(_TURN_SLACK)
    alike &= np.abs(zooms[voters, None] - zooms) < _ZOOM_SLACK
    return np.asarray(alike[alike.sum(axis=1).argmax()])


def _fit(source: Floats, target: Floats, size: Floats, reach: float) -> tuple[Floats | None, Mask]:
    """A homography and its inliers. It has perspective only if that explains many more matches."""
    similarity, rigid = _similarity(source, target, size, reach)
    homography, projective = cv2.findHomography(source, target, cv2.USAC_DEFAULT, reach)
    if (
        homography is not None
        and projective.sum() > 1.1 * rigid.sum() + 3
        and _is_plausible(np.asarray(homography, float), size)
    ):
        return np.asarray(homography, float), projective.ravel() > 0
    return similarity, rigid


def _similarity(
    source: Floats, target: Floats, size: Floats, reach: float
) -> tuple[Floats | None, Mask]:
    """A shift, turn and zoom as a homography, and its inliers."""
    similarity, rigid = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=reach)
    if similarity is None or rigid.sum() < _FEWEST_MATCHES:
        return None, np.zeros(len(source), bool)
    flat = np.vstack([similarity, (0, 0, 1)])
    return flat if _is_plausible(flat, size) else None, rigid.ravel() > 0


def _is_plausible(homography: Floats, size: Floats) -> bool:
    """Whether a camera could see the sheet so: not mirrored, folded over, or shrunk to a line."""
    corners = np.array([(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]) * (*size, 1) @ homography.T
    depths = corners[:, 2] * np.sign(corners[0, 2])
    if depths.min() <= depths.max() / 4:
        return False
    outline = (corners[:, :2] / corners[:, 2:]).astype(np.float32)
    zooms = np.linalg.norm(outline - np.roll(outline, -1, axis=0), axis=1) / np.tile(size, 2)
    return cv2.contourArea(outline, oriented=True) > 0 and bool(zooms.min() > zooms.max() / 4)
