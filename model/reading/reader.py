"""Read the numbers in a picture, a drawing or the regions of a form."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from model.errors import BadWeights, TooLarge
from model.files.documents import decode_page
from model.ink import segmenter
from model.ink.strokes import parse_strokes
from model.layout.baseline import follow
from model.layout.field import Field
from model.layout.field_ink import FieldInk, ink_of
from model.layout.lines import find_lines
from model.layout.regions import fields_in
from model.nets.reader_architecture import DIGIT_HEIGHT, DIGITS, ReaderNet
from model.nets.weights import Weights
from model.reading.checks import concluded
from model.reading.constraints import DEFAULT_METHOD, UNCONSTRAINED, Constraints, Method, Region
from model.reading.limits import MAX_CHARACTERS
from model.reading.line_reader import LineReading, SeenLine, first_looks, read_line, see, union
from model.reading.network import Network
from model.reading.result import Reading
from model.verdict import Verdict

FIELD_SIDE = 1600  # a larger picture of one field is reduced to about this
PAGE_SIDE = 2400  # and a larger page to this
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
        self.min_confidence = card.calibration.min_confidence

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
        return self.read(
            Field(decode_page(data, longest=FIELD_SIDE)), constraints, method, min_confidence
        )

    def read_strokes(
        self,
        strokes: object,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        return self.read(Field(parse_strokes(strokes)), constraints, method, min_confidence)

    def read_regions(
        self,
        data: bytes,
        regions: Mapping[str, Region],
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> dict[str, Reading]:
        fields = fields_in(decode_page(data, longest=PAGE_SIDE), regions)
        return dict(zip(regions, self.read_fields(fields, method, min_confidence), strict=True))

    def read(
        self,
        field: Field,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        if constraints != UNCONSTRAINED:
            field = replace(field, constraints=constraints)
        return self.read_fields([field], method, min_confidence)[0]

    def read_fields(
        self,
        fields: Sequence[Field],
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> list[Reading]:
        """One reading for each field. They all go through the network together."""
        threshold = self.min_confidence if min_confidence is None else min_confidence
        seen = [_see(field) for field in fields]
        looks = iter(first_looks(self._network, [line for _, lines in seen for line in lines]))
        readings = []
        for field, (ink, lines) in zip(fields, seen, strict=True):
            rules = field.constraints
            found = [
                read_line(self._network, self._pen_network, line, next(looks), rules, method)
                for line in lines
            ]
            readings.append(concluded(_judge(ink, found, threshold), field))
        return readings


def _see(field: Field) -> tuple[FieldInk, list[SeenLine]]:
    try:
        ink = ink_of(field)
        lines = [(line, follow(line)) for line in find_lines(ink.ink.coverage)]
        _refuse_too_long(sum(len(course.x) for _, course in lines) / DIGIT_HEIGHT)
    except TooLarge as error:
        if field.name is None:
            raise
        raise TooLarge(f"In the region {field.name!r}: {error}", code=error.code) from error
    return ink, [see(ink, *line) for line in lines]


def _judge(field: FieldInk, found: list[LineReading], threshold: float) -> Reading:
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
