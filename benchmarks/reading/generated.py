"""Generated fields by writers that the reader never saw, by their kind.

python -m benchmarks.reading.generated MNIST_DIR TRAIN_DIR
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

from benchmarks.reading.loading import load, options
from model.data import mnist
from model.progress import finish
from model.reading.reader import Reader
from model.schema import Reading
from model.synthesis.fields import trials
from model.synthesis.fields.trials import Trial
from model.synthesis.strings import writers


class Outcome(NamedTuple):
    reading: Reading
    right: bool

    @property
    def silent(self) -> bool:
        return not self.right and self.reading.verdict in ("accepted", "blank")


def outcome(reader: Reader, trial: Trial) -> Outcome:
    reading = trial.read_by(reader)
    return Outcome(reading, trial.is_right(reading))


def row(name: str, outcomes: Sequence[Outcome]) -> str:
    accepted = mean(o.reading.verdict == "accepted" for o in outcomes)
    confidence = mean(o.reading.confidence or 0 for o in outcomes)
    return (
        f"{name:20} n {len(outcomes):4}  right {mean(o.right for o in outcomes):6.1%}  "
        f"accepted {accepted:6.1%}  silent {mean(o.silent for o in outcomes):5.1%}  "
        f"confidence {confidence:.2f}"
    )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("mnist_dir", type=Path)
    parser.add_argument("train_dir", type=Path)
    parser.add_argument("--count", type=int, default=1500)
    args = parser.parse_args()
    reader, rng = load(args.weights), Random(99)
    unseen = finish(writers.gather(mnist.load(args.mnist_dir, "train"), args.train_dir)).held_out

    by_kind = defaultdict(list)
    for _ in range(args.count):
        kind, trial = trials.at_random(unseen, rng)
        by_kind[kind.__name__ if kind else "empty"].append(outcome(reader, trial))
    everything = [each for outcomes in by_kind.values() for each in outcomes]
    for name, outcomes in [*sorted(by_kind.items()), ("all", everything)]:
        print(row(name, outcomes))


if __name__ == "__main__":
    main()
