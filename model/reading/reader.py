"""The Python interface for reading the numbers in a picture, a drawing or some regions."""

from collections.abc import Mapping
from functools import partial

from model.detection.detector import shipped_detector
from model.detection.strokes import parse_strokes
from model.files.documents import decode_page
from model.limits import FIELD_SIDE, PAGE_SIDE
from model.nets.weights import Weights
from model.reading.formats import read_by_format
from model.reading.recogniser import Recogniser
from model.reading.regions import fields_in
from model.schema import DEFAULT_METHOD, UNCONSTRAINED, Constraints, Field, Method, Reading, Region


class Reader:
    """A recogniser with the shipped detector. Threads may share one."""

    def __init__(self, weights: Weights) -> None:
        self._detector, self._recogniser = shipped_detector(), Recogniser(weights)
        self.read_fields = partial(read_by_format, self._detector, self._recogniser)
        self.min_confidence = self._recogniser.min_confidence

    def warm(self) -> None:
        self._detector.warm()
        self._recogniser.warm()

    def read_image(
        self,
        data: bytes,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        picture, whole = decode_page(data, longest=FIELD_SIDE), Field(constraints=constraints)
        return self.read_fields(picture, [whole], method, min_confidence)[0].reading

    def read_strokes(
        self,
        strokes: object,
        constraints: Constraints = UNCONSTRAINED,
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> Reading:
        drawing, whole = parse_strokes(strokes), Field(constraints=constraints)
        return self.read_fields(drawing, [whole], method, min_confidence)[0].reading

    def read_regions(
        self,
        data: bytes,
        regions: Mapping[str, Region],
        method: Method = DEFAULT_METHOD,
        min_confidence: float | None = None,
    ) -> dict[str, Reading]:
        picture = decode_page(data, longest=PAGE_SIDE)
        read = self.read_fields(picture, fields_in(picture, regions), method, min_confidence)
        return {field.name: field.reading for field in read}
