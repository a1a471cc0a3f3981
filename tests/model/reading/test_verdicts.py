import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from model.errors import BadWeights
from model.nets.weights import Card, Weights
from model.pretrained import shipped
from model.reading.evidence import (
    DEFAULT_MODEL,
    BlankRisks,
    DashRisks,
    NumberRisks,
    verdict_model_of,
)
from model.reading.reader import Reader
from model.reading.verdicts import Draft, judge
from model.schema import Alternative, Constraints, Line, Reading
from model.verdict import Logistic
from tests.support.plain_hand import page, png, strokes

NO_RISKS = dict.fromkeys(NumberRisks._fields + BlankRisks._fields + DashRisks._fields, 0.0)
RELEASED_CARD = Path(__file__).with_name("released_reader_card.json")


def always(probability):
    logistic = Logistic(bias=np.log(probability / (1 - probability)), weights={})
    return DEFAULT_MODEL.model_copy(update=dict.fromkeys(("number", "blank", "dash"), logistic))


def number(probability=0.6, reason=None):
    line = Line("12", (0, 0, 1, 1), probability, (Alternative("72", 0.3),), ())
    reading = Reading("", "accepted", None, 0.0, (line,))
    return Draft(reading.doubted(reason) if reason else reading, [NO_RISKS], "possible_separator")


def no_number(reason, **more):
    return Draft(Reading("", "not_a_digit", reason, 0.0), [NO_RISKS], **more)


def test_the_model_gives_the_confidence_and_a_rule_names_the_reason():
    sure, unsure = (judge(number(), always(each), 0.8) for each in (0.9, 0.7))
    assert (sure.text, sure.verdict, sure.confidence) == ("12", "accepted", pytest.approx(0.9))
    assert (unsure.verdict, unsure.reason) == ("unsure", "possible_separator")


@pytest.mark.parametrize("confidence", [0.01, 0.2, 0.6, 0.95])
def test_alternatives_keep_their_rank_and_leave_the_whole_within_1(confidence):
    [line] = judge(number(), always(confidence), 0.8).lines
    assert 0 < line.alternatives[0].confidence < min(line.confidence, 1 - line.confidence)


@pytest.mark.parametrize("reason", ["poor_fit", "obscured", "struck_out"])
def test_no_confidence_lifts_a_doubt_that_must_never_pass(reason):
    reading = judge(number(reason=reason), always(0.999), 0)
    assert (reading.verdict, reading.reason) == ("unsure", reason)


@pytest.mark.parametrize("min_confidence", [0, 1])
def test_blank_is_judged_whatever_the_callers_threshold(min_confidence):
    draft = no_number("no_digits", may_be_blank=True)
    assert judge(draft, always(0.99), min_confidence).verdict == "blank"
    assert judge(draft, always(0.95), min_confidence).verdict == "not_a_digit"


def test_only_a_clear_dash_in_a_field_that_takes_one_is_accepted():
    taken = no_number("dash", takes_dash=True)
    assert judge(taken, always(0.9), 0.8).text == "-"
    assert judge(taken, always(0.7), 0.8).verdict == "not_a_digit"
    assert judge(no_number("dash"), always(0.9), 0.8).verdict == "not_a_digit"
    assert judge(no_number("words", takes_dash=True), always(0.9), 0.8).verdict == "not_a_digit"


@pytest.mark.parametrize(("dash", "value"), [(0, 0), ("empty", None)])
def test_a_written_dash_has_the_value_that_its_field_gives_it(reader, dash, value):
    pixels = cv2.line(page([], (160, 90)), (55, 46), (100, 44), 30, 3)
    rules = Constraints(format="decimal", min=1, dash=dash)
    for reading in reader.read_image(png(pixels), rules), reader.read_strokes(strokes("-"), rules):
        assert (reading.text, reading.value, reading.verdict) == ("-", value, "accepted")


@pytest.mark.parametrize("written", ["37.6", "376"])
def test_fixed_decimals_give_one_reading_with_the_point_or_without(reader, written):
    reading = reader.read_strokes(strokes(written), Constraints(fixed_decimals=1))
    assert (reading.text, reading.value, reading.verdict) == ("37.6", 37.6, "accepted")


def test_a_minus_before_a_padded_number_is_an_unusual_form():
    weights = Weights.from_bytes(shipped()["reader"].read_bytes())
    by_form = DEFAULT_MODEL.model_copy(
        update={"number": Logistic(bias=6, weights={"unusual_form": -6})}
    )
    reader = Reader(replace(weights, card=weights.card.model_copy(update={"verdict": by_form})))
    verdicts = [reader.read_strokes(strokes(text)).verdict for text in ("-29", "-0.9", "-09")]
    assert verdicts == ["accepted", "accepted", "unsure"]


def test_a_released_card_has_no_verdict_and_reads_by_the_default():
    released = Card.model_validate_json(RELEASED_CARD.read_bytes())
    assert "verdict" not in json.loads(RELEASED_CARD.read_bytes())
    assert verdict_model_of(released) == DEFAULT_MODEL

    weights = Weights.from_bytes(shipped()["reader"].read_bytes())
    card = released.model_copy(update={"architecture": weights.card.architecture})
    reader = Reader(replace(weights, card=card))
    clear = reader.read_strokes(strokes("2048"))
    assert (clear.text, clear.verdict) == ("2048", "accepted")
    assert reader.read_strokes(strokes("20K8")).verdict == "unsure"
    assert reader.read_image(png(page([], (160, 90)))).verdict == "blank"


def test_a_verdict_that_weighs_unknown_evidence_is_refused():
    newer = DEFAULT_MODEL.model_copy(update={"blank": Logistic(bias=0, weights={"smell": -1})})
    card = Card.model_validate_json(RELEASED_CARD.read_bytes())
    with pytest.raises(BadWeights, match=r"'smell'.*Upgrade"):
        verdict_model_of(card.model_copy(update={"verdict": newer}))
