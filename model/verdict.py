"""Whether to trust an answer: a digit's by its ten distances, and a reader's by a fitted model."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from model.arrays import Floats

Verdict = Literal["accepted", "unsure", "blank", "not_a_digit"]

# How often writers are taken to break a rule: choices, a range, a sum. Ink has to be this much
# likelier than its rival to stand against one.
BROKEN_RULE = 0.03
NEAR_CALL = 0.15  # no rule lifts a reading that the ink alone gave less than this


class Calibration(BaseModel):
    """Fitted on validation data, and kept with the weights.

    Class i has probability ∝ exp(−distanceᵢ / temperature). A model that was taught what is no
    digit has an eleventh class, whose distance is always `rubbish_distance`.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    temperature: float = Field(1.0, gt=0)
    rubbish_distance: float | None = None
    min_confidence: float = Field(0.9, ge=0, le=1)


class Logistic(BaseModel):
    """probability = sigmoid(bias + Σ weight · evidence)."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    bias: float
    weights: dict[str, float]

    def probability(self, evidence: Mapping[str, float]) -> float:
        log_odds = self.bias + sum(w * evidence[name] for name, w in self.weights.items())
        return 0.5 + 0.5 * math.tanh(log_odds / 2)


class ConfidenceBand(BaseModel):
    """One row of a reliability table: the readings whose confidence is from `least` up."""

    least: float
    readings: int
    confidence: float  # their mean
    right: float  # the share of them


class VerdictModel(BaseModel):
    """How probable a reader's answers are to be right. It is fitted on held-out fields."""

    model_config = ConfigDict(frozen=True)

    number: Logistic  # that a line's text is right
    blank: Logistic  # that a field in which no number was read is empty
    dash: Logistic  # that what was taken for a lone dash is one
    reliability: dict[str, list[ConfidenceBand]] = {}  # of numbers, by the kind of field


@dataclass(slots=True)
class Judgement:
    digit: int | None
    verdict: Verdict
    confidence: float | None
    distances: list[float] | None
    probabilities: list[float] | None
    reason: str | None


def judge(
    distances: Floats | None,
    calibration: Calibration,
    *,
    doubt: str | None = None,
    prepared: bool = False,
    min_confidence: float | None = None,
    choices: Collection[int] | None = None,
) -> Judgement:
    """`doubt` is intake's reason never to accept; `prepared` declares the frame to be a digit.

    `choices` settle a near call, and never overrule clear ink.
    """
    if distances is None:
        return Judgement(None, "blank", None, None, None, "no_ink")

    # Plain floats: for ten numbers, NumPy's call overhead would be most of the work.
    values: list[float] = distances.tolist()
    nearest, temperature = min(values), calibration.temperature
    odds = [math.exp((nearest - value) / temperature) for value in values]
    digit_odds = sum(odds)
    rubbish_odds = 0.0
    if calibration.rubbish_distance is not None and not prepared:
        lead = (nearest - calibration.rubbish_distance) / temperature
        rubbish_odds = math.exp(min(lead, 50))
    confidence = 1 / (digit_odds + rubbish_odds)
    probabilities = [odd / digit_odds for odd in odds]

    def answer(digit: int | None, verdict: Verdict, reason: str | None) -> Judgement:
        return Judgement(digit, verdict, confidence, values, probabilities, reason)

    if rubbish_odds > _RUBBISH_ODDS * digit_odds:
        return answer(None, "not_a_digit", doubt or "unlike_any_digit")
    digit = min(choices, key=values.__getitem__) if choices else values.index(nearest)
    if choices:
        expected = sum(odd * (1 if d in choices else BROKEN_RULE) for d, odd in enumerate(odds))
        confidence = odds[digit] / (expected + rubbish_odds)
        doubt = doubt or ("poor_fit" if probabilities[digit] < NEAR_CALL else None)
    if doubt is not None:
        return answer(digit, "unsure", doubt)
    if confidence < (calibration.min_confidence if min_confidence is None else min_confidence):
        return answer(digit, "unsure", "low_confidence")
    return answer(digit, "accepted", None)


# Most of what people send is a digit, so a best guess is withheld only on strong evidence.
_RUBBISH_ODDS = 19
