"""Read lines: gather the networks' opinions of each, and settle on a string."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from model import allowance
from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.detector import Detection
from model.detection.placement import Placement
from model.nets.alphabet import DIGITS, PRINT, STRUCK, WORD
from model.reading import sdnn, segmentation, trace
from model.reading.candidates import MARK_RISK, Choice, choose, share_with
from model.reading.characters import Located, locate
from model.reading.combs import written_cells
from model.reading.interpretation import Lattice, best_path, rank, with_pen
from model.reading.network import Network
from model.reading.strips import Look, Strip
from model.schema import UNCONSTRAINED, Constraints, Method

_SECOND_LOOKS: tuple[Look, ...] = ((1.25, 0.95, 0), (0.9, 0.86, 0))  # sheared, a wall is a 1
_SETTLED = 0.93  # a first look that is this sure is the only one
_SEGMENTATION_WEIGHT = 0.15


@dataclass(frozen=True)
class SeenLine:
    placement: Placement
    survey: Detection
    baseline: Baseline
    constraints: Constraints


@dataclass(frozen=True)
class SeenField:
    placement: Placement
    survey: Detection
    stacked: bool  # its two lines are a fraction

    @property
    def lines(self) -> list[SeenLine]:
        # The constraints are about a fraction as a whole, not about either of its halves.
        constraints = UNCONSTRAINED if self.stacked else self.placement.field.constraints
        return [
            SeenLine(self.placement, self.survey, line, constraints) for line in self.survey.lines
        ]


class LineReading(NamedTuple):
    baseline: Baseline
    strip: Strip
    choice: Choice
    located: Located

    @property
    def has_digits(self) -> bool:
        return any(symbol in DIGITS for symbol in self.choice.symbols)


@dataclass(frozen=True)
class LineReader:
    network: Network
    pen_network: Network | None

    def read(self, lines: Sequence[SeenLine], method: Method) -> list[LineReading]:
        """The first looks at all the lines go through the network together, and then the second."""
        strips = [Strip.of(line.survey, line.baseline) for line in lines]
        if method == "segmentation":
            opinions = [[self._by_segmentation(strip, 1.0)] for strip in strips]
        else:
            opinions = [[opinion] for opinion in self._by_sdnn(strips)]
            unsure = [
                (line, strip, known)
                for line, strip, known in zip(lines, strips, opinions, strict=True)
                if not _is_settled(known, line.constraints)
            ]
            again = [
                Strip.of(line.survey, line.baseline, look)
                for line, _, _ in unsure
                for look in _SECOND_LOOKS
            ]
            further = iter(self._by_sdnn(again))
            for _, strip, known in unsure:
                known += [next(further) for _ in _SECOND_LOOKS]
                if method == "combined":
                    known.append(self._by_segmentation(strip, _SEGMENTATION_WEIGHT * len(known)))
        return [self._settle(*each, method) for each in zip(lines, strips, opinions, strict=True)]

    def _settle(
        self, line: SeenLine, strip: Strip, of_ink: list[Lattice], method: Method
    ) -> LineReading:
        allowance.check()
        of_pen = [] if method == "segmentation" else self._by_pen(line, of_ink)
        window, boxes = line.placement.window, line.constraints.boxes
        cells = written_cells(strip, window.width, boxes) if boxes and window.boxed else 0
        choice = choose(with_pen(of_ink, *of_pen) if of_pen else of_ink, line.constraints, cells)
        # The strip shows best where a character lies, but some strings only the pen network sees.
        path = best_path(of_ink, choice.symbols) or best_path(of_pen, choice.symbols)
        located = locate(path, strip, line.placement, self.network)
        return LineReading(line.baseline, strip, choice, located)

    def _by_sdnn(self, strips: Sequence[Strip]) -> list[Lattice]:
        found = self.network.distances([strip.features for strip in strips])
        return [
            Lattice(sdnn.interpretations(self.network, distances, strip.x), 1.0)
            for distances, strip in zip(found, strips, strict=True)
        ]

    def _by_segmentation(self, strip: Strip, weight: float) -> Lattice:
        return Lattice(segmentation.interpretations(self.network, strip), weight)

    def _by_pen(self, line: SeenLine, of_ink: list[Lattice]) -> list[Lattice]:
        """One, for a drawn number. The pen network knows nothing of words or of striking out."""
        strokes = [s for s in line.placement.strokes() if _is_part_of(line, s)]
        if self.pen_network is None or not strokes:
            return []
        seen = rank(of_ink, line.constraints)
        if share_with(WORD + PRINT, seen[:1]) or share_with(STRUCK, seen) > MARK_RISK:
            return []
        if (moved := trace.of_line(strokes, line.baseline)) is None:
            return []
        [distances] = self.pen_network.distances([moved.features])
        return [Lattice(sdnn.interpretations(self.pen_network, distances, moved.x), 1.0)]


def _is_settled(opinions: list[Lattice], constraints: Constraints) -> bool:
    best = rank(opinions, constraints)[0]
    return best.probability >= _SETTLED or (PRINT in best.text and best.probability > 0.5)


def _is_part_of(line: SeenLine, stroke: Floats) -> bool:
    """It is nearest to this line, and is no ring, underline or bar."""
    x, y = (stroke.min(axis=0) + stroke.max(axis=0))[:, None] / 2
    nearest = min(line.survey.lines, key=lambda other: abs(other.middle_at(x) - y).item())
    if nearest is not line.baseline:
        return False
    if np.ptp(stroke, axis=0).max() < 0.7 * nearest.height:
        return True
    points = np.concatenate([stroke, (stroke[1:] + stroke[:-1]) / 2])[:: len(stroke) // 500 + 1]
    return bool(line.survey.ink_at((points[None, :, 0], points[None, :, 1])).mean() > 0.2)
