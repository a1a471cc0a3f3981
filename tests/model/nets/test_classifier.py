import numpy as np
import pytest

from model.data import mnist
from model.errors import BadInput
from model.nets.architecture import InkNet, LeNet5, NNet
from model.nets.classifier import Classifier, forward_pass
from model.nets.weights import Card, Weights

SMALL = NNet(layers=(784, 6, 10))


def classifier(net, seed=0):
    rng = np.random.default_rng(seed)
    params = {name: 0.1 * rng.standard_normal(s, np.float32) for name, s in net.shapes().items()}
    return Classifier(Weights(Card(architecture=net), params))


@pytest.fixture(scope="module")
def frames():
    return mnist.sample().frames[:200]


@pytest.mark.parametrize("count", [0, 1, 2, 9, 64, 65, 178, 200])
def test_padding_never_shows_in_the_answers(frames, count):
    model = classifier(SMALL)
    p = {name: np.asarray(array) for name, array in model.params.items()}
    hidden = np.tanh(frames[:count].reshape(-1, 784) / 255 @ p["L1.weights"].T + p["L1.bias"])
    outputs = hidden @ p["L2.weights"].T + p["L2.bias"]
    expected = ((outputs[:, None] - (2 * np.eye(10) - 1)) ** 2).sum(axis=2)
    np.testing.assert_allclose(model.distances(frames[:count]), expected, rtol=1e-4)


def test_lenet5_answers_many_frames_as_it_does_few(frames):
    model = classifier(LeNet5())
    few = np.concatenate([model.distances(four) for four in np.split(frames, 50)])
    np.testing.assert_allclose(model.distances(frames), few, rtol=1e-4)


def test_once_warm_no_batch_size_or_new_version_compiles(frames):
    classifier(SMALL).warm()
    compiled = forward_pass._cache_size()
    for count in (1, 3, 17, 64, 131, 200):
        classifier(SMALL, seed=count).distances(frames[:count])
    assert forward_pass._cache_size() == compiled


def test_lenet5_is_explained_layer_by_layer(frames):
    model = classifier(LeNet5())
    values = model.explain(frames[0])
    assert {name: array.shape for name, array in values.items()} == {
        "input": (32, 32),
        "C1": (6, 28, 28),
        "S2": (6, 14, 14),
        "C3": (16, 10, 10),
        "S4": (16, 5, 5),
        "C5": (120,),
        "F6": (84,),
        "codes": (10, 84),
        "distances": (10,),
    }
    np.testing.assert_allclose(values["distances"], model.distances(frames[:1])[0], rtol=1e-4)


def test_an_nnet_given_the_answer_shows_its_deltas(frames):
    values = classifier(SMALL).explain(frames[0], target=0)
    assert values["target"].tolist() == [1] + [-1] * 9
    np.testing.assert_allclose(values["delta2"], -2 * (values["target"] - values["s2"]), rtol=1e-5)
    assert values["delta1"].shape == (6,)


def test_weights_for_another_task_are_refused():
    with pytest.raises(BadInput, match="choose a digit model"):
        classifier(InkNet())
