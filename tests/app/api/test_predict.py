import base64
import json

import numpy as np
import pytest

from app.api.routers.recognition import BatchReply
from app.serving.replies import Prediction
from tests.support.replies import ok, refused
from tests.support.samples import NO_PIXELS, ONE, PIXELS, SEVEN, SEVENTY_ONE, picture, unique

PREDICT, BATCH = "/api/v1/predict", "/api/v1/predict/batch"
PNG = picture(SEVEN)
BASE64 = base64.b64encode(PNG).decode()


@pytest.fixture
def predict(local):
    return lambda params=None, **request: local.http.post(PREDICT, params=params, **request)


def typed(content_type, content=PNG):
    return {"content": content, "headers": {"Content-Type": content_type}}


FORMS = {
    "multipart": {"files": {"file": ("seven.png", PNG)}},
    "multipart, misnamed": {"files": {"file": ("seven.json", PNG, "application/json")}},
    "multipart, with no file name": {"files": {"file": (None, PNG)}},
    "raw": {"content": PNG},
    "raw, as curl types it": typed("application/x-www-form-urlencoded"),
    "raw, called JSON": typed("application/json"),
    "raw, called a form": typed("multipart/form-data"),
    "base64": {"json": {"image": BASE64}},
    "data URL": {"json": {"image": f"data:image/png;base64,{BASE64}"}},
    "strokes": {"json": {"strokes": SEVEN}},
    "JSON with a BOM and no type": {"content": json.dumps({"strokes": SEVEN}).encode("utf-8-sig")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_sending_a_seven_reads_as_seven(predict, form):
    reply = Prediction.model_validate(ok(predict(**FORMS[form])))
    assert reply.digit == np.argmin(reply.distances) == np.argmax(reply.probabilities) == 7
    assert sum(reply.probabilities) == pytest.approx(1)
    assert (reply.model.name, reply.model.version) == ("lenet5", 1)


def test_an_answer_is_in_the_log_by_the_time_it_arrives(http):
    files, headers = {"file": ("sjü.png", PNG)}, {"X-Request-ID": "trace-1"}
    reply = ok(http.post(PREDICT, files=files, params={"batch": "post"}, headers=headers))
    entry = ok(http.get(f"/api/v1/predictions/{reply['id']}"))
    assert reply.items() <= entry.items()
    assert (entry["input"], entry["batch"], entry["reference"]) == ("image", "post", "sjü.png")
    assert entry["request_id"] == "trace-1"
    assert entry["latency_ms"] > 0


def test_a_preview_is_not_logged(local, predict):
    batch = unique("preview")
    assert ok(predict({"log": False, "batch": batch}, json={"pixels": PIXELS}))["id"] is None
    assert ok(local.http.get("/api/v1/predictions", params={"batch": batch}))["items"] == []


@pytest.mark.parametrize("ink", [{"json": {"pixels": NO_PIXELS}}, {"content": picture([])}])
def test_a_blank_has_no_numbers(predict, ink):
    reply = ok(predict({"frame": True, "explain": True}, **ink))
    assert reply["verdict"] == "blank"
    empty = ("digit", "confidence", "distances", "probabilities", "box", "frame", "activations")
    assert [reply[name] for name in empty] == [None] * len(empty)


def test_the_box_is_in_the_callers_coordinates(predict):
    assert ok(predict(json={"strokes": SEVEN}))["box"] == pytest.approx([10, 10, 60, 90], abs=9)


def test_several_digits_are_pointed_to_read(predict):
    reply = ok(predict(json={"strokes": SEVENTY_ONE}))
    assert reply["verdict"] != "accepted"
    assert reply["reason"] == "several_digits"
    assert "/api/v1/read" in reply["hint"]


def test_min_confidence_moves_the_verdict(predict):
    smudge = np.random.default_rng(0).integers(0, 90, (28, 28)).tolist()
    verdicts = [
        ok(predict({"min_confidence": c}, json={"pixels": smudge}))["verdict"] for c in (0, 1)
    ]
    assert verdicts == ["accepted", "unsure"]


def test_choices_never_make_another_digit_of_clear_ink(predict):
    among, outside = (ok(predict({"choices": each}, content=PNG)) for each in ([1, 7], [0, 8]))
    assert (among["digit"], among["verdict"]) == (7, "accepted")
    assert (outside["digit"] in (0, 8), outside["reason"]) == (True, "poor_fit")


def test_the_frame_sent_back_as_pixels_gives_the_same_distances(predict):
    first = ok(predict({"frame": True}, content=PNG))
    second = ok(predict(json={"pixels": first["frame"]}))
    assert second["distances"] == pytest.approx(first["distances"], rel=1e-4)


def test_explain_gives_each_layer(predict):
    reply = ok(predict(json={"pixels": PIXELS, "explain": True}))
    shapes = {name: np.shape(values) for name, values in reply["activations"].items()}
    assert shapes.items() >= {"C1": (6, 28, 28), "S4": (16, 5, 5), "F6": (84,)}.items()
    assert reply["activations"]["distances"] == pytest.approx(
        reply["distances"], rel=1e-3, abs=1e-3
    )

    options = {"model": "nnet-16-5", "explain": True, "target": 3}
    layers = ok(predict(options, json={"pixels": PIXELS}))["activations"]
    assert [len(layers[f"delta{number}"]) for number in (1, 2, 3)] == [16, 5, 10]
    assert np.argmax(layers["target"]) == 3


@pytest.mark.parametrize(
    "request_",
    [
        {"params": {"model": "nnet"}, "content": PNG},
        {"params": {"model": "lenet5"}, "json": {"image": BASE64, "model": "nnet:1"}},
        {"files": {"file": PNG}, "data": {"options": '{"model": "nnet"}'}},
        {"files": {"file": PNG}, "data": {"model": "nnet"}},
    ],
)
def test_options_may_travel_in_the_query_the_json_or_the_form(predict, request_):
    assert ok(predict(**request_))["model"]["name"] == "nnet"


HALF_A_FORM = b'--b\r\nContent-Disposition: form-data; name="file"; filename="7"\r\n\r\n7'
FAULTS = {
    "nothing": ({}, 422, "empty"),
    "text": ({"content": b"seven"}, 415, "not an image"),
    "a PDF": ({"content": b"%PDF-1.7"}, 415, "PDF"),
    "half a PNG": ({"content": PNG[:200]}, 422, "truncated"),
    "broken JSON": ({"content": b'{"strokes": [[[1, 2'}, 422, "not valid JSON"),
    "NaN": ({"content": b'{"strokes": [[[NaN, 2]]]}'}, 422, "NaN"),
    "a bare list": ({"json": SEVEN}, 422, "JSON object"),
    "two inks": ({"json": {"strokes": SEVEN, "pixels": PIXELS}}, 422, "exactly one"),
    "no ink": ({"json": {}}, 422, "exactly one"),
    "a URL": ({"json": {"image": "https://example.invalid/7.png"}}, 422, "base64"),
    "a number as image": ({"json": {"image": 7}}, 422, "base64"),
    "27 rows": ({"json": {"pixels": PIXELS[1:]}}, 422, "28 rows"),
    "another field": ({"files": {"image": PNG}}, 422, "`file`"),
    "a second image": ({"files": {"file": PNG}, "data": {"image": BASE64}}, 422, "exactly one"),
    "files in JSON": ({"json": {"files": [{"kind": "image"}]}}, 422, "files"),
    "ink in the query": ({"params": {"image": BASE64}, "json": {}}, 422, "no parameter 'image'"),
    "two files": ({"files": [("file", PNG), ("file", PNG)]}, 422, "predict/batch"),
    "half a form": (typed("multipart/form-data; boundary=b", HALF_A_FORM), 422, "cut short"),
    "another boundary": (typed("multipart/form-data; boundary=c", HALF_A_FORM), 422, "multipart"),
    "101 parts": ({"files": [("file", b"")] * 101}, 413, "too many parts"),
    "a misspelt option": ({"params": {"modle": "x"}, "content": PNG}, 422, "modle"),
    "NUL in a name": ({"params": {"batch": "a\0"}, "content": PNG}, 422, "control characters"),
    "a long name": ({"params": {"batch": "a" * 256}, "content": PNG}, 422, "255"),
    "confidence of NaN": ({"params": {"min_confidence": "nan"}, "content": PNG}, 422, "min_conf"),
    "an unknown model": ({"params": {"model": "nope"}, "content": PNG}, 404, "/api/v1/models"),
    "an unknown version": ({"params": {"model": "nnet:99"}, "content": PNG}, 404, "nnet:99"),
    "a reader": ({"params": {"model": "reader"}, "content": PNG}, 422, "/api/v1/read"),
    "gzip": ({"content": PNG, "headers": {"Content-Encoding": "gzip"}}, 422, "Compressed"),
    "a JSON bomb": ({"content": b'{"strokes": [' + b"[]," * 2**20 + b"[]]}"}, 413, "values"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_input_is_told_its_cause(predict, fault):
    request, status, cause = FAULTS[fault]
    assert cause in refused(predict(**request), status)["detail"]


def test_a_batch_answers_in_order_and_a_bad_item_fails_alone(http):
    batch = unique("mixed")
    items = [
        {"strokes": ONE, "reference": "first"},
        {"image": "!"},
        {"pixels": NO_PIXELS},
        "seven",
        {"strokes": ONE, "reference": "\0"},
        {"image": BASE64, "reference": "last"},
    ]
    reply = ok(http.post(BATCH, json={"items": items, "batch": batch}))
    BatchReply.model_validate(reply)
    outcomes = [r["error"]["status"] if "error" in r else r["digit"] for r in reply["results"]]
    assert outcomes == [1, 422, None, 422, 422, 7]
    entries = ok(http.get("/api/v1/predictions", params={"batch": batch}))["items"]
    assert [entry["reference"] for entry in entries] == ["last", None, "first"]


def test_a_batch_of_files_may_mix_sizes(local):
    large = picture(ONE, size=(1500, 1200), scale=8)
    files = [("file", (f"{n}.png", data)) for n, data in enumerate([PNG, large, b"", PNG])]
    results = ok(local.http.post(BATCH, files=files))["results"]
    assert [result.get("digit") for result in results] == [7, 1, None, 7]


def test_a_batch_holds_a_thousand_and_no_more(http):
    results = ok(http.post(BATCH, json={"items": [{"pixels": PIXELS}] * 1000}))["results"]
    ids = [result["id"] for result in results]
    assert ids == sorted(set(ids))
    assert len(ids) == 1000
    assert "1,000" in refused(http.post(BATCH, json={"items": [{}] * 1001}), 413)["detail"]


def test_a_batch_with_nothing_readable_is_still_answered(local):
    assert "error" in ok(local.http.post(BATCH, json={"items": [{}]}))["results"][0]
