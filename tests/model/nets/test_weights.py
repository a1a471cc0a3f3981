import json

import numpy as np
import pytest
import safetensors.numpy

from model.errors import BadWeights
from model.nets.architecture import NNet
from model.nets.weights import Card, Weights, pack
from model.verdict import Calibration

CARD = Card(architecture=NNet(layers=(784, 10)), seed=7, calibration=Calibration(temperature=3))
PARAMS = {
    "L1.weights": np.arange(7840, dtype=np.float32).reshape(10, 784),
    "L1.bias": np.ones(10, np.float32),
}


def file_with(arrays=PARAMS, **card_fields):
    return pack(arrays, json.dumps(CARD.model_dump(mode="json") | card_fields))


def test_weights_come_back_as_they_were_written_whatever_their_strides():
    by_columns = {name: np.asfortranarray(array) for name, array in PARAMS.items()}
    read = Weights.from_bytes(Weights(CARD, by_columns).to_bytes())
    assert read.card == CARD
    np.testing.assert_equal(read.params, PARAMS)


def test_the_same_weights_make_the_same_bytes():
    backwards = dict(reversed(PARAMS.items()))
    assert Weights(CARD, PARAMS).to_bytes() == Weights(CARD, backwards).to_bytes()


def test_the_file_is_plain_safetensors_with_the_card_in_its_header(tmp_path):
    (tmp_path / "file").write_bytes(Weights(CARD, PARAMS).to_bytes())
    with safetensors.safe_open(tmp_path / "file", "np") as file:
        card = json.loads(file.metadata()["inkdigit"])
        np.testing.assert_equal(file.get_tensor("L1.weights"), PARAMS["L1.weights"])
    assert (card["format_version"], card["task"], card["framing"]) == (1, "digit", "mnist")


def test_a_card_may_gain_fields_within_its_format_version():
    assert Weights.from_bytes(file_with(added_later=1)).card == CARD


FAULTS = {
    "empty": (b"", "damaged"),
    "cut short": (file_with()[:-8], "damaged"),
    "no card": (safetensors.numpy.save(PARAMS), "not written by inkdigit"),
    "card not JSON": (pack(PARAMS, "{"), "card is invalid"),
    "newer": (file_with(format_version=2), "version 2.*Upgrade"),
    "unknown network": (file_with(architecture={"kind": "lenet7"}), "architecture"),
    "not for digits": (file_with(architecture={"kind": "nnet", "layers": [2, 1]}), "784 inputs"),
    "array missing": (file_with({"L1.weights": PARAMS["L1.weights"]}), "lacks the array L1.bias"),
    "array extra": (file_with(PARAMS | {"L9.bias": PARAMS["L1.bias"]}), "L9.bias is no part"),
    "shape": (file_with(PARAMS | {"L1.bias": np.ones(9, "f")}), r"L1.bias has shape \(9,\)"),
    "doubles": (file_with(PARAMS | {"L1.bias": np.ones(10)}), "L1.bias must hold finite 32-bit"),
    "NaN": (file_with(PARAMS | {"L1.bias": np.full(10, np.nan, "f")}), "L1.bias must hold finite"),
    "zero temperature": (file_with(calibration={"temperature": 0}), "calibration.temperature"),
    "NaN in the card": (file_with(calibration={"rubbish_distance": np.nan}), "rubbish_distance"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_is_refused_by_name(fault):
    blob, message = FAULTS[fault]
    with pytest.raises(BadWeights, match=message):
        Weights.from_bytes(blob)
