"""Read one sheet of a form: find it by its template, read its fields, and check its sums."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from model.files.images import Picture
from model.layout.field import Field
from model.pages.sums import Chances, SumCheck, check_sums, weighed_by_sums
from model.pages.templates.alignment import POORLY_ALIGNED, SEVERAL_SHEETS, locate
from model.pages.templates.template import Template
from model.reading.reader import Reader
from model.reading.result import Alternative, Reading
from model.schema import DEFAULT_METHOD, Method
from model.verdict import NEAR_CALL

_ONLY_INK_DOUBTED = (None, "low_confidence")
_ONLY_ONE_READ = (
    "The picture shows more than one sheet, and only one was read. "
    "Send each sheet as a picture of its own."
)


@dataclass(frozen=True)
class Sheet:
    readings: dict[str, Reading]  # in the template's order
    sums: tuple[SumCheck, ...]
    missing: str | None = None  # what could not be read, and why


def read_sheet(
    reader: Reader,
    template: Template,
    picture: Picture,
    *,
    method: Method = DEFAULT_METHOD,
    min_confidence: float | None = None,
) -> Sheet:
    """Raises PageDoesNotMatch for another form, or none."""
    threshold = reader.min_confidence if min_confidence is None else min_confidence
    fields = dict(zip(template.regions, locate(template, picture), strict=True))
    found = reader.read_fields(list(fields.values()), method, threshold)
    readings = dict(zip(fields, found, strict=True))

    settled = settle(template, readings)
    # A runner-up is read again as the only choice, which gives it its characters and boxes.
    changed = [name for name, best in settled.items() if best.text != readings[name].text]
    again = [_holding(fields[name], settled[name].text) for name in changed]
    for name, reading in zip(changed, reader.read_fields(again, method, 0), strict=True):
        readings[name] = _instead_of(readings[name], reading)
    for name, best in settled.items():
        readings[name] = _with_confidence(readings[name], best.confidence, threshold)
    several = any(field.doubt == SEVERAL_SHEETS for field in fields.values())
    return replace(checked(template, readings), missing=_ONLY_ONE_READ if several else None)


def settle(template: Template, readings: Mapping[str, Reading]) -> dict[str, Alternative]:
    """The text and new confidence of each written field whose sums, with it, all hold."""
    chances = {name: each for name, reading in readings.items() if (each := _chances(reading))}
    best = {}
    for name, beliefs in weighed_by_sums(template.sums, chances, template.regions).items():
        [first, *others] = beliefs
        near = [first, *(text for text in others if chances[name][text] >= NEAR_CALL)]
        best[name] = Alternative(text := max(near, key=beliefs.__getitem__), beliefs[text])
    while True:
        texts = {
            name: best[name].text if name in best else _text(readings[name]) for name in readings
        }
        sums = check_sums(template.sums, texts, template.regions)
        if not (unsettled := best.keys() & _names_in(sums, holds=False)):
            return {
                name: best[name]
                for name in best.keys() & _names_in(sums, holds=True)
                if readings[name].lines
            }
        # Taking these back may break another sum that counted on them.
        best = {name: each for name, each in best.items() if name not in unsettled}


def checked(template: Template, readings: Mapping[str, Reading]) -> Sheet:
    """Where a sum fails, a person looks at its total, and at whichever parts may be the cause."""
    texts = {name: _text(reading) for name, reading in readings.items()}
    sums = check_sums(template.sums, texts, template.regions)
    suspects = set()
    for each in (each for each in sums if each.holds is False):
        written = [name for name in (*each.parts, each.total) if readings[name].lines]
        unsure = [name for name in written if readings[name].verdict == "unsure"]
        suspects |= {each.total, *(unsure or written if each.total in written else ())}
    flagged = {
        name: readings[name].doubted("sum_fails")
        for name in suspects
        if readings[name].verdict == "blank" or readings[name].reason in _ONLY_INK_DOUBTED
    }
    return Sheet({**readings, **flagged}, sums)


def _text(reading: Reading) -> str | None:
    """For adding up: None where the field holds something that is not known to be a number."""
    if reading.verdict == "blank" or reading.reason == "dash":
        return ""
    return None if reading.reason == POORLY_ALIGNED else reading.text or None


def _chances(reading: Reading) -> Chances:
    text = _text(reading)
    if text is None or len(reading.lines) != 1:
        return {"": 1.0} if text == "" else {}
    [line] = reading.lines
    return {text: line.confidence} | {other.text: other.confidence for other in line.alternatives}


def _names_in(sums: Sequence[SumCheck], *, holds: bool) -> set[str]:
    return {name for each in sums if each.holds is holds for name in (*each.parts, each.total)}


def _holding(field: Field, text: str) -> Field:
    return replace(field, constraints=field.constraints.model_copy(update={"choices": (text,)}))


def _instead_of(first: Reading, second: Reading) -> Reading:
    """What was read first stays on as the runner-up, and so does any doubt of the field itself."""
    if len(second.lines) != 1:
        return first
    runner_up = Alternative(first.text, first.lines[0].confidence)
    second = replace(second, lines=(replace(second.lines[0], alternatives=(runner_up,)),))
    return (
        second.doubted(first.reason)
        if first.reason and first.reason not in _ONLY_INK_DOUBTED
        else second
    )


def _with_confidence(reading: Reading, confidence: float, threshold: float) -> Reading:
    if reading.reason not in _ONLY_INK_DOUBTED:
        return reading
    lines = tuple(replace(line, confidence=confidence) for line in reading.lines)
    sure = replace(reading, verdict="accepted", reason=None, confidence=confidence, lines=lines)
    return sure if confidence >= threshold else sure.doubted("low_confidence")
