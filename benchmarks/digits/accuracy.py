"""Score a shipped digit model on labelled sets, through the intake and verdicts that serve it.

python -m benchmarks.digits.accuracy SET... [--harder]
"""

import argparse
from pathlib import Path

import numpy as np

from model.data.digits import RUBBISH, digit_label
from model.data.labelled import Example, read_labelled
from model.files.images import Picture, decode
from model.imaging import blur, to_pixels
from model.intake.sample import Sample, from_picture
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pretrained import shipped
from model.synthesis.framing import sample_of
from model.verdict import Judgement, judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", default="lenet5", choices=shipped())
    parser.add_argument("--harder", action="store_true", help="fade each photo, and add a grid")
    args = parser.parse_args()
    weights = Weights.from_bytes(shipped()[args.model].read_bytes())
    classifier = Classifier(weights)

    def answer(sample: Sample) -> Judgement:
        distances = None if sample.frame is None else classifier.distances(sample.frame[None])[0]
        return judge(distances, weights.card.calibration, doubt=sample.doubt)

    print("| Set | Samples | Right | Accepted | Wrong among accepted |\n|---|---|---|---|---|")
    for path in args.sets:
        examples, rng = read_labelled(path), np.random.default_rng(0)
        answers = [answer(harder(e, rng) if args.harder else sample_of(e)) for e in examples]
        digits = [RUBBISH if each.digit is None else each.digit for each in answers]
        right = np.equal(digits, [digit_label(example.label) for example in examples])
        accepted = np.array([each.verdict == "accepted" for each in answers])
        wrong = (accepted & ~right).sum() / max(accepted.sum(), 1)
        shares = " | ".join(f"{share:.2%}" for share in (right.mean(), accepted.mean(), wrong))
        print(f"| {path.name} | {len(examples):,} | {shares} |")


def harder(example: Example, rng: np.random.Generator) -> Sample:
    """The photo at half its contrast, under a tilted grid of 20 to 40 squares across."""
    if example.image is None:
        raise SystemExit("--harder is for sets of images.")
    photo = np.atleast_3d(decode(example.image).pixels) / np.float32(255) * np.ones(3, np.float32)
    faded = (photo + np.median(photo, axis=(0, 1))) / 2
    y, x = np.indices(photo.shape[:2])
    spacing, tilt = max(max(x.shape) / rng.uniform(20, 40), 5), rng.normal(0, 0.06)
    lines = ((x + tilt * y) % spacing < 1.2) | ((y - tilt * x) % spacing < 1.2)
    shade = blur(lines.astype(np.float32), 0.6)[..., None] * (0.22, 0.18, 0.12)
    return from_picture(Picture(to_pixels(faded * (1 - shade)), 1))


if __name__ == "__main__":
    main()
