import weakref
from contextlib import closing

import pytest

from app.bootstrap import open_store
from app.serving import engines
from app.serving.recording import Requester, new_entries
from app.serving.requests import PredictOptions, Submission
from app.settings import Settings
from model.errors import BadInput
from model.files.images import decode
from model.intake import sample
from tests.support.samples import ONE, SEVEN, picture


@pytest.fixture
def store(tmp_path):
    with closing(open_store(Settings(home=tmp_path))) as store:
        yield store


@pytest.fixture
def predict(store):
    version = store.models.find("lenet5")
    engine = engines.make_engine(version, store.models.weights(version))
    return lambda *sent: engine.predict([(Submission(*each), PredictOptions()) for each in sent])


def test_an_answer_can_be_logged_with_no_service(store, predict):
    [answer] = predict(("image", picture(SEVEN), "seven.png"))
    [entry] = new_entries([answer], "monday", Requester("job", 0), Settings())
    assert store.predictions.add([entry]) == set()
    logged = store.predictions.get(entry.id)
    assert (logged.digit, logged.batch, logged.reference) == (7, "monday", "seven.png")
    assert logged.distances == answer.reply.distances


def test_questions_that_share_a_pass_fail_apart(predict, monkeypatch):
    monkeypatch.setitem(engines.INTAKES, "pixels", lambda _: 1 / 0)
    one, bad, bug, seven = predict(
        ("strokes", ONE), ("image", b"seven"), ("pixels", []), ("strokes", SEVEN)
    )
    assert (one.reply.digit, seven.reply.digit) == (1, 7)
    assert isinstance(bad, BadInput) and isinstance(bug, ZeroDivisionError)


def test_an_answer_lets_go_of_its_decoded_picture(predict, monkeypatch):
    decoded = []

    def watched(data):
        result = decode(data)
        decoded.append(weakref.ref(result))
        return result

    monkeypatch.setattr(sample, "decode", watched)
    [answer] = predict(("image", picture(scale=1)))
    assert answer.ink.flags.owndata and answer.frame.any()
    assert [reference() for reference in decoded] == [None]
