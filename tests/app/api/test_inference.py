import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException

from model.data import mnist
from tests.support.replies import ok
from tests.support.samples import unique

INFER = "/v2/models/lenet5/infer"
DIGITS = mnist.sample()[:5]


@pytest.fixture
def client(service):
    with triton.InferenceServerClient(service.url.removeprefix("http://")) as client:
        yield client


def pixels(frames, binary=True, datatype="UINT8"):
    tensor = triton.InferInput("pixels", list(frames.shape), datatype)
    return [tensor.set_data_from_numpy(frames, binary_data=binary)]


def test_health_and_metadata(client):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("lenet5") and client.is_model_ready("nnet", "1")
    assert not client.is_model_ready("nope") and not client.is_model_ready("reader")
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    model = client.get_model_metadata("lenet5")
    assert model["inputs"] == [{"name": "pixels", "datatype": "UINT8", "shape": [-1, 28, 28]}]
    assert [(o["name"], o["datatype"]) for o in model["outputs"]] == [
        ("distances", "FP32"),
        ("digit", "INT64"),
    ]


@pytest.mark.parametrize("binary_in", [True, False])
@pytest.mark.parametrize("binary_out", [(True, True), (False, False), (False, True), None])
def test_inference_agrees_with_predict(service, client, binary_in, binary_out):
    outputs = binary_out and list(
        map(triton.InferRequestedOutput, ("digit", "distances"), binary_out)
    )
    result = client.infer("lenet5", pixels(DIGITS.frames, binary_in), "1", outputs, "mine")
    items = [{"pixels": frame.tolist()} for frame in DIGITS.frames]
    ours = ok(service.http.post("/api/v1/predict/batch", json={"items": items}))["results"]

    assert result.get_response()["id"] == "mine"
    assert result.as_numpy("digit").dtype == np.int64
    assert result.as_numpy("digit").tolist() == [reply["digit"] for reply in ours]
    expected = np.array([reply["distances"] for reply in ours], np.float32)
    np.testing.assert_allclose(result.as_numpy("distances"), expected, rtol=1e-6, strict=True)


def test_inference_is_logged_unless_told_otherwise(service, client):
    batch = unique("triton")
    logged = client.infer("lenet5", pixels(DIGITS.frames), parameters={"batch": batch})
    client.infer("lenet5", pixels(DIGITS.frames), parameters={"batch": batch, "log": False})
    keyless = {"batch": f"keyless/{batch}"}
    entries = ok(service.http.get("/api/v1/predictions", params=keyless))["items"]
    ids = logged.get_response()["parameters"]["ids"].split(",")
    assert [entry["id"] for entry in reversed(entries)] == ids


def test_a_blank_frame_is_minus_one(client):
    result = client.infer("lenet5", pixels(np.zeros((1, 28, 28), np.uint8)))
    assert result.as_numpy("digit").tolist() == [-1]
    assert np.isfinite(result.as_numpy("distances")).all()


@pytest.mark.parametrize(
    ("model", "inputs", "cause"),
    [
        ("nope", pixels(DIGITS.frames), "no live model"),
        ("lenet5", pixels(DIGITS.frames.astype(np.float32), datatype="FP32"), "UINT8"),
        ("lenet5", pixels(DIGITS.frames[:, 1:]), "28"),
        ("lenet5", pixels(np.zeros((1001, 28, 28), np.uint8)), "1,000"),
    ],
)
def test_the_client_is_told_the_cause(client, model, inputs, cause):
    with pytest.raises(InferenceServerException, match=cause):
        client.infer(model, inputs)


@pytest.mark.parametrize("data", [None, [1] * 783, [256] * 784, [0.5] * 784, [[1], [1, 2]], "x"])
def test_bad_data_is_refused_in_the_protocols_shape(service, data):
    tensor = {"name": "pixels", "datatype": "UINT8", "shape": [1, 28, 28], "data": data}
    assert ok(service.http.post(INFER, json={"inputs": [tensor]}), 422).keys() == {"error"}
