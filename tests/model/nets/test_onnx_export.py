import itertools
import json

import numpy as np
import onnxruntime
import pytest

from model.errors import BadInput
from model.nets.architecture import InkNet, LeNet5, NNet
from model.nets.classifier import Classifier
from model.nets.onnx_export import to_onnx
from model.nets.weights import Card, Weights
from model.pretrained import shipped

pytestmark = pytest.mark.usefixtures("hasty_compiler")

VARIANTS = [
    *(
        LeNet5(pooling=pooling, c3=c3, output=output)
        for pooling, c3, output in itertools.product(
            ("subsampling", "max"),
            ("sparse", "full"),
            ("fixed_codes", "trainable_codes", "softmax"),
        )
    ),
    *(NNet(layers=(784, 16, 5, 10), output=output) for output in ("linear", "tanh", "softmax")),
    NNet(layers=(784, 10)),
]


@pytest.fixture(scope="module")
def frames():
    """Noise reaches every weight and the frame's edge; then blank paper and a stroke."""
    frames = np.random.default_rng(0).integers(0, 256, (8, 28, 28), np.uint8)
    frames[-2:] = 0
    frames[-1, 4:24, 13:16] = 255
    return frames


def random_weights(net):
    random = np.random.default_rng(0)
    params = {
        name: random.normal(0, np.prod(shape[1:]) ** -0.5 / 2, shape).astype(np.float32)
        for name, shape in net.shapes().items()
    }
    return Weights(Card(architecture=net), params)


def assert_agrees(weights, frames):
    session = onnxruntime.InferenceSession(to_onnx(weights))
    distances, digits = session.run(["distances", "digit"], {"pixels": frames})
    expected = Classifier(weights).distances(frames)
    np.testing.assert_allclose(distances, expected, atol=1e-3, rtol=0)
    np.testing.assert_array_equal(digits, expected.argmin(axis=1))


@pytest.mark.parametrize("net", VARIANTS, ids=str)
def test_onnx_runtime_agrees_on_every_architecture(net, frames):
    assert_agrees(random_weights(net), frames)


@pytest.mark.parametrize("name", ["lenet5", "lenet5-mnist", "nnet", "nnet-16-5"])
def test_onnx_runtime_agrees_on_the_shipped_weights(name, frames):
    assert_agrees(Weights.from_bytes(shipped()[name].read_bytes()), frames)


def test_the_interface_is_that_of_the_inference_protocol():
    session = onnxruntime.InferenceSession(to_onnx(random_weights(LeNet5())))
    tensors = [*session.get_inputs(), *session.get_outputs()]
    assert [(tensor.name, tensor.type, tensor.shape) for tensor in tensors] == [
        ("pixels", "tensor(uint8)", ["batch", 28, 28]),
        ("distances", "tensor(float)", ["batch", 10]),
        ("digit", "tensor(int64)", ["batch"]),
    ]
    card = json.loads(session.get_modelmeta().custom_metadata_map["inkdigit"])
    assert card["architecture"]["kind"] == "lenet5"


def test_other_networks_are_refused():
    with pytest.raises(BadInput, match="Only the digit networks"):
        to_onnx(random_weights(InkNet()))
