"""Read each field of a picture in the way that its format calls for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from model.detection.detector import Detection, Detector
from model.detection.original import of_window
from model.detection.placement import Source, outline_of, window_on
from model.errors import BadInput
from model.files.images import Picture
from model.reading.checks import apply_constraints
from model.reading.codes import read_code
from model.reading.marks import read_marks
from model.reading.recogniser import Recogniser
from model.schema import BLANK, DEFAULT_METHOD, UNCONSTRAINED, Field, Method, Reading

_HEADING_ROWS = 2
_TO_BE_TYPED = Reading("", "unsure", "to_be_typed", 0.0)


def read_by_format(
    detector: Detector,
    recogniser: Recogniser,
    source: Source,
    fields: Sequence[Field],
    method: Method = DEFAULT_METHOD,
    min_confidence: float | None = None,
) -> list[Field]:
    """The fields in the same order, each with its reading."""

    def read_numbers(some: Sequence[Field]) -> list[Field]:
        return recogniser.read(detector, source, some, method, min_confidence)

    places = defaultdict(list)
    for place, field in enumerate(fields):
        places[None if field.constraints.is_number else field.constraints.format].append(place)
    read: dict[int, Field] = {}
    for format, group in places.items():
        alike = [fields[place] for place in group]
        if format is None:
            alike = read_numbers(alike)
        else:
            alike = _read_others(detector, source, alike, min_confidence)
            alike = _with_headings(alike, read_numbers) if format != "text" else alike
        read.update(zip(group, alike, strict=True))
    return [read[place] for place in range(len(fields))]


def _read_others(
    detector: Detector, source: Source, fields: Sequence[Field], min_confidence: float | None
) -> list[Field]:
    """Read fields that share one of the formats for marks, words and codes."""
    windows = [window_on(source, field.corners) for field in fields]
    outlined = [replace(field, corners=field.corners or outline_of(source)) for field in fields]
    match fields[0].constraints.format, source:
        case "text", _:
            readings = [_TO_BE_TYPED if _is_written(d) else BLANK for d in detector.detect(windows)]
        case "barcode", Picture() as picture:
            readings = [read_code(picture.grey, field.quad / picture.scale) for field in outlined]
        case _, Picture() as picture:
            readings = read_marks(picture.grey, picture.scale, outlined, min_confidence)
        case format, _:
            raise BadInput(f"The format `{format}` is read on an image, not on strokes. Send one.")
    return [
        replace(
            field,
            reading=apply_constraints(replace(reading, original=of_window(window, None)), placed),
        )
        for field, placed, window, reading in zip(fields, outlined, windows, readings, strict=True)
    ]


def _with_headings(
    fields: Sequence[Field], read_numbers: Callable[[Sequence[Field]], list[Field]]
) -> list[Field]:
    """The same fields, but a column's printed heading has the reading that any print gets."""
    tops = [
        field
        for field in fields
        if field.cell and field.cell.row <= _HEADING_ROWS and field.reading.verdict != "blank"
    ]
    again = read_numbers([replace(top, constraints=UNCONSTRAINED) for top in tops]) if tops else []
    headings = {
        top.cell: replace(top, reading=other.reading)
        for top, other in zip(tops, again, strict=True)
        if other.reading.printed and (top.needs_review or other.reading.reason == "words")
    }
    return [headings.get(field.cell, field) for field in fields]


def _is_written(detection: Detection) -> bool:
    return bool(detection.lines) or detection.has_ink_outside([])
