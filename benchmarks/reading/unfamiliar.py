"""Whether a reader doubts signs and clutter that were kept out of all its training.

python -m benchmarks.reading.unfamiliar MNIST_DIR TRAIN_DIR

Each is put with the same generated numbers, by writers that the reader never saw. The last
row is of blots, which it has been trained on.
"""

from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.reading.generated import outcome, row
from benchmarks.reading.loading import load, options
from model.data import mnist
from model.nets.alphabet import OTHER
from model.progress import finish
from model.synthesis.fields import clutter, entries, scenes
from model.synthesis.fields.blots import blotted
from model.synthesis.fields.rendering import RenderedField, render
from model.synthesis.fields.trials import HEIGHT, Trial
from model.synthesis.strings import fonts, writers
from model.synthesis.strings.hand import Hand, typeset
from model.synthesis.strings.writing import Writing

_SIGNS = "¥±~["


def after_sign(sign: str, number: Writing) -> Writing:
    """A font's sign in the writer's ink, and then the number. A [ is closed after it."""

    def inked(text: str) -> Writing:
        writing = typeset(text, fonts.for_other_alphabets()[0])
        stamps = tuple(stamp._replace(printed=False) for stamp in writing.stamps)
        line = writing.lines[0]._replace(text=OTHER, kind=number.lines[0].kind)
        return replace(writing, stamps=stamps, lines=(line,))

    signed = inked(sign).followed_by(number, 0.1)
    return signed.followed_by(inked("]"), 0.1) if sign == "[" else signed


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("mnist_dir", type=Path)
    parser.add_argument("train_dir", type=Path)
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    reader = load(args.weights)
    unseen = finish(writers.gather(mnist.load(args.mnist_dir, "train"), args.train_dir)).held_out

    def field(seed: int, sign: str | None, stain: clutter.Stain | None) -> RenderedField:
        hand = Hand.at_random(unseen, Random(seed))
        number = entries.short_number(hand)
        scene = scenes.cell(after_sign(sign, number) if sign else number, hand)
        return render(scene, HEIGHT, Random(seed), [stain] if stain else [])

    kinds: dict[str, tuple[str | None, clutter.Stain | None]] = {"plain": (None, None)}
    kinds |= {f"sign {sign}": (sign, None) for sign in _SIGNS}
    kinds |= {stain.__name__: (None, stain) for stain in clutter.HELD_OUT}
    unfamiliar = []
    for name, kind in kinds.items():
        outcomes = [outcome(reader, Trial.of(field(seed, *kind))) for seed in range(args.count)]
        unfamiliar += outcomes if any(kind) else []
        print(row(name, outcomes))
    print(row("all unfamiliar", unfamiliar))
    covered = (blotted(field(seed, None, None), Random(seed)) for seed in range(3 * args.count))
    print(row("a digit under a blot", [outcome(reader, Trial.of(each)) for each in covered]))


if __name__ == "__main__":
    main()
