"""The evidence from which a `VerdictModel` tells whether a reading is right.

Each piece is a risk: the larger it is, the less likely the reading is to be right. Its name is
stored in cards, so a piece whose meaning changes needs a new name.
"""

import math
import re
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from model.detection.baseline import Baseline
from model.detection.detector import Detection
from model.errors import BadWeights
from model.nets.alphabet import OTHER, PRINT, STRUCK, WORD
from model.nets.weights import Card
from model.reading.candidates import Choice, marks_of, share_with
from model.reading.characters import Located
from model.reading.grammars import grammar_for
from model.reading.strips import Strip
from model.reading.value import is_dash, is_date, is_time, values_of, without_guards, without_points
from model.schema import UNCONSTRAINED, Constraints
from model.verdict import Logistic, VerdictModel

Evidence = dict[str, float]

_LEAST_PROBABILITY = 1e-3  # the graphs leave out arcs that are much less probable than this


class LineReading(NamedTuple):
    baseline: Baseline
    strip: Strip
    choice: Choice
    located: Located
    by_view: list[float]  # the choice's probability in each view of the line, and by the pen


class NumberRisks(NamedTuple):
    """Of one line of a number. Each default is that risk's weight in `DEFAULT_MODEL`."""

    odds_against: float = -1  # the log-odds of all other texts against this one
    runner_up: float = 0  # the next text's probability
    more_marks: float = -5  # the probability of the texts with a further separator or sign
    mean_distance: float = 0  # of the symbols to their RBF codes
    worst_distance: float = 0
    disagreement: float = 0  # how much less probable the text is in its worst view
    absence: float = -6  # the detector's probability that the line is not there
    few_lines: float = -3  # 1 / the number of lines, if several: one of two is often a scrap
    other_line: float = -6  # the probability that a line which was left out holds writing
    paleness: float = 0  # of the ink; writing that shows through from the back is pale
    stray_ink: float = -6
    unread_point: float = -6
    left_out: float = 0  # a word, a striking out or another mark stands in the line
    separator: float = 0
    unusual_form: float = -2  # the text is no number, date, time or fraction
    lone_digit: float = 0
    unconstrained: float = 0  # no grammar applied


class BlankRisks(NamedTuple):
    """Of a field in which no number was read. The defaults are weights, as above."""

    ink_peak: float = -0.5  # the log-odds of the pixel that is likeliest to be the field's writing
    ink_amount: float = 0  # the logarithm of the count of the pixels that probably are
    ink_outside: float = -6  # some of those lie outside every line
    presence: float = -1  # of the likeliest line
    written: float = -4  # the probability that some line is there, and holds a symbol
    symbols: float = -4  # the recogniser read something


class DashRisks(NamedTuple):
    """Of a field that seems to hold a lone dash. The defaults are weights, as above."""

    read_otherwise: float = -4  # the recogniser's probability that no line is a dash
    not_one_stroke: float = -1
    absence: float = -1  # the detector's probability that no line is there


# For a card that has no verdict: the text's own probability, lowered by the plainest risks.
DEFAULT_MODEL = VerdictModel(
    number=Logistic(bias=0.3, weights=NumberRisks()._asdict()),
    blank=Logistic(bias=4.5, weights=BlankRisks()._asdict()),
    dash=Logistic(bias=4.2, weights=DashRisks()._asdict()),
)


def verdict_model_of(card: Card) -> VerdictModel:
    model = card.verdict or DEFAULT_MODEL
    parts = (model.number, NumberRisks), (model.blank, BlankRisks), (model.dash, DashRisks)
    for logistic, risks in parts:
        if unknown := logistic.weights.keys() - risks._fields:
            raise BadWeights(
                f"The reader's verdict weighs {min(unknown)!r}, which this release does not "
                "measure. Upgrade inkdigit.",
                code="newer_weights",
            )
    return model


def of_number(
    line: LineReading, line_count: int, others: list[LineReading], constraints: Constraints
) -> Evidence:
    """`others` are the field's lines that are left out of its text."""
    choice, located = line.choice, line.located
    text, marks = without_guards(choice.text, constraints), marks_of(choice.symbols, constraints)
    more_marks = (p for s, p in choice.candidates if len(marks_of(s, constraints)) > len(marks))
    distances = located.distances or (0,)
    return NumberRisks(
        odds_against=-_log_odds(choice.probability),
        runner_up=choice.alternatives[0].confidence if choice.alternatives else 0,
        more_marks=sum(more_marks),
        mean_distance=fmean(distances),
        worst_distance=max(distances),
        disagreement=fmean(line.by_view) - min(line.by_view),
        absence=1 - line.baseline.presence,
        few_lines=1 / line_count if line_count > 1 else 0,
        other_line=max(
            (_written(o) for o in others if set(o.choice.symbols) != {PRINT}), default=0
        ),
        paleness=line.strip.paleness,
        stray_ink=located.stray_ink,
        unread_point=located.unread_point,
        left_out=share_with(WORD + STRUCK + OTHER, choice.candidates),
        separator="." in marks,
        unusual_form=not (constraints.choices or _has_usual_form(text)),
        lone_digit=len(text) == 1,
        unconstrained=grammar_for(constraints) is None,
    )._asdict()


def of_digits(line: LineReading, risks: Evidence) -> Evidence:
    """The risks of a line, as `of_number` gave them, if its point were no matter."""
    shares: defaultdict[str, float] = defaultdict(float)
    for symbols, share in line.choice.candidates:
        shares[without_points(symbols)] += share
    own = shares.pop(without_points(line.choice.symbols), 0)
    return risks | {
        "odds_against": -_log_odds(own),
        "runner_up": max(shares.values(), default=0),
        "more_marks": 0,
        "unread_point": 0,
    }


def of_no_number(detection: Detection, lines: list[LineReading], ink_outside: bool) -> Evidence:
    """The risks of both the answers that such a field may get without review."""
    dashes = [sum(p for text, p in line.choice.candidates if is_dash(text)) for line in lines]
    blank = BlankRisks(
        ink_peak=_log_odds(float(detection.ink.max())),
        ink_amount=math.log1p(int((detection.ink > 0.5).sum())),
        ink_outside=ink_outside,
        presence=detection.evidence,
        written=max(map(_written, lines), default=0),
        symbols=any(line.choice.symbols for line in lines),
    )
    one_stroke = detection.is_one_dash()
    dash = DashRisks(
        # A drawing of one flat stroke can be nothing else, and has no height to be read at.
        read_otherwise=0 if one_stroke and detection.window.drawing else 1 - max(dashes, default=0),
        not_one_stroke=not one_stroke,
        absence=1 - detection.evidence,
    )
    return blank._asdict() | dash._asdict()


def _written(line: LineReading) -> float:
    empty = sum(probability for text, probability in line.choice.candidates if not text)
    return line.baseline.presence * (1 - empty)


def _has_usual_form(text: str) -> bool:
    if re.match(r"-0\d", text):  # the stroke before a padded number guards it, and is no minus
        return False
    is_number = bool(values_of(text.strip("()<>"), UNCONSTRAINED))
    return is_number or is_date(text) or is_time(text) or bool(re.fullmatch(r"[\d.,]+/\d+", text))


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
    return math.log(probability / (1 - probability))
