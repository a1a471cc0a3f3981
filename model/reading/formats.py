"""Read each field of a picture in the way that its format calls for."""

from collections.abc import Sequence
from dataclasses import replace

from model.detection.detector import Detector
from model.detection.original import of_window
from model.detection.placement import Source, outline_of, window_on
from model.reading.checks import apply_constraints
from model.reading.recogniser import Recogniser
from model.schema import DEFAULT_METHOD, Field, Method, Reading


def read_by_format(
    detector: Detector,
    recogniser: Recogniser,
    source: Source,
    fields: Sequence[Field],
    method: Method = DEFAULT_METHOD,
    min_confidence: float | None = None,
) -> list[Field]:
    """The fields in the same order, each with its reading."""
    numbers = [field for field in fields if field.constraints.is_number]
    read = iter(recogniser.read(detector, source, numbers, method, min_confidence))
    return [next(read) if f.constraints.is_number else _to_be_typed(source, f) for f in fields]


def _to_be_typed(source: Source, field: Field) -> Field:
    original = of_window(window_on(source, field.corners), None)
    reading = Reading("", "unsure", "to_be_typed", 0.0, original=original)
    outlined = replace(field, corners=field.corners or outline_of(source))
    return replace(field, reading=apply_constraints(reading, outlined))
