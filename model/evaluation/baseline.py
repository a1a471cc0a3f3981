"""Hold a reader's report to an earlier one, set by set."""

from collections.abc import Iterator

from model.evaluation.reader_report import SetReport
from model.evaluation.scoring import Scored

_BETTER = {"right": +1, "accepted": +1, "silent": -1, "empty_blank": +1}  # which way is up
_CONFIDENCE_NOISE = 0.01


def changed_readings(old: SetReport, new: SetReport) -> Iterator[str]:
    """A line for each field whose text, verdict or reason differs, then a count of lesser ones."""
    before, after = ({each.place: each for each in report.fields} for report in (old, new))
    drifted = 0
    for place, field in (before | after).items():
        was, now = before.get(place), after.get(place)
        if _in_words(was) != _in_words(now):
            yield f"{place}, labelled {field.label!r}: {_in_words(was)} → {_in_words(now)}"
        elif was and now:
            drifted += abs((was.confidence or 0) - (now.confidence or 0)) > _CONFIDENCE_NOISE
    if drifted:
        yield f"fields that differ only in confidence, by over {_CONFIDENCE_NOISE}: {drifted}"


def worse_figures(old: SetReport, new: SetReport) -> Iterator[str]:
    """A line for each figure, of the whole set or of one kind, that is worse than it was."""
    if new.error and not old.error:
        yield "it can no longer be read"
    pairs = {"": (old.figures, new.figures)} | {
        f" of {kind}": (old.kinds[kind], new.kinds[kind]) for kind in new.kinds if kind in old.kinds
    }
    for kind, (before, after) in pairs.items():
        for name, sign in _BETTER.items():
            was, now = getattr(before, name), getattr(after, name)
            if name == "silent" and before.fields:
                was = was or 0  # a set of empty fields has no such figure until one is wrong
            if was is not None and now is not None and sign * now < sign * was:
                yield f"{name}{kind} went from {was:.2%} to {now:.2%}"


def _in_words(field: Scored | None) -> str:
    if field is None:
        return "not scored"
    reason = f" ({field.reason})" if field.reason else ""
    return f"{field.text!r} {field.verdict}{reason}, {'right' if field.right else 'wrong'}"
