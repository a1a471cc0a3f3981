import hashlib
from contextlib import closing

import numpy as np
import pytest

from app.cli.main import main
from app.serving.engines import ReaderEngine
from app.store import Store, tables
from model.nets.weights import Weights
from model.pretrained import shipped
from model.verdict import Calibration
from tests.support.in_process import LocalService
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, always, unique

MODELS = "/api/v1/models"


def upload(http, name, blob):
    return ok(http.post(f"{MODELS}/{name}/versions", files={"file": blob}), 201)


def digit_from(http, model):
    return ok(http.post("/api/v1/predict", json={"pixels": PIXELS, "model": model}))["digit"]


def test_the_shipped_models_are_live_and_can_be_downloaded(http):
    models = {model["name"]: model for model in ok(http.get(MODELS))["items"]}
    for name, path in shipped().items():
        first = models[name]["versions"][-1]
        assert (first["origin"], first["live"]) == ("shipped", True)
        assert first["digest"] == hashlib.sha256(path.read_bytes()).hexdigest()
    download = http.get(f"{MODELS}/lenet5/versions/1/weights")
    assert download.content == shipped()["lenet5"].read_bytes()


def test_a_version_has_its_card_and_evaluation(http):
    version = ok(http.get(f"{MODELS}/lenet5/versions/1"))
    assert version["card"]["architecture"]["kind"] == "lenet5"
    assert len(version["evaluation"]["confusion"]) >= 10


def test_promoting_switches_and_promoting_the_old_one_rolls_back(http):
    name = unique("switch")
    upload(http, name, always(3))
    upload(http, name, always(8))
    assert (digit_from(http, name), digit_from(http, f"{name}:2")) == (3, 8)
    for version, digit in ((2, 8), (1, 3)):
        assert ok(http.post(f"{MODELS}/{name}/promote", json={"version": version}))["live"]
        assert digit_from(http, name) == digit


def test_a_version_that_got_worse_takes_force(http):
    name = unique("worse")
    upload(http, name, always(3))
    assert upload(http, name, always(8, got_worse=True))["got_worse"]
    promote = f"{MODELS}/{name}/promote"
    assert refused(http.post(promote, json={"version": 2}), 409)["code"] == "got_worse"
    assert digit_from(http, name) == 3
    ok(http.post(promote, json={"version": 2, "force": True}))
    assert digit_from(http, name) == 8


def test_a_damaged_file_is_not_registered(http):
    name = unique("damaged")
    problem = refused(http.post(f"{MODELS}/{name}/versions", content=always(3)[:-9]), 422)
    assert problem["code"] == "bad_weights"
    refused(http.get(f"{MODELS}/{name}"), 404)


def test_the_chosen_default_answers_and_outlasts_a_restart(tmp_path):
    default = "/api/v1/default-model"
    with LocalService(tmp_path) as service:
        upload(service.http, "threes", always(3))
        refused(service.http.put(default, json={"name": "absent"}), 404)
        assert service.http.put(default, json={"name": "threes"}).status_code == 204
        assert digit_from(service.http, None) == 3
    with LocalService(tmp_path) as service:
        assert digit_from(service.http, None) == 3
        assert ok(service.http.get("/api/v1/service"))["default_model"] == "threes"
        refused(service.http.put(default, json={"name": "reader"}), 422)
        assert service.http.delete(default).status_code == 204
        assert digit_from(service.http, None) == 1


def spoilt(name, scale=1, **card):
    weights = Weights.from_bytes(shipped()[name].read_bytes())
    params = {
        key: np.sign(array) * scale if scale > 1 else array for key, array in weights.params.items()
    }
    return Weights(weights.card.model_copy(update=card), params).to_bytes()


UNUSABLE = {
    "huge weights": lambda: spoilt("reader", scale=np.float32(3e38)),
    "tiny temperature": lambda: spoilt("reader", calibration=Calibration(temperature=1e-320)),
    "huge seed": lambda: spoilt("lenet5", seed=2**80),
    "huge number in the recipe": lambda: spoilt("lenet5", recipe={"passes": [2**80]}),
}


@pytest.mark.parametrize("fault", UNUSABLE)
def test_a_model_that_could_not_answer_is_not_registered(local, fault):
    name = unique("unusable")
    response = local.http.post(f"{MODELS}/{name}/versions", content=UNUSABLE[fault]())
    assert refused(response, 422)["code"] == "bad_weights"
    refused(local.http.get(f"{MODELS}/{name}"), 404)


def test_one_that_is_registered_already_is_not_promoted(local, monkeypatch):
    monkeypatch.setattr(ReaderEngine, "warm", ReaderEngine.try_out)
    monkeypatch.setenv("INKDIGIT_HOME", str(local.home))
    name = unique("reader")
    with closing(Store(local.settings.database)) as store:
        for blob in (shipped()["reader"].read_bytes(), UNUSABLE["tiny temperature"]()):
            store.models.register(name, blob, "uploaded")
        refused(local.http.post(f"{MODELS}/{name}/promote", json={"version": 2}), 422)
        assert main(["models", "promote", f"{name}:2"]) == 1
        assert store.models.find(name).version == 1


def test_the_same_file_again_mends_damaged_weights(api, http):
    name, blob = unique("mended"), always(4, seed=404)
    version = upload(http, name, blob)
    with closing(Store(api.settings.database)) as store, store.database.write() as connection:
        damaged = tables.weights.update().where(tables.weights.c.digest == version["digest"])
        connection.execute(damaged.values(data=b"rot"))
    refused(http.get(f"{MODELS}/{name}/versions/1/weights"), 422)
    assert upload(http, name, blob)["version"] == 1
    assert digit_from(http, name) == 4
