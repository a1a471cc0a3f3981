"""The fields that a reader's verdict is fitted on. No network has learnt from their writers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from model.data.labelled import Example
from model.nets.alphabet import DIGITS
from model.reading.checks import fault_in
from model.reading.interpretation import text_of
from model.schema import Constraints, Field
from model.synthesis.fields import blots, entries, scenes, trials
from model.synthesis.fields.real import Pool
from model.synthesis.fields.rendering import render
from model.synthesis.fields.trials import Trial
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.movement import move_pen
from model.synthesis.strings.writers import Writers
from model.training.tasks.real_ink import symbols_of

_CONSTRAINED = 0.3  # of the fields that hold a decimal number or none
_BLOTTED = 0.03
_DECIMAL = Constraints(format="decimal")


def real(examples: Sequence[Example]) -> Iterator[Trial]:
    """Each crop as it is, whether or not the detector can find its writing."""
    for example in examples:
        if symbols := symbols_of(example.label):
            trial = Trial.of_example(example, symbols if symbols[0] in DIGITS else "")
            yield trial._replace(symbols=symbols, unmarked=" " in example.label)


def degraded(pool: Pool, rng: Random) -> Iterator[Trial]:
    """Real crops in other ink, among neighbours and stains: as hard as an unseen archive's."""
    while True:
        yield Trial.of(*pool.render(rng))


def generated(writers: Writers, rng: Random) -> Iterator[Trial]:
    while True:
        hand, kind = Hand.at_random(writers, rng), rng.random()
        if kind < 0.25:
            yield trials.at_random(writers, rng)[1]
            continue
        if kind < 0.5:
            scene = scenes.nearly_empty(hand)
        elif kind < 0.56:
            scene = scenes.cell(entries.dash(hand), hand)
        elif kind < 0.61:
            scene = scenes.loose(entries.lone_digit(hand), hand, "paper", 2)
        elif kind < 0.68:
            scene = scenes.pale(hand)
        else:
            scene = scenes.anywhere(hand, most_margin=1.5)
        rendered = render(scene, rng.triangular(16, 40, 30), rng)
        yield Trial.of(blots.blotted(rendered, rng) if rng.random() < _BLOTTED else rendered)


def drawn(writers: Writers, rng: Random) -> Iterator[Trial]:
    """There are none if no writer's strokes are known."""
    writers = writers.with_pens()
    kinds = entries.number, entries.lone_digit, entries.sign, entries.dash
    while writers.groups:
        hand = Hand.at_random(writers, rng)
        writing = rng.choices(kinds, (80, 12, 5, 3))[0](hand)
        symbols = writing.lines[0].text
        text = text_of(symbols) if set(symbols) & set(DIGITS) else ""
        yield Trial(move_pen(writing, hand.style, rng), Field(), text, symbols=symbols)


def perhaps_constrained(trial: Trial, rng: Random) -> Trial:
    if rng.random() > _CONSTRAINED or fault_in(trial.text, _DECIMAL):
        return trial
    return trial._replace(field=replace(trial.field, constraints=_DECIMAL))
