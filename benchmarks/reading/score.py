"""Score a reader on labelled sets of numbers: python -m benchmarks.reading.score SET..."""

import argparse
import re
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import get_args

from model.data.labelled import Example, read_labelled
from model.nets.weights import Weights
from model.pretrained import shipped
from model.reading.constraints import DEFAULT_METHOD, Method
from model.reading.reader import Reader
from model.reading.result import Reading
from model.training.tasks.reader_dataset import field_of


def read(reader: Reader, example: Example, method: Method = DEFAULT_METHOD) -> Reading:
    return reader.read(field_of(example), method=method)


def summary(labels: Sequence[str], readings: Sequence[Reading], digits_only: bool = False) -> str:
    """`right`, `rejected` and `wrong` add up to 100%, as in the paper. `exact` ignores verdicts."""
    texts = [re.sub(r"\D" if digits_only else r"\s", "", reading.text) for reading in readings]
    exact = [text == label for text, label in zip(texts, labels, strict=True)]
    accepted = [ok for ok, r in zip(exact, readings, strict=True) if r.verdict == "accepted"]
    count, wrong = len(labels), accepted.count(False)
    return (
        f"n {count}  exact {sum(exact) / count:.1%}  right {sum(accepted) / count:.1%}  "
        f"rejected {1 - len(accepted) / count:.1%}  wrong {wrong / count:.1%}  "
        f"wrong among accepted {wrong / max(len(accepted), 1):.1%}"
    )


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--weights", type=Path, default=shipped().get("reader"))
    return parser


def load(path: Path) -> Reader:
    reader = Reader(Weights.from_bytes(path.read_bytes()))
    reader.warm()
    return reader


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--method", nargs="+", choices=get_args(Method), default=get_args(Method))
    parser.add_argument("--digits-only", action="store_true", help="the labels have no separators")
    parser.add_argument("--limit", type=int, help="score a fixed random sample of this size")
    args = parser.parse_args()
    reader = load(args.weights)
    for path in args.sets:
        examples = read_labelled(path)
        examples = Random(0).sample(examples, min(args.limit or len(examples), len(examples)))
        for method in args.method:
            started = time.process_time()
            readings = [read(reader, example, method) for example in examples]
            each = 1000 * (time.process_time() - started) / len(examples)
            result = summary([example.label for example in examples], readings, args.digits_only)
            print(f"{path.name}  {method}  {result}  {each:.0f} ms of CPU each", flush=True)


if __name__ == "__main__":
    main()
