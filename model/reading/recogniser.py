"""The recogniser: from the detected lines of some fields to each field's reading."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import numpy as np

from model import allowance
from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.detector import Detection, Detector
from model.detection.placement import Source, outline_of, window_on
from model.errors import BadWeights, TooLarge
from model.limits import MAX_CHARACTERS
from model.nets.alphabet import BRACKETS, FRACTIONS, LIMITS, PRINT, STRUCK, UNITS, WORD
from model.nets.reader_architecture import ReaderNet
from model.nets.weights import Weights
from model.reading import sdnn, segmentation, trace
from model.reading.candidates import RISK, choose, has_misplaced_sign, share_with
from model.reading.characters import locate
from model.reading.checks import apply_constraints
from model.reading.evidence import LineReading, verdict_model_of
from model.reading.interpretation import Lattice, best_path, meaning_of, rank, with_pen
from model.reading.network import Network
from model.reading.rescoring import Candidate
from model.reading.show_through import without_show_through
from model.reading.strips import Stretch, Strip
from model.reading.value import without_points
from model.reading.verdicts import Draft, draft_of, judge
from model.schema import DEFAULT_METHOD, UNCONSTRAINED, Constraints, Field, Method

# No shear: it makes a cell's border look like the digit 1.
_AUGMENTED_VIEWS: tuple[Stretch, ...] = ((1.25, 0.95, 0), (0.9, 0.86, 0))
_SETTLED = 0.93  # a plain view with this probability needs no augmented views
_GROUP = 48  # fields whose lines go through the network together
_SEGMENTATION_WEIGHT = 0.15
_UNKNOWN_TO_PEN = FRACTIONS + BRACKETS + LIMITS + UNITS


class _Line(NamedTuple):
    detection: Detection
    baseline: Baseline
    constraints: Constraints


class Recogniser:
    """A reader model's networks, ready to read fields. Threads may share one."""

    def __init__(self, weights: Weights) -> None:
        card = weights.card
        if not isinstance(card.architecture, ReaderNet):
            raise BadWeights(f"This is a {card.task} model. Reading numbers takes a reader model.")
        network = partial(Network, card.architecture, weights.params, card.calibration.temperature)
        self._strips = network("strip")
        self._pen = network("trace") if card.architecture.follows_pen else None
        self.networks = list(filter(None, (self._strips, self._pen)))
        self.min_confidence = card.calibration.min_confidence
        self.verdict_model = verdict_model_of(card)
        self._map: Callable[..., Iterator[Any]] = map

    def on_threads(self, threads: Executor) -> Self:
        """A copy that hands groups of fields to these threads, so that one page uses them all."""
        spread = copy(self)
        spread._map = threads.map
        return spread

    def warm(self) -> None:
        for network in self.networks:
            network.warm()

    def read(
        self,
        detector: Detector,
        source: Source,
        fields: Sequence[Field],
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> list[Field]:
        """The fields, each with its reading."""
        threshold = self.min_confidence if min_confidence is None else min_confidence
        drafts, read = self.draft(detector, source, fields, method), []
        for field, draft in zip(fields, drafts, strict=True):
            reading = judge(draft, self.verdict_model, threshold)
            outlined = replace(field, corners=field.corners or outline_of(source))
            read.append(replace(field, reading=apply_constraints(reading, outlined)))
        return read

    def draft(
        self,
        detector: Detector,
        source: Source,
        fields: Sequence[Field],
        method: Method = DEFAULT_METHOD,
    ) -> list[Draft]:
        """Each field's text and evidence."""
        groups = (fields[first : first + _GROUP] for first in range(0, len(fields), _GROUP))
        read = [*chain(*self._map(partial(self._draft_group, detector, source, method), groups))]
        drafts, lines = [draft for draft, _ in read], [found for _, found in read]
        return without_show_through(drafts, lines, self._best_numbers)

    def _draft_group(
        self, detector: Detector, source: Source, method: Method, fields: Sequence[Field]
    ) -> list[tuple[Draft, list[LineReading]]]:
        windows = [window_on(source, field.corners) for field in fields]
        detections = list(map(_ready_to_read, detector.detect(windows), fields))
        lines = [
            # A field's constraints are about a fraction as a whole, not about either of its halves.
            _Line(
                detection, baseline, UNCONSTRAINED if detection.is_fraction else field.constraints
            )
            for field, detection in zip(fields, detections, strict=True)
            for baseline in detection.lines
        ]
        found = iter(self._read_lines(lines, method))
        by_field = [list(islice(found, len(detection.lines))) for detection in detections]
        drafts = map(draft_of, detections, by_field, (field.constraints for field in fields))
        return list(zip(drafts, by_field, strict=True))

    def _best_numbers(self, strips: Sequence[Strip]) -> list[Candidate]:
        ranked = (rank([lattice], UNCONSTRAINED) for lattice in self._by_sdnn(strips))
        return [next(filter(_is_number, each), Candidate("", 0)) for each in ranked]

    def _read_lines(self, lines: Sequence[_Line], method: Method) -> list[LineReading]:
        strips = [Strip.of(line.detection, line.baseline) for line in lines]
        if method == "segmentation":
            lattices = [[self._by_segmentation(strip, 1.0)] for strip in strips]
        else:
            lattices = [[lattice] for lattice in self._by_sdnn(strips)]
            unsure = [
                (line, strip, known)
                for line, strip, known in zip(lines, strips, lattices, strict=True)
                if not _is_settled(known, line.constraints)
            ]
            augmented = [
                Strip.of(line.detection, line.baseline, stretch)
                for line, _, _ in unsure
                for stretch in _AUGMENTED_VIEWS
            ]
            further = iter(self._by_sdnn(augmented))
            for _, strip, known in unsure:
                known += islice(further, len(_AUGMENTED_VIEWS))
                if method == "combined":
                    known.append(self._by_segmentation(strip, _SEGMENTATION_WEIGHT * len(known)))
        return [self._decode(*each, method) for each in zip(lines, strips, lattices, strict=True)]

    def _decode(
        self, line: _Line, strip: Strip, strip_lattices: list[Lattice], method: Method
    ) -> LineReading:
        allowance.check()
        pen_lattices = [] if method == "segmentation" else self._by_pen(line, strip_lattices)
        window, boxes = line.detection.window, line.constraints.boxes
        cells = strip.written_cells(window.width, boxes) if boxes and window.boxed else 0
        choice = choose(
            with_pen(strip_lattices, *pen_lattices) if pen_lattices else strip_lattices,
            line.constraints,
            cells,
        )
        # A strip's lattice locates characters best, but some strings are only in the pen's lattice.
        path = best_path(strip_lattices, choice.symbols) or best_path(pen_lattices, choice.symbols)
        located = locate(path, strip, window, self._strips, in_comb=bool(boxes))
        meaning = meaning_of(choice.symbols, line.constraints)
        by_view = [
            sum(
                p
                for text, p in view.strings.items()
                if meaning_of(text, line.constraints) == meaning
            )
            for view in strip_lattices + pen_lattices
        ]
        return LineReading(line.baseline, strip, choice, located, by_view)

    def _by_sdnn(self, strips: Sequence[Strip]) -> list[Lattice]:
        found = self._strips.distances([strip.features for strip in strips])
        return [
            Lattice(sdnn.interpretations(self._strips, distances, strip.x), 1.0)
            for distances, strip in zip(found, strips, strict=True)
        ]

    def _by_segmentation(self, strip: Strip, weight: float) -> Lattice:
        return Lattice(segmentation.interpretations(self._strips, strip), weight)

    def _by_pen(self, line: _Line, strip_lattices: list[Lattice]) -> list[Lattice]:
        """The pen network's lattice, for a drawn number. It knows no words or striking out."""
        strokes = [s for s in line.detection.window.strokes() if _is_part_of(line, s)]
        if self._pen is None or not strokes:
            return []
        ranked = rank(strip_lattices, line.constraints)
        if share_with(WORD + PRINT, ranked[:1]) or share_with(STRUCK, ranked) > RISK:
            return []
        if share_with(_UNKNOWN_TO_PEN, ranked[:1]) and not has_misplaced_sign(ranked[0].text):
            return []
        if (pen_path := trace.of_line(strokes, line.baseline)) is None:
            return []
        [distances] = self._pen.distances([pen_path.features])
        return [Lattice(sdnn.interpretations(self._pen, distances, pen_path.x), 1.0)]


def _ready_to_read(found: Detection, field: Field) -> Detection:
    """The detection with a comb's lines at full width. Too much writing is refused."""
    window = found.window
    if field.constraints.boxes and window.boxed:
        # The strip shows the comb's end borders, or a first or last 1 would be taken for one.
        found = replace(found, lines=[line.reaching(0, window.width) for line in found.lines])
    # The lines' length in digit heights is known before any reading is done.
    if (characters := sum(line.length + 1 for line in found.lines)) > MAX_CHARACTERS:
        where = f"In the region {field.name!r}: " if field.name else ""
        raise TooLarge(
            f"{where}The writing is about {characters:,.0f} characters long, and the limit is "
            f"{MAX_CHARACTERS}. Send it in parts, or name the numbers as regions.",
            code="too_much_ink",
        )
    return found


def _is_number(candidate: Candidate) -> bool:
    return without_points(candidate.text).isdigit()


def _is_settled(lattices: list[Lattice], constraints: Constraints) -> bool:
    best = rank(lattices, constraints)[0]
    return best.probability >= _SETTLED or (PRINT in best.text and best.probability > 0.5)


def _is_part_of(line: _Line, stroke: Floats) -> bool:
    """Whether the stroke is nearest to this line, and is no ring, underline or bar."""
    x, y = (stroke.min(axis=0) + stroke.max(axis=0))[:, None] / 2
    nearest = min(line.detection.lines, key=lambda other: abs(other.middle_at(x) - y).item())
    if nearest is not line.baseline:
        return False
    if np.ptp(stroke, axis=0).max() < 0.7 * nearest.height:
        return True
    points = np.concatenate([stroke, (stroke[1:] + stroke[:-1]) / 2])[:: len(stroke) // 500 + 1]
    return bool(line.detection.ink_at((points[None, :, 0], points[None, :, 1])).mean() > 0.2)
