"""The reader that a benchmark measures: the shipped one, or the file that --weights names."""

import argparse
from pathlib import Path

from model.detection.detector import shipped_detector
from model.nets.weights import Weights
from model.pages.reader import PageReader
from model.pretrained import shipped
from model.reading.reader import Reader
from model.reading.recogniser import Recogniser


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--weights", type=Path, default=shipped().get("reader"))
    return parser


def load(path: Path) -> Reader:
    reader = Reader(Weights.from_bytes(path.read_bytes()))
    reader.warm()
    return reader


def load_page_reader(path: Path) -> PageReader:
    return PageReader(shipped_detector(), Recogniser(Weights.from_bytes(path.read_bytes())))
