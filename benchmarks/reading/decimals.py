"""Decimals and negatives by writers that the reader never saw, sent to it as PNG files or strokes.

python -m benchmarks.reading.decimals MNIST_DIR TRAIN_DIR
"""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.reading.score import load, options, summary
from model.data import mnist
from model.files.png import encode_png
from model.imaging import resize
from model.layout.field import Field
from model.progress import finish
from model.synthesis.strings import texts, writers
from model.synthesis.strings.generator import in_one_hand, in_one_movement
from model.synthesis.strings.paper import Paper
from model.synthesis.strings.style import Style

CONDITIONS = ("tidy", "hurried", "cluttered", "drawn")


def picture(text: str, hands: writers.Writers, condition: str, paper: Paper, dice: Random) -> bytes:
    """Tidy: the writer's own slant, clear gaps and a medium pen. Hurried: any style of training's,
    with digits that may touch but not overlap. Cluttered: all that training does, paper included.
    """
    style = Style() if condition == "tidy" else Style.at_random(dice)
    if condition == "cluttered":
        ink = resize(paper.photograph(in_one_hand(text, hands, style, dice), dice), 2)
    else:
        style = replace(style, gap=max(style.gap, 0.1), joins=0)
        ink = np.pad(in_one_hand(text, hands, style, dice).ink, 16)
    return encode_png((235 - 0.8 * ink).astype(np.uint8))


def marks(text: str) -> int:
    return len(re.findall(r"[.,-]", text))


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("mnist_dir", type=Path)
    parser.add_argument("train_dir", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    args = parser.parse_args()
    reader = load(args.weights)
    hands = finish(writers.gather(mnist.load(args.mnist_dir, "train"), args.train_dir)).held_out
    hands.look_alikes.clear()
    paper = Paper(np.random.default_rng(99))
    for name in args.conditions:
        dice = Random(99)
        labels = [texts.decimal(dice) for _ in range(args.count)]
        if name == "drawn":
            drawings = (in_one_movement(text, hands.with_pens(), Style(), dice) for text in labels)
            readings = [reader.read(Field(strokes)) for strokes in drawings]
        else:
            files = (picture(text, hands, name, paper, dice) for text in labels)
            readings = [reader.read_image(file) for file in files]
        silent = sum(
            reading.verdict == "accepted" and marks(reading.text) < marks(label)
            for label, reading in zip(labels, readings, strict=True)
        )
        print(f"{name}  {summary(labels, readings)}  accepted with a mark dropped: {silent}")


if __name__ == "__main__":
    main()
