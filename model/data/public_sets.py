"""The public handwriting that the shipped models learn from, besides MNIST."""

from pathlib import Path

import numpy as np

from model.data.labelled import Example, read_labelled

CREDITS = {
    "pendigits.jsonl.gz": "Pen-Based Digits (Alpaydin and Alimoglu, UCI), training writers",
    "unipen-digits.jsonl.gz": "Unipen digits (International Unipen Foundation)",
    "unipen-non-digits.jsonl.gz": "Unipen letters and marks (International Unipen Foundation)",
    "swiss.zip": "scanned digits (kensanata/numbers)",
    "bhmsds.zip": "digits and symbols (wblachowski/bhmsds)",
}


def missing(folder: Path | None) -> str | None:
    absent = [name for name in CREDITS if folder is None or not (folder / name).is_file()]
    if not absent:
        return None
    return (
        f"This recipe needs {', '.join(absent)} in the folder INKDIGIT_TRAIN_DIR. "
        "docs/data.md says where each comes from."
    )


def read(folder: Path, name: str) -> list[Example]:
    return [example for example in read_labelled(folder / name) if not _is_fragment(example)]


def _is_fragment(example: Example) -> bool:
    """Unipen has the slash of a 0, or the stem of a 4, alone under the whole digit's label."""
    if example.label not in set("023456789") or not example.strokes or len(example.strokes) > 1:
        return False
    [points] = example.strokes
    along, *across = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(sum(across) <= 0.12 * along)
