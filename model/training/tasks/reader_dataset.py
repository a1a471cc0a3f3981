"""A user's labelled fields as training strips, cut the way that serving cuts them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np

from model.data.digits import held_out, writer_numbers
from model.data.labelled import Example
from model.detection.detector import Detection, shipped_detector
from model.detection.placement import window_on
from model.errors import BadInput
from model.nets.alphabet import TEXT
from model.nets.reader_architecture import ReaderNet
from model.progress import Work, Working
from model.reading.strips import Strip
from model.synthesis.fields.samples import LabelledStrip
from model.synthesis.fields.trials import Trial
from model.training.tasks.packing import fits
from model.training.tasks.reader import Strings
from model.training.tasks.reader_tuning import OWN

_FEWEST = 10
_MOST_STRIPS = 12_000  # strips are held in memory; a larger set is thinned out evenly
_MAX_VIEWS = 12
_MOST_TRIALS = 300  # trials' pictures are held in memory


def labelled_strings(
    examples: Sequence[Example], net: ReaderNet, validation_share: float
) -> Work[tuple[Strings, list[Trial]]]:
    """The examples as strips, and the held-out ones also as whole fields.

    Examples that are not one line of a number are passed over.
    """
    examples = examples[:: len(examples) // _MOST_STRIPS + 1]
    views, rng = min(_MOST_STRIPS // len(examples), _MAX_VIEWS), Random(0)
    usable: list[tuple[Example, list[LabelledStrip]]] = []
    for done, example in enumerate(examples):
        if done % 20 == 0:
            yield Working("preparing the labelled set", done, len(examples))
        label = "".join(example.label.split())
        if label and set(label) <= set(TEXT):
            source, field, *_ = Trial.of_example(example, label)
            [found] = shipped_detector().detect([window_on(source, field.corners)])
            strips = [
                LabelledStrip(label, strip.features.astype(np.float16))
                for strip in strips_of(found, views, rng)
            ]
            if strips and fits(strips[0], net):
                usable.append((example, strips))

    writers = writer_numbers([example.writer for example, _ in usable])
    held = held_out(writers, validation_share) if usable else np.zeros(0, bool)
    if np.count_nonzero(~held) < _FEWEST:
        raise BadInput(
            f"Only {len(usable)} examples are one line of up to about 15 characters, labelled with "
            f"{' '.join(TEXT[10:])} and digits. Training needs {_FEWEST}, besides those held out.",
            code="too_few_examples",
        )
    # A set that never labels a separator may well have some, so it is not held against the network.
    unmarked = all(strips[0].text.isdigit() for _, strips in usable)
    usable = [(e, [s._replace(unmarked=unmarked) for s in strips]) for e, strips in usable]
    training = [s for (_, strips), out in zip(usable, held, strict=True) if not out for s in strips]
    unseen = [(e, strips[0]) for (e, strips), out in zip(usable, held, strict=True) if out]
    own = Strings(OWN, partial(_at_random, training), [strip for _, strip in unseen])
    trials = (Trial.of_example(example, strip.text) for example, strip in unseen[:_MOST_TRIALS])
    return own, [trial._replace(unmarked=unmarked) for trial in trials]


def strips_of(found: Detection, views: int, rng: Random) -> list[Strip]:
    """A field's strip as it would be served, and then augmented views. None, unless it has one."""
    lines = [line for line in found.lines if line.presence > 0.8 * found.evidence]
    if len(lines) != 1:
        return []
    [line] = lines

    def varied() -> Strip:
        shifted = replace(line, y=line.y + rng.gauss(0, 0.05) * line.height)
        stretch = rng.lognormvariate(0.03, 0.13), rng.lognormvariate(0, 0.08), rng.gauss(0, 0.13)
        return Strip.of(found, shifted, stretch)

    return [Strip.of(found, line), *(varied() for _ in range(views - 1))]


def _at_random(strips: list[LabelledStrip], rng: Random) -> Iterator[LabelledStrip]:
    while True:
        yield rng.choice(strips)
