"""What a form's sums do to its readings: decide close calls, and flag the sums that fail."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from model.pages.sums import Sum, SumCheck, check_sums, rescore_by_sums, summed_text
from model.reading.rescoring import Candidate
from model.schema import Alternative, Field, Label, Reading
from model.verdict import NEAR_CALL

_OVERRIDABLE_REASONS = (None, "low_confidence")


def apply_sums(
    sums: Sequence[Sum],
    read: Sequence[Field],
    read_again: Callable[[Sequence[Field]], list[Field]],
    threshold: float,
) -> list[Field]:
    fields = {field.name: field for field in read}
    settled = settle(sums, fields)
    # A runner-up is read again as the only choice, which gives it its characters and boxes.
    runners_up = [
        _constrain_to_text(fields[name], best.text)
        for name, best in settled.items()
        if best.text != fields[name].text
    ]
    again = {field.name: field.reading for field in read_again(runners_up)}
    for name, best in settled.items():
        reading = fields[name].reading
        if name in again:
            reading = _replaced(reading, again[name])
        fields[name] = replace(
            fields[name], reading=_with_confidence(reading, best.probability, threshold)
        )
    return flag_failing_sums(sums, fields)


def settle(sums: Sequence[Sum], fields: Mapping[str, Field]) -> dict[str, Candidate]:
    """The text and new confidence of each written field whose sums, with that text, all hold."""
    candidates = {name: found for name, field in fields.items() if (found := _candidates(field))}
    constraints = {name: field.constraints for name, field in fields.items()}
    best = {}
    for name, (first, *others) in rescore_by_sums(sums, candidates, constraints).items():
        near = [other for other in others if dict(candidates[name])[other.text] >= NEAR_CALL]
        best[name] = max([first, *near], key=lambda candidate: candidate.probability)
    while True:
        supposed = {name: replace(fields[name], label=Label(best[name].text)) for name in best}
        checks = check_sums(sums, {**fields, **supposed}.values())
        if not (unsettled := best.keys() & _names_in(checks, holds=False)):
            holding = best.keys() & _names_in(checks, holds=True)
            return {name: best[name] for name in holding if fields[name].reading.lines}
        # Taking these back may break another sum that counted on them.
        best = {name: each for name, each in best.items() if name not in unsettled}


def flag_failing_sums(sums: Sequence[Sum], fields: Mapping[str, Field]) -> list[Field]:
    """Mark as unsure each failing sum's total, and whichever parts may be the cause."""
    suspects = set()
    for each in (each for each in check_sums(sums, fields.values()) if each.holds is False):
        written = [name for name in (*each.parts, each.total) if fields[name].reading.lines]
        unsure = [name for name in written if fields[name].reading.verdict == "unsure"]
        suspects |= {each.total, *(unsure or written if each.total in written else ())}
    return [
        replace(field, reading=field.reading.doubted("sum_fails"))
        if name in suspects and field.reading.reason in (*_OVERRIDABLE_REASONS, "no_ink")
        else field
        for name, field in fields.items()
    ]


def _candidates(field: Field) -> list[Candidate]:
    text, lines = summed_text(field), field.reading.lines
    if text is None or len(lines) != 1:
        return [Candidate("", 1.0)] if text == "" else []
    others = {other.text: other.confidence for other in lines[0].alternatives}
    return [Candidate(*each) for each in ({text: lines[0].confidence} | others).items()]


def _names_in(checks: Sequence[SumCheck], *, holds: bool) -> set[str]:
    return {name for each in checks if each.holds is holds for name in (*each.parts, each.total)}


def _constrain_to_text(field: Field, text: str) -> Field:
    return replace(field, constraints=field.constraints.model_copy(update={"choices": (text,)}))


def _replaced(first: Reading, second: Reading) -> Reading:
    """The second reading, with the first as its runner-up and any doubt of the field kept."""
    if len(second.lines) != 1:
        return first
    runner_up = Alternative(first.text, first.lines[0].confidence)
    second = replace(second, lines=(replace(second.lines[0], alternatives=(runner_up,)),))
    if first.reason and first.reason not in _OVERRIDABLE_REASONS:
        return second.doubted(first.reason)
    return second


def _with_confidence(reading: Reading, confidence: float, threshold: float) -> Reading:
    if reading.reason not in _OVERRIDABLE_REASONS:
        return reading
    lines = tuple(replace(line, confidence=confidence) for line in reading.lines)
    sure = replace(reading, verdict="accepted", reason=None, confidence=confidence, lines=lines)
    return sure if confidence >= threshold else sure.doubted("low_confidence")
