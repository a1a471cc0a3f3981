"""From a field's lines to its reading: the text, and whether anyone has to look at it.

The confidence comes from the card's `VerdictModel`. Rules name the reason for a doubt, and stop
what must never pass: a broken constraint, a blot, and writing that was seen and not read.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from model.detection.detector import Detection
from model.detection.original import of_window
from model.detection.window import Window
from model.imaging import to_pixels
from model.nets.alphabet import OBSCURED, PRINT, STRUCK, WORD
from model.reading import evidence
from model.reading.candidates import RISK, has_digits
from model.reading.characters import union
from model.reading.evidence import Evidence, LineReading
from model.schema import BLANK, Alternative, Constraints, Line, Reading
from model.verdict import Verdict, VerdictModel

_SURELY_THERE = 0.75  # a line with a lower presence may be a neighbour's, or a stain
# `min_confidence` does not move this, or lowering it would turn faint writing into `blank`.
# It is high, since the fit has seen fewer faint or misplaced entries than real paper has.
_MIN_BLANK_CONFIDENCE = 0.98


class Draft(NamedTuple):
    """A field's reading before it is judged. Its lines have the recogniser's own probabilities."""

    reading: Reading  # its reason is a doubt that no confidence lifts
    evidence: list[Evidence]  # for each line; or for the field, if it has no number
    weakness: str = "low_confidence"  # the reason to give if the confidence is too low
    is_fraction: bool = False
    may_be_blank: bool = False
    takes_dash: bool = False
    digit_evidence: Sequence[Evidence] = ()  # for each line, with its point left aside


def draft_of(detection: Detection, found: list[LineReading], constraints: Constraints) -> Draft:
    window = detection.window
    marked = [line for line in found if line.choice.symbols]
    # A drawing of one flat stroke has no height to be read at, and enlarged it can pass for digits.
    is_dash = len(window.drawing or ()) == 1 and detection.is_one_dash() and _is_flat(window)
    numbers = [line for line in marked if has_digits(line.choice.symbols) and not is_dash]
    numbers = numbers if detection.is_fraction else _surely_there(numbers, boxed=window.boxed)
    others = [line for line in found if not any(line is number for number in numbers)]
    ink_outside = detection.has_ink_outside([line.baseline for line in found])

    shown, boxes = next(iter(numbers or marked), None), [line.located.box for line in marked]
    frame = to_pixels(shown.strip.features[..., 0] / 2) if shown else None
    original = of_window(window, union(boxes) if boxes and not ink_outside else None)
    printed = bool(marked) and all(map(_is_printed, marked))
    reading = Reading("", "accepted", None, 0.0, (), frame, original, printed=printed)
    if not numbers:
        symbols = "".join(line.choice.symbols for line in marked)
        reason = _non_number_reason(symbols, detection)
        # On paper, one flat stroke may be all that the detector keeps of a struck-out value.
        is_struck = STRUCK in symbols and not window.drawing
        verdict: Verdict = "unsure" if reason == "obscured" else "not_a_digit"
        return Draft(
            replace(reading, verdict=verdict, reason=reason),
            [evidence.of_no_number(detection, found, ink_outside)],
            may_be_blank=not (window.drawing or is_struck or reason == "obscured"),
            takes_dash=constraints.dash is not None and not is_struck,
        )

    is_fraction = detection.is_fraction and len(numbers) == 2
    doubts = [*map(_doubt_of_number, numbers), *map(_doubt_of_other_line, others)]
    if len(numbers) > 1 and window.boxed and not is_fraction:
        doubts.append("several_numbers")
    if ink_outside or any(line.located.unread_one for line in numbers):
        doubts.append("stray_mark")
    reading = replace(reading, lines=tuple(map(_line, numbers)))
    doubt = next(filter(None, doubts), None)
    rows = [evidence.of_number(line, len(numbers), others, constraints) for line in numbers]
    reading = reading.doubted(doubt) if doubt else reading
    digit_rows = list(map(evidence.of_digits, numbers, rows))
    return Draft(reading, rows, _weakness(rows), is_fraction, digit_evidence=digit_rows)


def judge(draft: Draft, model: VerdictModel, min_confidence: float) -> Reading:
    reading = draft.reading
    if reading.verdict == "blank":
        return reading
    if not reading.lines:
        [row] = draft.evidence
        if draft.may_be_blank and model.blank.probability(row) >= _MIN_BLANK_CONFIDENCE:
            return replace(BLANK, original=reading.original)
        confidence = model.dash.probability(row)
        if draft.takes_dash and reading.reason == "dash" and confidence >= min_confidence:
            return replace(
                reading, text="-", verdict="accepted", reason=None, confidence=confidence
            )
        is_dash = reading.reason == "dash" and draft.may_be_blank
        return replace(reading, confidence=confidence) if is_dash else reading

    confidences = map(model.number.probability, draft.evidence)
    of_digits = map(model.number.probability, draft.digit_evidence or draft.evidence)
    lines = tuple(map(_with_confidence, reading.lines, confidences, of_digits))
    lines = (_fraction(*lines),) if draft.is_fraction else lines
    confidence = math.prod(line.confidence for line in lines)
    text = "\n".join(line.text for line in lines)
    reading = replace(reading, text=text, confidence=confidence, lines=lines)
    if reading.verdict == "accepted" and confidence < min_confidence:
        return reading.doubted(draft.weakness)
    return reading


def _is_flat(window: Window) -> bool:
    """Whether the drawing's stroke is nearly straight. Joined zeros are one wide stroke too."""
    [stroke] = window.strokes()
    return bool(np.hypot(*np.diff(stroke, axis=0).T).sum() < 1.3 * np.ptp(stroke[:, 0]))


def _is_printed(line: LineReading) -> bool:
    """Whether the line is print. The detector seldom scores handwriting above 5% for that."""
    symbols = line.choice.symbols
    return symbols == PRINT or line.baseline.printed > (0.1 if PRINT in symbols else 0.2)


def _surely_there(numbers: list[LineReading], *, boxed: bool) -> list[LineReading]:
    """The lines that belong in the text. A faint one beside a clear one only raises a doubt.

    In a column, a clear number of the others' size is one of them. In a box it is a neighbour's.
    """

    tallest = max((line.baseline.height * line.baseline.presence for line in numbers), default=0)

    def presence(line: LineReading) -> float:
        """Lowered for a small line, since the tip of a neighbour's letter looks like a small 1."""
        return line.baseline.presence * min(1, line.baseline.height / (0.7 * tallest)) ** 2

    def score(line: LineReading) -> float:
        return presence(line) * line.choice.probability

    def is_there(line: LineReading) -> bool:
        best = max(numbers, key=score)
        alike = 0.65 < line.baseline.height / best.baseline.height < 1.5
        return (
            presence(line) >= _SURELY_THERE
            or score(line) >= 0.8 * score(best)
            or (not boxed and len(numbers) > 2 and alike and line.choice.probability > 0.5)
        )

    return list(filter(is_there, numbers))


def _non_number_reason(symbols: str, detection: Detection) -> str:
    # Enlarged to a digit's height, a drawn stroke looks like a blot or like print, and is neither.
    drawn = detection.window.drawing
    if OBSCURED in symbols and not drawn:
        return "obscured"
    if set(symbols) - {PRINT} == {"-"} or ((drawn or symbols != PRINT) and detection.is_one_dash()):
        return "dash"
    if STRUCK in symbols:
        return "struck_out"
    return "words" if WORD in symbols or set(symbols) == {PRINT} else "no_digits"


def _doubt_of_number(line: LineReading) -> str | None:
    if PRINT in line.choice.symbols and _is_printed(line):
        return "words"
    return line.choice.doubt or ("several_numbers" if line.located.several else None)


def _doubt_of_other_line(line: LineReading) -> str | None:
    """A caption is no doubt, and a faint line is only evidence."""
    choice = line.choice
    if choice.doubt in ("struck_out", "obscured"):
        return choice.doubt
    is_written = set(choice.symbols) - {PRINT} and line.baseline.presence >= _SURELY_THERE
    return choice.doubt or "stray_mark" if is_written else None


def _weakness(rows: list[Evidence]) -> str:
    def most(name: str) -> float:
        return max(row[name] for row in rows)

    if most("more_marks") > RISK:
        return "possible_separator"
    if most("stray_ink") or most("other_line") > RISK:
        return "stray_mark"
    return "possible_separator" if most("unread_point") else "low_confidence"


def _line(found: LineReading) -> Line:
    choice, located = found.choice, found.located
    return Line(
        choice.text, located.box, choice.probability, choice.alternatives, located.characters
    )


def _with_confidence(line: Line, confidence: float, of_digits: float) -> Line:
    """The alternatives shrink, so that they keep their rank and the whole stays within 1."""
    before = min(max(line.confidence, 1e-9), 1 - 1e-9)
    scale = min(confidence / before, (1 - confidence) / (1 - before))
    others = tuple(replace(each, confidence=scale * each.confidence) for each in line.alternatives)
    of_digits = max(of_digits, confidence)
    return replace(line, confidence=confidence, alternatives=others, digits_confidence=of_digits)


def _fraction(above: Line, below: Line) -> Line:
    """Two stacked lines as one. The bar is not read, and gets the distances of the digit above."""
    left, _, width, _ = box = union([above.box, below.box])
    top = above.box[1] + above.box[3]
    bar_box = left, top, width, max(below.box[1] - top, 0)
    bars = [replace(c, text="/", box=bar_box) for c in above.characters[-1:]]
    sides = ([Alternative(x.text, x.confidence), *x.alternatives] for x in (above, below))
    best, *others = (
        Alternative(f"{a.text}/{b.text}", a.confidence * b.confidence) for a, b in product(*sides)
    )
    others.sort(key=lambda other: -other.confidence)
    characters = (*above.characters, *bars, *below.characters)
    return Line(best.text, box, best.confidence, (*others[:4],), characters)
