"""What the `corrections` recipe gains on the writer whom the default model reads worst, and what
it loses on everyone else. Neither MNIST nor the public sets are used.

python -m benchmarks.digits.corrections DIGITS NON_DIGITS [--labels 30]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from model.data.digits import Digits
from model.data.labelled import read_labelled
from model.evaluation.comparison import Outcomes, compare
from model.nets.classifier import Classifier
from model.nets.weights import Change, Weights
from model.pretrained import shipped
from model.progress import finish
from model.synthesis import framing
from model.training.catalogue import resolve
from model.training.events import Finished
from model.training.run import train
from model.training.sources import Sources

ENOUGH = 100  # digits by one writer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", type=Path, help="labelled digits, with their writers")
    parser.add_argument("non_digits", type=Path)
    parser.add_argument("--labels", type=int, default=30, help="how many a reviewer gives")
    args = parser.parse_args()
    by_writer = defaultdict(list)
    for example in read_labelled(args.digits):
        by_writer[example.writer].append(example)
    hands = {name: finish(framing.as_written(name, each)) for name, each in by_writer.items()}
    old = Weights.from_bytes(shipped()["lenet5"].read_bytes())
    large = (name for name, hand in hands.items() if len(hand) >= ENOUGH)
    writer = max(large, key=lambda name: change(old, old, hands[name]).old_error)
    seen, unseen = hands.pop(writer).split(0.5)

    with tempfile.TemporaryDirectory() as empty:
        sources = Sources(Path(empty), corrections=reviewed(old, seen, args.labels), start=old)
        events = train(resolve("corrections"), sources)
        [new] = (event.weights for event in events if isinstance(event, Finished))
    sets = {
        f"other digits by {writer}": unseen,
        "other writers": Digits.join(list(hands.values())),
        "non-digits": finish(framing.as_written("", read_labelled(args.non_digits))),
    }
    for name, digits in sets.items():
        print(f"{name}: {change(old, new, digits)}")
    for name, each in new.card.comparison.sets.items():
        print(f"the gate, {name}: {each}")


def reviewed(weights: Weights, digits: Digits, count: int) -> Digits:
    """The closest calls, which the review queue offers first."""
    nearest = np.sort(Classifier(weights).distances(digits.frames))
    return digits[np.argsort(nearest[:, 1] - nearest[:, 0])[:count]]


def change(old: Weights, new: Weights, digits: Digits) -> Change:
    def outcomes(weights: Weights) -> Outcomes:
        distances = Classifier(weights).distances(digits.frames)
        return Outcomes.of_digits(digits.labels, distances, weights.card.calibration)

    return compare(outcomes(old), outcomes(new))


if __name__ == "__main__":
    main()
