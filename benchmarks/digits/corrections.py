"""What the `corrections` recipe gains on the writer whom the default model reads worst.

Half of that writer's digits stand for a reviewer's labels; the other half are only measured.

python -m benchmarks.digits.corrections SET
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.jobs.planning import files_at_hand
from app.settings import load_settings
from model.data.digits import Digits
from model.data.labelled import read_labelled
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pretrained import shipped
from model.progress import finish
from model.synthesis import framing
from model.training.catalogue import resolve
from model.training.events import Finished
from model.training.run import train

ENOUGH = 100  # digits by one writer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="labelled digits, with their writers")
    by_writer = defaultdict(list)
    for example in read_labelled(parser.parse_args().set):
        by_writer[example.writer].append(example)
    hands = {
        writer: finish(framing.as_written(writer, examples))
        for writer, examples in by_writer.items()
        if len(examples) >= ENOUGH
    }
    old = Weights.from_bytes(shipped()["lenet5"].read_bytes())
    writer = max(hands, key=lambda name: mistakes(old, hands[name]) / len(hands[name]))
    corrections, unseen = hands[writer].split(0.5)

    sources = replace(files_at_hand(load_settings()), corrections=corrections, start=old)
    [new] = (e.weights for e in train(resolve("corrections"), sources) if isinstance(e, Finished))
    before, after = mistakes(old, unseen), mistakes(new, unseen)
    print(f"{writer}: {len(corrections)} labels; of {len(unseen)} others, {before} → {after} wrong")
    print(new.card.comparison)


def mistakes(weights: Weights, digits: Digits) -> int:
    answers = Classifier(weights).distances(digits.frames).argmin(axis=1)
    return int(np.sum(answers != digits.labels))


if __name__ == "__main__":
    main()
