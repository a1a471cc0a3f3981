"""The public handwriting that the shipped models learn from, besides MNIST."""

import gzip
from pathlib import Path

import numpy as np

from model.arrays import Floats
from model.data.labelled import Example, read_labelled

CREDITS = {
    "pendigits.jsonl.gz": "Pen-Based Digits (Alpaydin and Alimoglu, UCI), training writers",
    "unipen-digits.jsonl.gz": "Unipen digits (International Unipen Foundation)",
    "unipen-non-digits.jsonl.gz": "Unipen letters and marks (International Unipen Foundation)",
    "swiss.zip": "scanned digits (kensanata/numbers)",
    "bhmsds.zip": "digits and symbols (wblachowski/bhmsds)",
}
# Whole numbers and words, cut out of transcribed pages.
REAL_CREDITS = {
    "real/lectaurep-numbers.zip": "numbers from LECTAUREP (Archives nationales, Inria)",
    "real/lectaurep-words.zip": "words from LECTAUREP (Archives nationales, Inria)",
    "real/copiste-numbers.zip": "numbers from Copiste d'un jour (BAnQ)",
    "real/copiste-words.zip": "words from Copiste d'un jour (BAnQ)",
    "real/poilus-numbers.zip": "numbers from Testaments de Poilus (CREMMA)",
}
MARKS = "real/odk-marks.zip"
MARKS_CREDIT = "check boxes and bubbles of ODK Scan (University of Washington)"
MNIST_WRITERS = "mnist-writers.txt.gz"
MNIST_WRITERS_CREDIT = "the writers of MNIST's digits (Yadav and Bottou, QMNIST)"


def missing(
    folder: Path | None, *, with_real: bool = False, with_marks: bool = False
) -> str | None:
    needed = [*CREDITS, *(REAL_CREDITS if with_real else ()), *([MARKS] if with_marks else ())]
    absent = [name for name in needed if folder is None or not (folder / name).is_file()]
    if not absent:
        return None
    return (
        f"This recipe needs {', '.join(absent)} in the folder INKDIGIT_TRAIN_DIR. "
        "docs/accuracy.md says where each comes from."
    )


def read(folder: Path, name: str) -> list[Example]:
    return [example for example in read_labelled(folder / name) if not _is_fragment(example)]


def mnist_writers(folder: Path | None) -> list[str]:
    """The writer of each of MNIST's training digits; empty if the folder lacks the list."""
    if folder is None or not (folder / MNIST_WRITERS).is_file():
        return []
    return gzip.decompress((folder / MNIST_WRITERS).read_bytes()).decode().split()


def _is_fragment(example: Example) -> bool:
    """Unipen has some digits' single strokes alone, under the whole digit's label."""
    if example.label not in set("023456789") or not example.strokes or len(example.strokes) > 1:
        return False
    [points] = example.strokes
    half = {"4": _is_angle, "8": _is_ring}.get(example.label)
    return _is_straight(points) or bool(half and half(points))


def _is_straight(points: Floats) -> bool:
    along, *across = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(sum(across) <= 0.12 * along)


def _is_angle(points: Floats) -> bool:
    """An L: down from the top, then to the right, and never down a stem."""
    x, y = ((points - points.min(axis=0)) / np.ptp(points, axis=0)).T
    return bool(y[0] < 0.15 and x[-1] > 0.9 and y[x < 0.25].max() > 0.75 and _travel(y) < 1.5)


def _is_ring(points: Floats) -> bool:
    """Round, with no ink near the waist where an 8 would cross."""
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    reach = np.hypot(*((points - low) / size - 0.5).T)
    return bool(size[0] > 0.75 * size[1] and np.percentile(reach, 15) > 0.33 and _travel(reach) < 1)


def _travel(values: Floats) -> float:
    return float(np.abs(np.diff(values)).sum())
