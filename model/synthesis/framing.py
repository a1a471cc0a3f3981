"""Labelled examples to frames, through the same intake that serves requests."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from model.arrays import FRAME_SIZE, Frame, Pixels
from model.data.digits import RUBBISH, Digits, digit_label
from model.data.labelled import Example
from model.detection.ink_finder import Ink
from model.detection.strokes import bounds
from model.errors import naming
from model.files.images import Picture
from model.intake.sample import Sample, digit_in, from_image, from_paths, from_picture
from model.progress import Work, Working
from model.synthesis import rubbish, variants
from model.synthesis.photos import photograph

T = TypeVar("T")
Labelled = tuple[Frame | None, int]


def sample_of(example: Example) -> Sample:
    with naming(example.name):
        if example.image is not None:
            return from_image(example.image)
        return from_paths(example.strokes or [])


def as_written(name: str, examples: Sequence[Example]) -> Work[Digits]:
    return _collect(name, examples, lambda e: (sample_of(e).frame, digit_label(e.label)))


def rewritten(name: str, examples: Sequence[Example], copies: int, rng: Generator) -> Work[Digits]:
    """The drawings among the examples again, with other pens, hands and habits."""

    def rewrite(example: Example) -> Labelled:
        label = digit_label(example.label)
        paths = variants.rewritten(example.strokes or [], label, rng)
        as_strokes = rng.random() < 0.4
        return from_paths(paths).frame if as_strokes else _frame(variants.drawn(paths, rng)), label

    return _collect(f"variants of {name}", [e for e in examples if e.strokes] * copies, rewrite)


def photographed(examples: Sequence[Example], count: int, rng: Generator) -> Work[Digits]:
    """Drawings on generated paper, with whatever the ink finder wrongly keeps or loses."""
    drawings = [example for example in examples if example.strokes]

    def shoot(index: int) -> Labelled:
        label = digit_label(drawings[index].label)
        paths = variants.rewritten(drawings[index].strokes or [], label, rng)
        photo, truth = photograph([paths], rng.uniform(35, 60), 96, rng)
        sample = from_picture(Picture(photo, 1))
        if sample.box is None or truth.max() < 0.5:
            return None, label
        true_box = bounds([np.argwhere(truth >= 0.5)[:, ::-1].astype(float)])
        # Where much of the digit was lost, the label would no longer be true of the frame.
        found = np.abs(np.subtract(sample.box, true_box)).max() < 0.22 * max(true_box[2:])
        return sample.frame if found else None, label

    return _collect("photos", rng.integers(len(drawings), size=count).tolist(), shoot)


def rescanned(digits: Digits, count: int, rng: Generator) -> Work[Digits]:
    def rescan(index: int) -> Labelled:
        return _frame(variants.coarsely_scanned(digits.frames[index], rng)), digits.labels[index]

    return _collect("coarse scans", rng.integers(len(digits), size=count).tolist(), rescan)


def invented_rubbish(digits: Digits, count: int, rng: Generator) -> Work[Digits]:
    frames = digits.frames[digits.labels != RUBBISH]

    def invent(_number: int) -> Labelled:
        frame, _, doubt = digit_in(Ink(rubbish.invent(frames, rng) / np.float32(255), 1, (0, 0)))
        # Where intake told two digits apart, the frame holds a good one.
        return None if doubt else frame, RUBBISH

    return _collect("scribbles", range(count), invent)


def _frame(drawing: Pixels) -> Frame | None:
    return from_picture(Picture(drawing, 1)).frame


def _collect(name: str, items: Sequence[T], make: Callable[[T], Labelled]) -> Work[Digits]:
    """The frame and label that `make` gives each item, except where it finds no ink."""
    frames, labels = [], []
    for done, item in enumerate(items):
        if done % 100 == 0:
            yield Working(f"preparing {name}", done, len(items))
        frame, label = make(item)
        if frame is not None:
            frames.append(frame)
            labels.append(label)
    stacked = np.array(frames, np.uint8).reshape(-1, FRAME_SIZE, FRAME_SIZE)
    return Digits(stacked, np.array(labels, np.int32))
