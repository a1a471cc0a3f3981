"""The lecture notes' 784-16-5-10 as they run it: `on_scikit_learn.py SCRATCH PASSES`."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier


def main(scratch: Path, passes: int) -> None:
    splits = {}
    for name, file in (("Training", "train.npz"), ("Test", "test.npz")):
        data = np.load(scratch / file)
        splits[name] = data["frames"].reshape(-1, 784) / 255, data["labels"]
    warnings.simplefilter("ignore", ConvergenceWarning)  # the notes stop early on purpose
    net = MLPClassifier(
        (16, 5),
        activation="tanh",
        solver="sgd",
        learning_rate_init=0.1,
        alpha=1e-4,
        max_iter=passes,
        random_state=1,
    ).fit(*splits["Training"])
    errors = {f"{name} error": 1 - net.score(*split) for name, split in splits.items()}
    print(json.dumps({"row": {"784-16-5-10": f"scikit-learn {sklearn.__version__}", **errors}}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
