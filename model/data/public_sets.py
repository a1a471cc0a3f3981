"""The public handwriting that the shipped models learn from, besides MNIST."""

from pathlib import Path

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
