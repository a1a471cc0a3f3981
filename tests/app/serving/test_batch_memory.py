import weakref

from app.serving import predicting
from app.serving.requests import Submission
from model.files.images import decode
from model.intake import sample
from tests.support.samples import picture


def test_a_prepared_item_lets_go_of_its_decoded_picture(monkeypatch):
    decoded = []

    def watched(data):
        result = decode(data)
        decoded.append(weakref.ref(result))
        return result

    monkeypatch.setattr(sample, "decode", watched)
    prepared = predicting._prepare(Submission("image", picture(), None), keep_ink=True)
    assert prepared.ink.data and prepared.sample.frame.any()
    assert [reference() for reference in decoded] == [None]
