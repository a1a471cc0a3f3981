"""Read the numbers in a picture, a drawing or the regions of a form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from model import allowance
from model.detection import detector as survey
from model.detection.fractions import is_fraction
from model.detection.placement import place
from model.detection.strokes import parse_strokes
from model.errors import BadWeights, TooLarge
from model.files.documents import decode_page
from model.layout.field import Field
from model.limits import MAX_CHARACTERS
from model.nets.reader_architecture import ReaderNet
from model.nets.weights import Weights
from model.reading.checks import concluded
from model.reading.network import Network
from model.reading.recogniser import LineReader, SeenField
from model.reading.regions import fields_in
from model.reading.result import Reading
from model.reading.verdicts import judge_field
from model.schema import DEFAULT_METHOD, UNCONSTRAINED, Constraints, Method, Region

FIELD_SIDE = 1600  # a larger picture of one field is reduced to about this
PAGE_SIDE = 2400  # and a larger page to this


class Reader:
    """Safe to share between threads."""

    def __init__(self, weights: Weights) -> None:
        card = weights.card
        if not isinstance(card.architecture, ReaderNet):
            raise BadWeights(f"This is a {card.task} model. Reading numbers takes a reader model.")
        network = partial(Network, card.architecture, weights.params, card.calibration.temperature)
        pen_network = network("trace") if card.architecture.follows_pen else None
        self._lines = LineReader(network("strip"), pen_network)
        self.min_confidence = card.calibration.min_confidence

    def warm(self) -> None:
        for network in filter(None, (self._lines.network, self._lines.pen_network)):
            network.warm()
        survey.warm()

    def penalties_on_noise(self) -> list[float]:
        """The largest of each network, which is finite unless its weights are out of range."""
        networks = filter(None, (self._lines.network, self._lines.pen_network))
        return [float(network.penalties_on_noise().max()) for network in networks]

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
        found = iter(self._lines.read([line for each in seen for line in each.lines], method))
        return [
            concluded(judge_field(each, list(islice(found, len(each.lines))), threshold), field)
            for each, field in zip(seen, fields, strict=True)
        ]


def _see(field: Field) -> SeenField:
    allowance.check()
    placement = place(field)
    surveyed = survey.survey(placement.window)
    if field.constraints.boxes and placement.window.boxed:
        # Only beside the comb's end wall is a first or last 1 plainly no wall itself.
        lines = [line.reaching(0, placement.window.width) for line in surveyed.lines]
        surveyed = replace(surveyed, lines=lines)
    _refuse_too_long(sum(line.length + 1 for line in surveyed.lines), field)
    return SeenField(placement, surveyed, is_fraction(surveyed.window, surveyed.lines))


def _refuse_too_long(characters: float, field: Field) -> None:
    """Judged by the lines' length in digit heights, which is known before any reading is done."""
    if characters > MAX_CHARACTERS:
        where = "" if field.name is None else f"In the region {field.name!r}: "
        raise TooLarge(
            f"{where}The writing is about {characters:,.0f} characters long, and the limit is "
            f"{MAX_CHARACTERS}. Send it in parts, or name the numbers as regions.",
            code="too_much_ink",
        )
