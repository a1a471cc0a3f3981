import pytest

from model.detection.detector import shipped_detector
from model.nets.weights import Weights
from model.pages.reader import PageReader
from model.pretrained import shipped
from model.reading.reader import Reader
from model.reading.recogniser import Recogniser


@pytest.fixture(scope="session")
def reader():
    return Reader(Weights.from_bytes(shipped()["reader"].read_bytes()))


@pytest.fixture(scope="session")
def page_reader():
    weights = Weights.from_bytes(shipped()["reader"].read_bytes())
    return PageReader(shipped_detector(), Recogniser(weights))
