"""From a field's lines to its reading: the text, and whether anyone has to look at it.

Writing that was seen and not read leaves a field neither `accepted` nor `blank`.
"""

import math
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from model.detection.baseline import Baseline
from model.detection.detector import Detection
from model.detection.original import of_window
from model.imaging import to_pixels
from model.nets.alphabet import PRINT, STRUCK, WORD
from model.reading.candidates import Choice, has_digits
from model.reading.characters import Located, union
from model.reading.strips import Strip
from model.schema import BLANK, Alternative, Line, Reading

_SURELY_THERE = 0.75  # a line with a lower presence is dropped if it is read as empty
_SURELY_EMPTY = 0.9


class LineReading(NamedTuple):
    baseline: Baseline
    strip: Strip
    choice: Choice
    located: Located


def judge_field(detection: Detection, found: list[LineReading], threshold: float) -> Reading:
    window = detection.window
    marked = [each for each in found if not _is_dismissed(each)]
    unread = detection.has_ink_outside([each.baseline for each in found])
    boxes = [each.located.box for each in marked]
    original = of_window(window, union(boxes) if boxes and not unread else None)
    if not marked and not unread and not window.drawing:
        return replace(BLANK, original=original)

    printed = bool(marked) and all(map(_is_printed, marked))
    numbers = [each for each in marked if has_digits(each.choice.symbols)]
    numbers = numbers if detection.is_fraction else _surely_there(numbers, boxed=window.boxed)
    shown = next(iter(numbers or marked), None)
    frame = to_pixels(shown.strip.features[..., 0] / 2) if shown else None
    if not numbers:
        reason = _non_number_reason("".join(each.choice.symbols for each in marked), detection)
        return Reading("", "not_a_digit", reason, 0.0, (), frame, original, printed=printed)

    lines = tuple(map(_line, numbers))
    if detection.is_fraction and len(lines) == 2:
        lines = (_fraction(*lines),)
    confidence = math.prod(line.confidence for line in lines)
    doubts = [_doubt(each, numbers) for each in marked]
    if len(lines) > 1 and window.boxed:
        doubts.append("several_numbers")
    if unread:
        doubts.append("stray_mark")
    if confidence < threshold:
        doubts.append("low_confidence")
    doubt = next(filter(None, doubts), None)
    text = "\n".join(line.text for line in lines)
    reading = Reading(text, "accepted", None, confidence, lines, frame, original, printed=printed)
    return reading.doubted(doubt) if doubt else reading


def _is_dismissed(line: LineReading) -> bool:
    """Whether the detector and the recogniser both allow that the line is empty."""
    empty = not line.choice.symbols and line.choice.confidence > _SURELY_EMPTY
    return empty and line.baseline.presence < _SURELY_THERE


def _is_printed(line: LineReading) -> bool:
    """Whether the line is print. The detector seldom scores handwriting above 5% for that."""
    symbols = line.choice.symbols
    return symbols == PRINT or line.baseline.printed > (0.1 if PRINT in symbols else 0.2)


def _surely_there(numbers: list[LineReading], *, boxed: bool) -> list[LineReading]:
    """The lines that belong in the text. A faint one beside a clear one only raises a doubt.

    In a column, a clear number of the others' size is one of them. In a box it is a neighbour's.
    """

    def score(line: LineReading) -> float:
        return line.baseline.presence * line.choice.confidence

    def is_there(line: LineReading) -> bool:
        best = max(numbers, key=score)
        alike = 0.65 < line.baseline.height / best.baseline.height < 1.5
        return (
            line.baseline.presence >= _SURELY_THERE
            or score(line) >= 0.8 * score(best)
            or (not boxed and len(numbers) > 2 and alike and line.choice.confidence > 0.5)
        )

    return list(filter(is_there, numbers))


def _non_number_reason(symbols: str, detection: Detection) -> str:
    if set(symbols) - {PRINT} == {"-"} or (symbols != PRINT and detection.is_one_dash()):
        return "dash"
    if STRUCK in symbols:
        return "struck_out"
    return "words" if WORD in symbols or set(symbols) == {PRINT} else "no_digits"


def _doubt(line: LineReading, numbers: list[LineReading]) -> str | None:
    choice = line.choice
    if not any(line is number for number in numbers):
        is_caption = set(choice.symbols) == {PRINT}
        return None if is_caption else choice.doubt or "stray_mark"
    if PRINT in choice.symbols and _is_printed(line):
        return "words"
    return choice.doubt or ("several_numbers" if line.located.several else line.located.unread)


def _line(found: LineReading) -> Line:
    choice, located = found.choice, found.located
    confidence = choice.confidence * min(found.baseline.presence / 0.92, 1)
    return Line(choice.text, located.box, confidence, choice.alternatives, located.characters)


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
