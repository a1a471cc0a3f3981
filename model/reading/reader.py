"""Read the numbers in a picture, a drawing or the regions of a form."""

import math
from collections.abc import Mapping
from functools import partial

from model.errors import BadWeights, TooLarge
from model.files.images import decode
from model.ink import segmenter
from model.ink.strokes import parse_strokes
from model.layout import field as fields
from model.layout.baseline import follow
from model.layout.field import Field
from model.layout.lines import find_lines
from model.nets.reader_architecture import DIGIT_HEIGHT, DIGITS, ReaderNet
from model.nets.weights import Weights
from model.reading.constraints import DEFAULT_METHOD, UNCONSTRAINED, Constraints, Method, Region
from model.reading.grammars import grammar_for
from model.reading.limits import MAX_CHARACTERS, MAX_REGION_COVER, MAX_REGIONS
from model.reading.line_reader import read_line, union
from model.reading.network import Network
from model.reading.result import Reading
from model.verdict import Verdict

_PAGE_SIDE = 2400  # a larger form is reduced to about this
_SPECKS = 60  # pixels of ink that an empty field may hold


class Reader:
    """Safe to share between threads."""

    def __init__(self, weights: Weights) -> None:
        card = weights.card
        if not isinstance(card.architecture, ReaderNet):
            raise BadWeights(f"This is a {card.task} model. Reading numbers takes a reader model.")
        network = partial(Network, card.architecture, weights.params, card.calibration.temperature)
        self._network = network("strip")
        self._pen_network = network("trace") if card.architecture.follows_pen else None
        self._min_confidence = card.calibration.min_confidence

    def warm(self) -> None:
        self._network.warm()
        if self._pen_network:
            self._pen_network.warm()
        segmenter.warm([*segmenter.SQUARES, segmenter.STRIP])

    def read_image(
        self,
        data: bytes,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        return self.read(fields.from_image(data), constraints, method, min_confidence)

    def read_strokes(
        self,
        strokes: object,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        field = fields.from_paths(parse_strokes(strokes))
        return self.read(field, constraints, method, min_confidence)

    def read_regions(
        self,
        data: bytes,
        regions: Mapping[str, Region],
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> dict[str, Reading]:
        if len(regions) > MAX_REGIONS:
            raise TooLarge(f"A request may name {MAX_REGIONS} regions. Split the form.")
        page = decode(data, _PAGE_SIDE)
        height, width = (side * page.scale for side in page.pixels.shape[:2])
        area = sum(min(r.box[2], width) * min(r.box[3], height) for r in regions.values())
        if area > MAX_REGION_COVER * width * height:
            raise TooLarge(
                f"The regions cover the page more than {MAX_REGION_COVER} times over. "
                "Draw each box around its own field."
            )
        readings = {}
        for name, region in regions.items():
            try:
                field = fields.from_region(page, name, region.box)
                readings[name] = self.read(field, region, method, min_confidence)
            except TooLarge as error:
                raise TooLarge(f"In the region {name!r}: {error}", code=error.code) from error
        return readings

    def read(
        self,
        field: Field,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        inks = find_lines(field.ink.coverage)
        courses = [follow(ink) for ink in inks]
        _refuse_too_long(sum(len(course.x) for course in courses) / DIGIT_HEIGHT)
        grammar = grammar_for(constraints)
        found = [
            read_line(self._network, self._pen_network, field, ink, course, grammar, method)
            for ink, course in zip(inks, courses, strict=True)
        ]
        confidence = math.prod(each.line.confidence for each in found)
        numbers = [each for each in found if any(symbol in DIGITS for symbol in each.line.text)]
        marked = [each for each in found if each.line.text or each.doubt]
        original = field.original(union([each.line.box for each in marked]) if marked else None)
        if not numbers:
            # The network can tell leftover ruling from writing; what it never saw is a dash or dot.
            unread = not found and (field.ink.coverage > 0.6).sum() > _SPECKS
            if marked or field.strokes or unread or confidence < 0.5:
                strip = found[0].strip if found else None
                return Reading("", "not_a_digit", "no_digits", 0.0, (), strip, original)
            return Reading("", "blank", "no_ink", None, original=original)

        reason = next((each.doubt for each in marked if each.doubt), None)
        threshold = self._min_confidence if min_confidence is None else min_confidence
        if reason is None and confidence < threshold:
            reason = "low_confidence"
        lines = tuple(each.line for each in numbers)
        text = "\n".join(line.text for line in lines)
        verdict: Verdict = "unsure" if reason else "accepted"
        return Reading(text, verdict, reason, confidence, lines, numbers[0].strip, original)


def _refuse_too_long(characters: float) -> None:
    """Judged by the lines' length in digit heights, which is known before any reading is done."""
    if characters > MAX_CHARACTERS:
        raise TooLarge(
            f"The writing is about {characters:,.0f} characters long, and the limit is "
            f"{MAX_CHARACTERS}. Send it in parts, or name the numbers as regions.",
            code="too_much_ink",
        )
