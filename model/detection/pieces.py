"""Connected pieces of ink, and which of them make up the digit."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from model.arrays import Floats, Ints

_FAINTEST_INK = 0.2
_MAX_PIECES = 48  # only the heaviest are kept; the rest are dust


@dataclass(frozen=True)
class Piece:
    left: int
    top: int
    right: int
    bottom: int
    mass: float
    area: int
    labels: tuple[int, ...]

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    @property
    def density(self) -> float:
        """Mass per pixel: near 0.6 for a sure stroke, and near 0.1 for a smudge."""
        return self.mass / self.area

    def __or__(self, other: Self) -> Self:
        return type(self)(
            *(min(self.left, other.left), min(self.top, other.top)),
            *(max(self.right, other.right), max(self.bottom, other.bottom)),
            self.mass + other.mass,
            self.area + other.area,
            self.labels + other.labels,
        )

    def gaps(self, other: Self) -> tuple[int, int]:
        """The horizontal and vertical gap between the two boxes; negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

    def touches_edge(self, shape: tuple[int, ...]) -> bool:
        return min(self.left, self.top, shape[0] - self.bottom, shape[1] - self.right) <= 0

    def prominence(self, shape: tuple[int, ...]) -> float:
        """A score for being the picture's subject: heavy, sure, upright and clear of the edge."""
        upright = min(1.0, 1.5 * self.height / self.width)
        return self.mass * self.density * upright * (0.4 if self.touches_edge(shape) else 1)


def label_pieces(coverage: Floats) -> Ints:
    """A map of labels: 0 for paper, and a number for each piece."""
    inked = (coverage > _FAINTEST_INK).view(np.uint8)
    return np.asarray(cv2.connectedComponents(inked)[1], np.int32)


def find_pieces(coverage: Floats) -> tuple[list[Piece], Ints]:
    """The pieces, heaviest first, and a map of their labels. Faint ink joins but weighs little."""
    inked = coverage > _FAINTEST_INK
    labels = label_pieces(coverage)
    if labels.max() == 1:  # most digits are one piece, which needs no statistics by label
        x, y, width, height = cv2.boundingRect(inked.view(np.uint8))
        mass = cv2.norm(coverage, cv2.NORM_L2SQR, inked.view(np.uint8))
        piece = Piece(x, y, x + width, y + height, mass, int(np.count_nonzero(inked)), (1,))
        return [piece], labels
    count, found, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
    labels = np.asarray(found, np.int32)
    masses = np.bincount(labels[inked], coverage[inked] ** 2, count)
    heaviest = (np.argsort(-masses[1:])[:_MAX_PIECES] + 1).tolist()
    return [
        Piece(x, y, x + width, y + height, float(masses[label]), area, (label,))
        for label, (x, y, width, height, area) in zip(
            heaviest, stats[heaviest].tolist(), strict=True
        )
    ], labels


def rings_among(pieces: list[Piece]) -> list[Piece]:
    """The pieces that are rings drawn around a character."""

    def surrounds(ring: Piece, piece: Piece) -> bool:
        across, down = (
            (piece.left - ring.left, ring.right - piece.right),
            (piece.top - ring.top, ring.bottom - piece.bottom),
        )
        inside = min(*across, *down) > 0.04 * ring.height
        return inside and piece.height > 0.35 * ring.height and ring.width > 0.6 * ring.height

    return [ring for ring in pieces if any(surrounds(ring, piece) for piece in pieces)]


def choose_digit(pieces: list[Piece], shape: tuple[int, ...]) -> tuple[Piece, bool]:
    """The most prominent character, and whether there are others like it."""
    characters = _characters([p for p in pieces if not _is_margin(p, shape)] or pieces, shape)
    digit = max(characters, key=lambda character: character.prominence(shape))

    def is_rival(other: Piece) -> bool:
        # What the edge cuts off is a neighbour that was cropped out, unless most of it shows.
        cropped_out = other.touches_edge(shape) and not digit.touches_edge(shape)
        tall = other.height > (0.8 if cropped_out else 0.55) * digit.height
        return tall and other.prominence(shape) > 0.2 * digit.prominence(shape)

    return digit, any(is_rival(other) for other in characters if other is not digit)


def _is_margin(piece: Piece, shape: tuple[int, ...]) -> bool:
    """Whether the piece is a sliver that runs off the top or bottom of the picture."""
    runs_off = piece.top == 0 or piece.bottom == shape[0]
    return runs_off and piece.height > 0.5 * shape[0] and piece.width < 0.15 * piece.height


def _characters(pieces: list[Piece], shape: tuple[int, ...]) -> list[Piece]:
    """Join the pieces that belong together: the bar of a 5, the parts of a broken stroke."""
    characters, rest = [], list(pieces)
    while rest:
        character = rest.pop(0)
        # The desk's grain, running off the picture, must not swallow a denser digit beside it.
        densest = 1.3 * character.density if character.touches_edge(shape) else 1
        while part := next(
            (p for p in rest if p.density <= densest and _belongs(p, character)), None
        ):
            rest.remove(part)
            character |= part
        characters.append(character)
    return characters


def _belongs(piece: Piece, character: Piece) -> bool:
    """Whether the piece is part of the character."""
    across, down = piece.gaps(character)
    whole = piece | character
    shorter, taller = sorted((piece.height, character.height))
    if piece.density < 0.3 * character.density:
        return False
    if piece.size < 0.12 * character.size:  # a speck counts only if it all but touches
        return max(across, down) < 0.05 * character.size
    if piece.density < 0.6 * character.density and max(across, down) > 0.1 * character.size:
        return False
    if shorter > 0.55 * taller and down < -0.5 * shorter:  # side by side, like two digits
        overlap = -across / min(piece.width, character.width)
        return overlap > 0.5 or (across < 0.04 * taller and whole.width < 0.8 * whole.height)
    if shorter > 0.7 * taller and down > 0.1 * taller and 2.2 < whole.height / whole.width < 6:
        return False  # one above the other; anything narrower is a broken 1
    return max(across, down) < 0.3 * character.size and whole.width < 1.7 * whole.height
