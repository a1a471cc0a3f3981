"""A writer whose 4 looks like a K, which no reader knows."""

from dataclasses import replace

import pytest

from model.detection.detector import shipped_detector
from model.files.images import Picture
from model.nets.weights import Weights
from model.pretrained import shipped
from model.progress import finish
from model.reading.recogniser import Recogniser
from model.schema import Constraints, Field
from model.synthesis.fields.trials import Trial
from model.training import hand
from model.training.hand import Score, learn_hand, spellings
from tests.support.plain_hand import page, strokes

DIGITS = Field(constraints=Constraints(format="digits"))
LABELS = [text for digit in "0123567892" for text in (f"4{digit}", f"{digit}4")]


def written(text):
    return Trial(Picture(page(strokes(text.replace("4", "K"), 25, 20), (130, 90)), 1), DIGITS, text)


@pytest.fixture(scope="module")
def parent():
    return Weights.from_bytes(shipped()["reader"].read_bytes())


def lesson_from(parent, labels):
    return finish(learn_hand(parent, shipped_detector(), list(map(written, labels)), []))


def test_an_odd_digit_is_learnt(parent, monkeypatch):
    monkeypatch.setattr(hand, "_FEWEST_STEPS", 20)
    lesson = lesson_from(parent, LABELS)
    assert lesson.after.right > lesson.before.right
    [field] = Recogniser(lesson.weights).read(shipped_detector(), written("44").source, [DIGITS])
    assert field.text == "44"


def test_what_does_worse_on_unseen_labels_is_not_used(parent, monkeypatch):
    def forget(start, *_, **__):
        yield from ()
        return replace(start, params={name: 0 * each for name, each in start.params.items()})

    monkeypatch.setattr(hand, "_train", forget)
    lesson = lesson_from(parent, [text.replace("4", "7") for text in LABELS])
    assert lesson.weights is None and lesson.after.right < lesson.before.right


@pytest.mark.parametrize("after", [(30, 20, 1), (29, 25, 0), (35, 19, 0), (40, 35, 2)])
def test_no_gain_makes_up_for_a_loss(after):
    assert not Score(*after).beats(Score(right=30, accepted=20, silent=1))


def test_a_label_may_be_spelt_otherwise_than_its_ink():
    assert spellings("28", Constraints()) == ["28", "28.0", "28,0"]
    assert spellings("28", DIGITS.constraints) == ["28"]
    assert spellings("0,6", Constraints()) == ["0,6", ",6", "0.6", ".6"]
    assert spellings("absent", Constraints()) == spellings("", Constraints()) == []
