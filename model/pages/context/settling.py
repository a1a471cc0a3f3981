"""Judge fields by their ink, their columns and their sums together.

Context never changes clear ink, and never accepts a text that the ink alone makes unlikely.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from model.pages.context.columns import Column, Ink
from model.pages.context.ink import CLEAR, CLUTTER, SOFT_DOUBTS, UNLISTED, is_open, with_text
from model.pages.context.propagation import Terms, sum_terms
from model.pages.sums import Sum, SumCheck, check_sums
from model.reading.checks import fault_in
from model.reading.rescoring import rescore
from model.reading.value import without_points
from model.schema import BLANK, Field, Reading
from model.verdict import NEAR_CALL

_EVEN_CALL = 0.5  # the least odds in the ink at which a column alone may change digits unseen


class _Chances(NamedTuple):
    """Of each of a field's texts, as more is taken into account."""

    by_ink: dict[str, float]
    with_column: dict[str, float]
    with_sums: dict[str, float]


def settle(
    fields: Sequence[Field], sums: Sequence[Sum], columns: Mapping[str, Column], threshold: float
) -> list[Field]:
    """The fields with their near calls decided, and their outliers and failing sums flagged."""
    read = {field.name: _unflagged(field) for field in fields}
    sums = [each for each in sums if read.keys() >= set(each.names)]
    columns = {name: Column() for each in sums for name in each.names} | dict(columns)
    inks = {name: column.ink_of(read[name]) for name, column in columns.items()}
    priors = {
        name: columns[name].rescore(ink) if is_open(read[name]) else ink
        for name, ink in inks.items()
    }
    terms = sum_terms(sums, read, priors)
    chosen, beliefs, checks = _choose(read, sums, inks, priors, terms)

    confirmed, betrayed = _confirmed(checks), set[str]()
    for name in (name for name in inks if is_open(read[name])):
        field, is_confirmed = chosen[name], name in confirmed
        chances = _Chances(dict(inks[name]), dict(priors[name]), dict(beliefs[name]))
        reading = _judged(field.reading, chances, columns[name], is_confirmed, threshold)
        # The reader names one doubt, so a faint point or a stray mark may hide a broken constraint.
        is_lifted = field.needs_review and reading.verdict == "accepted"
        if is_lifted and (fault := fault_in(reading.text, field.constraints)):
            reading = reading.doubted(fault)
        chosen[name] = replace(field, reading=reading)
        # A field is a suspect unless it is still clear once its failing sums are heard too.
        if dict(rescore(priors[name], terms[name].values()))[field.text] < max(threshold, CLEAR):
            betrayed.add(name)
    for field in map(chosen.__getitem__, _suspects(checks, chosen, betrayed)):
        replaced = SOFT_DOUBTS if is_open(field) else ("no_ink",)
        if not field.label and field.reading.reason in (None, *replaced):
            chosen[field.name] = replace(field, reading=field.reading.doubted("sum_fails"))
    return list(chosen.values())


def _choose(
    read: Mapping[str, Field],
    sums: Sequence[Sum],
    inks: Mapping[str, Ink],
    priors: Mapping[str, Ink],
    terms: Mapping[str, Terms],
) -> tuple[dict[str, Field], dict[str, Ink], Sequence[SumCheck]]:
    """Each field with its best text, its candidates given the context, and how the sums stand.

    A sum that fails lends nothing. Taking that back may break another, which counted on it.
    """
    chosen, beliefs, failing, names = dict(read), dict[str, Ink](), set[int](), set(inks)
    while True:
        for name in names:
            kept = (term for index, term in terms[name].items() if index not in failing)
            beliefs[name] = rescore(priors[name], kept)
            chosen[name] = with_text(read[name], _choice(inks[name], beliefs[name]), inks[name])
        checks = check_sums(sums, chosen.values())
        if not (broken := {n for n, each in enumerate(checks) if each.holds is False} - failing):
            return chosen, beliefs, checks
        failing |= broken
        names = {name for index in broken for name in sums[index].names}


def _unflagged(field: Field) -> Field:
    """A field with no candidates, such as a blank total, as it was before its sum failed."""
    reading = field.reading
    if reading.reason != "sum_fails" or reading.lines:
        return field
    if reading.text:
        return replace(field, reading=replace(reading, verdict="accepted", reason=None))
    return replace(field, reading=replace(BLANK, corners=reading.corners))


def _confirmed(checks: Sequence[SumCheck]) -> set[str]:
    """The fields of the sums that hold. A mean says too little about a last digit."""
    return {name for each in checks if each.holds and not each.mean for name in each.names}


def _suspects(
    checks: Sequence[SumCheck], fields: Mapping[str, Field], betrayed: set[str]
) -> set[str]:
    """Each failing sum's total, and whichever of its parts may be the cause."""
    confirmed, explained = _confirmed(checks), crossings(checks, fields)
    found = set(explained.values())
    for each in (each for each in checks if each.holds is False and each not in explained):
        written = {name for name in each.names if fields[name].reading.lines}
        unsure = {name for name in written if fields[name].needs_review or name in betrayed}
        found.add(each.total)
        if each.total in written:
            found |= unsure or written - confirmed
    return found


def crossings(checks: Sequence[SumCheck], fields: Mapping[str, Field]) -> dict[SumCheck, str]:
    """The failing sums that one unchecked field explains: a row and a column, off by as much."""
    mending: defaultdict[tuple[str, float], list[SumCheck]] = defaultdict(list)
    for each in checks:
        if each.holds is False and not each.mean:
            short = round((each.written or 0) - (each.computed or 0), 6)
            for name in each.names:
                mending[name, -short if name == each.total else short].append(each)
    return {
        each: name
        for (name, _), mended in mending.items()
        for pair in combinations(mended, 2)
        if not fields[name].label and set(pair[0].names) & set(pair[1].names) == {name}
        for each in pair
    }


def _choice(ink: Ink, belief: Ink) -> str:
    """The first text, unless the context clearly favours a near call, or a faint point."""
    (first, first_ink), best = ink[0], belief[0]
    if first_ink >= CLEAR:
        return first
    for (text, share), candidate in zip(ink[1:-1], belief[1:-1], strict=True):
        is_favoured = candidate.probability * first_ink > 2 * belief[0].probability * share
        is_near = share >= NEAR_CALL * (share + first_ink) or _adds_point(first, text)
        if is_favoured and is_near and candidate.probability > best.probability:
            best = candidate
    return best.text


def _judged(
    reading: Reading, chances: _Chances, column: Column, confirmed: bool, threshold: float
) -> Reading:
    ink, text = chances.by_ink, reading.text
    reading = replace(reading, confidence=chances.with_sums[text])
    if reading.reason in CLUTTER and not confirmed:
        return reading
    if not confirmed and (column.is_unusual(text) or chances.with_column[text] < ink[text] / 2):
        return reading.doubted("unusual")
    is_sure = text == next(iter(ink)) and ink[text] >= threshold
    if chances.with_sums[text] >= threshold and (is_sure or _allows(ink, text, column, confirmed)):
        return replace(reading, verdict="accepted", reason=None)
    keeps_reason = reading.reason in (*CLUTTER, "possible_separator")
    return reading if keeps_reason else reading.doubted("low_confidence")


def _allows(ink: Mapping[str, float], text: str, column: Column, confirmed: bool) -> bool:
    """Whether the ink alone makes the text probable enough for its context to accept it."""
    if _adds_point(next(iter(ink)), text):
        is_habit = column.forms is not None and column.forms.has_faint_points
        return confirmed or (is_habit and ink[text] >= NEAR_CALL)
    most = max(share for other, share in ink.items() if other != UNLISTED)
    return ink[text] >= max(NEAR_CALL, 0 if confirmed else _EVEN_CALL * most)


def _adds_point(text: str, other: str) -> bool:
    return text != other and text == without_points(other)
