"""Judge fields by their ink, their columns and their sums together.

Context never changes clear ink, and never accepts a text that the ink alone makes unlikely.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from model.pages.context.columns import Column, Ink
from model.pages.context.ink import CLUTTER, SOFT_DOUBTS, is_open, with_text
from model.pages.context.propagation import sum_terms
from model.pages.sums import Sum, SumCheck, check_sums
from model.reading.rescoring import rescore
from model.reading.value import without_points
from model.schema import Field, Reading
from model.verdict import NEAR_CALL

_CLEAR = 0.9
_EVEN_CALL = 0.5  # the least odds in the ink at which a column alone may change digits unseen


def settle(
    fields: Sequence[Field], sums: Sequence[Sum], columns: Mapping[str, Column], threshold: float
) -> list[Field]:
    """The fields with their near calls decided, and their outliers and failing sums flagged."""
    read = {field.name: field for field in fields}
    sums = [each for each in sums if read.keys() >= set(each.names)]
    names = [*{name for each in sums for name in each.names}.union(columns)]
    columns = defaultdict(Column, columns)
    inks = {name: columns[name].ink_of(read[name]) for name in names}
    priors = {
        name: columns[name].rescore(ink) if is_open(read[name]) else ink
        for name, ink in inks.items()
    }
    terms = sum_terms(sums, read, priors)

    # A sum that fails lends nothing. Taking that back may break another, which counted on it.
    failing, beliefs, chosen = set[int](), dict[str, Ink](), dict(read)
    while True:
        for name in names:
            kept = (term for index, term in terms.get(name, {}).items() if index not in failing)
            beliefs[name] = belief = rescore(priors[name], kept)
            chosen[name] = with_text(read[name], _choice(inks[name], belief), inks[name])
        checks = check_sums(sums, chosen.values())
        if not (broken := {n for n, each in enumerate(checks) if each.holds is False} - failing):
            break
        failing |= broken
        names = [name for index in broken for name in sums[index].names]

    confirmed = {name for each in checks if each.holds and not each.mean for name in each.names}
    for name in (name for name in inks if is_open(read[name])):
        evidence = dict(inks[name]), dict(priors[name]), dict(beliefs[name])
        reading = _judged(
            chosen[name].reading, *evidence, columns[name], name in confirmed, threshold
        )
        chosen[name] = replace(chosen[name], reading=reading)
    # These are unlikely once the failing sums are heard too, however sure they looked.
    betrayed = {
        name
        for index in failing
        for name in sums[index].names
        if dict(rescore(priors[name], terms[name].values()))[_text_in(chosen[name], inks[name])]
        < 0.5
    }
    for name in suspects(checks, chosen, betrayed):
        if chosen[name].reading.reason in (None, "no_ink", *SOFT_DOUBTS) and not read[name].label:
            chosen[name] = replace(chosen[name], reading=chosen[name].reading.doubted("sum_fails"))
    return list(chosen.values())


def suspects(
    checks: Sequence[SumCheck], fields: Mapping[str, Field], betrayed: set[str]
) -> set[str]:
    """Each failing sum's total, and whichever of its parts may be the cause."""
    confirmed = {name for each in checks if each.holds and not each.mean for name in each.names}
    found, explained = set[str](), crossings(checks, fields)
    for each in (each for each in checks if each.holds is False):
        if each in explained:
            found.add(explained[each])
            continue
        written = {name for name in each.names if fields[name].reading.lines}
        unsure = {name for name in written if fields[name].needs_review or name in betrayed}
        found |= {each.total, *(unsure or written - confirmed if each.total in written else ())}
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


def _text_in(field: Field, ink: Ink) -> str:
    return field.text if is_open(field) else ink[0].text


def _choice(ink: Ink, belief: Ink) -> str:
    """The first text, unless the context clearly favours a near call, or a faint point."""
    (first, first_ink), best = ink[0], belief[0]
    if first_ink >= _CLEAR:
        return first
    for (text, share), candidate in zip(ink[1:-1], belief[1:-1], strict=True):
        is_favoured = candidate.probability * first_ink > 2 * belief[0].probability * share
        is_near = share >= NEAR_CALL or _adds_point(first, text)
        if is_favoured and is_near and candidate.probability > best.probability:
            best = candidate
    return best.text


def _judged(
    reading: Reading,
    ink: dict[str, float],
    prior: dict[str, float],
    belief: dict[str, float],
    column: Column,
    confirmed: bool,
    threshold: float,
) -> Reading:
    """`prior` is given the column, and `belief` the sums too. `confirmed`: an exact one holds."""
    text, first, [line] = reading.text, next(iter(ink)), reading.lines
    confidence = belief[text]
    if text == first and confidence >= 0.5 and line.confidence >= threshold:
        confidence = max(confidence, line.confidence)
    is_far = column.spread is not None and column.spread.is_far(text)
    is_likely = ink[text] >= NEAR_CALL and (
        confirmed or _adds_point(first, text) or ink[text] >= _EVEN_CALL * ink[first]
    )
    is_backed = confirmed and _adds_point(first, text)
    is_unmoved = text == first and line.confidence >= threshold

    reading = replace(reading, confidence=confidence)
    if reading.reason in CLUTTER and not confirmed:
        return reading
    if not confirmed and (is_far or prior[text] < ink[text] / 2):
        return reading.doubted("unusual")
    if confidence >= threshold and (is_likely or is_backed or is_unmoved):
        return replace(reading, verdict="accepted", reason=None)
    stands = reading.reason in (*CLUTTER, "possible_separator")
    return reading if stands else reading.doubted("low_confidence")


def _adds_point(text: str, other: str) -> bool:
    return text != other and text == without_points(other)
