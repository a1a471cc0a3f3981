import pytest

from model.nets.weights import Weights
from model.pretrained import shipped
from model.reading.reader import Reader


@pytest.fixture(scope="session")
def reader():
    return Reader(Weights.from_bytes(shipped()["reader"].read_bytes()))
