"""One way that a template might lie on a page, and the evidence for it."""

import cv2
import numpy as np

from model.arrays import Floats, Pixels, corners_of
from model.imaging import halve, resize
from model.pages.templates.keypoints import Guess
from model.pages.templates.sheet_print import PITCH, SheetPrint, print_of

_RIDGE = 0.7  # regularisation, so that it takes several matches to bend the sheet
_FAR = 0.02  # the largest shift that one round can find, as a share of the sheet's side
_BUMPS = 7  # Gaussian basis functions along each side; the bend is their weighted sum


class Registration:
    """A homography from the sheet's pixels to the page's, bent to follow the page's print."""

    def __init__(self, sheet: SheetPrint, page: Pixels, guess: Guess) -> None:
        homography = guess.homography
        self.sheet = sheet
        height, width = sheet.fine.shape
        middle = np.add([[(0, 0), (1, 0), (0, 1)]], (width / 2, height / 2))
        origin, *steps = cv2.perspectiveTransform(middle, homography)[0]
        step = abs(np.linalg.det(steps - origin)) ** 0.5
        # Sampling a much finer page would lose its thin lines.
        self._page = resize(page, 1.2 / step) if step > 1.5 else page
        self._zoom = np.divide(self._page.shape, page.shape)[::-1]
        self._homography = homography
        self.was_far_off = False  # if so, some of the print may not have been reached yet
        if guess.is_flat:
            self._flow = np.zeros((height // PITCH, width // PITCH, 2), np.float32)
            self._follow_closely()
        else:
            self._flow = _bend_through(guess, height // PITCH, width // PITCH)
            self.follow_print()

    def follow_print(self) -> None:
        """Refine the bend by one round of matching. Each call reaches further along a curl."""
        sheet = self.sheet
        shifts = 2 * sheet.coarse_patches.flow_to(print_of(self._straightened(halved=True)), 0.04)
        self.was_far_off |= bool(np.abs(shifts).max() > _FAR * max(sheet.fine.shape))
        self._flow += shifts
        self._follow_closely()

    def _follow_closely(self) -> None:
        """Refine it round the fields, by shifts too small for print that differs to drag them."""
        marks = print_of(self._straightened())
        shifts = self.sheet.fine_patches.flow_to(marks, 0.03) * self.sheet.near_fields[..., None]
        self._flow += shifts
        # Moving the print so little does as well as finding it again.
        rows, columns = marks.shape
        places = np.asarray(cv2.resize(shifts, (columns, rows)), np.float32)
        places[..., 0] += np.arange(columns, dtype=np.float32)
        places[..., 1] += np.arange(rows, dtype=np.float32)[:, None]
        self.print = np.asarray(cv2.remap(marks, places, None, cv2.INTER_LINEAR), np.float32)

    def corners(self, boxes: Floats) -> Floats:
        """The corners of boxes, [..., 4], in the page's pixels, as [..., 4, 2]."""
        points = boxes[..., None, :2] + boxes[..., None, 2:] * corners_of((0, 0, 1, 1))
        return self._on_page(points.reshape(-1, 4, 2).astype(np.float32)).reshape(points.shape)

    def _on_page(self, points: Floats) -> Floats:
        squares = (points / PITCH - 0.5).astype(np.float32)
        shifts = cv2.remap(
            self._flow, squares, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return np.asarray(cv2.perspectiveTransform(points + shifts, self._homography))

    def _straightened(self, *, halved: bool = False) -> Pixels:
        """The page in the sheet's pixels. The map is computed at every eighth pixel."""
        page, step = (halve(self._page), 2) if halved else (self._page, 1)
        height, width = self.sheet.fine.shape
        x, y = np.meshgrid(np.arange(-4, width + 8, 8), np.arange(-4, height + 8, 8))
        sparse = self._on_page(np.dstack([x, y]).astype(np.float32)) * self._zoom / step - 0.5
        rim = 8 // step
        places = resize(sparse.astype(np.float32), rim)[rim:-rim, rim:-rim]
        return np.asarray(
            cv2.remap(page, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
            np.uint8,
        )


def _bend_through(guess: Guess, rows: int, columns: int) -> Floats:
    """A smooth flow that brings the matches together, where flat paper would leave them apart.

    Each round weights the matches that the last one came near, so the fit extends along a curl.
    """
    size = np.array([columns, rows]) * PITCH
    centres = np.linspace(0, 1, _BUMPS)

    def bumps(points: Floats) -> Floats:
        each = np.exp(-(((points / size)[..., None] - centres) ** 2) * _BUMPS**2 / 3)
        products = each[..., 0, None, :] * each[..., 1, :, None]
        return np.asarray(products.reshape(*points.shape[:-1], -1))

    back = cv2.perspectiveTransform(guess.on_page[None], np.linalg.inv(guess.homography))[0]
    shifts, basis = back - guess.on_sheet, bumps(guess.on_sheet)
    heights = np.zeros((_BUMPS**2, 2))
    for _ in range(10):
        errors = np.linalg.norm(shifts - basis @ heights, axis=1) / (0.015 * size.max())
        weighted = basis.T * np.maximum(1 - errors**2, 0) ** 2
        heights = np.linalg.solve(weighted @ basis + _RIDGE * np.eye(_BUMPS**2), weighted @ shifts)
    squares = (np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) + 0.5) * PITCH
    return np.asarray(bumps(squares) @ heights, np.float32)
