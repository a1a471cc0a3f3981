"""What people put in a field. Lengths are in digit heights, with y downwards."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from model.arrays import Floats
from model.nets.alphabet import OTHER, PADDING, STRUCK
from model.synthesis.strings import texts
from model.synthesis.strings.cursive import spline
from model.synthesis.strings.hand import Hand, typeset
from model.synthesis.strings.pen import bowed
from model.synthesis.strings.writing import Line, Writing


def number(hand: Hand) -> Writing:
    return hand.write(texts.anything(hand.dice))


def short_number(hand: Hand) -> Writing:
    return hand.write(texts.short(hand.dice))


def lone_digit(hand: Hand) -> Writing:
    return hand.write(texts.digits(hand.dice, 1))


def mark_or_count(hand: Hand) -> Writing:
    """Small numbers are the commonest, and a 1 is the easiest to overlook."""
    dice = hand.dice
    teen, digit = dice.randint(10, 21), dice.randint(0, 9)
    return hand.write(str(dice.choice((1, 1, digit, digit, digit, teen, teen))))


def gone_over(hand: Hand) -> Writing:
    return hand.gone_over(number(hand))


def raised_cents(hand: Hand) -> Writing:
    dice = hand.dice
    whole, size = hand.write(texts.digits(dice, dice.randint(1, 3))), dice.uniform(0.4, 0.66)
    cents = hand.write(dice.choice(("00", "50", "95", *[texts.digits(dice, 2)] * 4)))
    if dice.random() < 0.3:
        cents = _underlined(cents, hand)
    lift = (1 - size) / 2 + dice.triangular(-0.03, 0.25, 0.02)
    return whole.followed_by(cents.moved(0, -lift, size), dice.uniform(0.02, 0.3), between=".")


def circled(hand: Hand) -> Writing:
    dice, writing = (
        hand.dice,
        hand.write(texts.digits(hand.dice, hand.dice.choice((1, 1, 2, 2, 3)))),
    )
    radii = np.array([writing.width, writing.height]) * dice.uniform(0.55, 0.75)
    radii += dice.uniform(0.1, 0.45), dice.uniform(0.03, 0.3)
    turns = dice.uniform(0, 7) + np.linspace(0, dice.uniform(5.8, 7.2), 13)
    wobble = np.array([[dice.gauss(1, 0.03)] for _ in turns])
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) * radii * wobble
    ring[:, 0] -= ring[:, 1] * dice.gauss(0.05, 0.12)
    if dice.random() < 0.4:  # a ring that touches its digits is measured with them
        writing = replace(writing, lines=(writing.lines[0]._replace(height=1.8 * radii[1]),))
    return writing.with_flourishes(spline(ring + writing.middle))


def underlined(hand: Hand) -> Writing:
    return _underlined(short_number(hand), hand)


def stacked_fraction(hand: Hand) -> Writing:
    dice = hand.dice
    above = hand.write(dice.choice((texts.short(dice), *[texts.digits(dice, 2)] * 2, "1", "7")))
    below = hand.write(dice.choice(("10", "20", "100", texts.digits(dice, dice.randint(1, 2)))))
    half = max(above.width, below.width) / 2 * dice.uniform(0.8, 1.1) + dice.uniform(0, 0.35)
    tilt = dice.gauss(-0.02, 0.05) * half
    above = above.centred(dice.gauss(0, 0.18), -above.height / 2 - dice.uniform(0.05, 0.35))
    below = below.centred(dice.gauss(0, 0.18), below.height / 2 + dice.uniform(0.05, 0.35))
    above = replace(above, lines=(above.lines[0]._replace(kind="numerator"),))
    return (above + below).with_flourishes(bowed((-half, -tilt), (half, tilt), dice, 0.012))


def struck_out(hand: Hand) -> Writing:
    dice = hand.dice
    writing = hand.write(
        dice.choice((texts.short(dice), texts.digits(dice, dice.choice((2, 2, 3, 4)))))
    )
    left, right = writing.bounds[0] - dice.uniform(0.05, 0.45), writing.bounds[2] + 0.05
    right += dice.uniform(0, 0.4)

    def across(start: float, end: float) -> Floats:
        return bowed((left, dice.gauss(start, 0.06)), (right, dice.gauss(end, 0.06)), dice, 0.015)

    kind, slope = dice.random(), dice.uniform(0.2, 0.55)
    if kind < 0.32:
        strikes = [across(0.03, 0)]
    elif kind < 0.48:
        strikes = [across(y, y) for y in np.linspace(-0.14, 0.16, dice.choice((2, 2, 3))).tolist()]
    elif kind < 0.74:
        strikes = [across(slope, -slope) if dice.random() < 0.8 else across(-slope, slope)]
    elif kind < 0.84:
        strikes = [across(slope, -slope), across(-slope, slope)]
    else:
        turns = dice.randint(4, 14)
        sides, steps = np.arange(turns) % 2, np.linspace(0, 1, turns)
        x, y = (sides, steps) if turns < 8 and dice.random() < 0.6 else (steps, sides)
        zigzag = np.column_stack([left + x * (right - left), (y - 0.5) * dice.uniform(0.5, 1)])
        zigzag += [[dice.gauss(0, 0.06), dice.gauss(0, 0.06)] for _ in zigzag]
        strikes = [spline(zigzag) if dice.random() < 0.5 else zigzag]
    bounds = left, writing.bounds[1], right, writing.bounds[3]
    return replace(
        writing.spelling(STRUCK), bounds=bounds, characters=(*writing.characters, strikes)
    )


def corrected(hand: Hand) -> Writing:
    dice, parts = hand.dice, [struck_out(hand), short_number(hand)]
    if dice.random() < 0.25:
        parts.reverse()
    if dice.random() < 0.7:
        return parts[0].followed_by(parts[1], dice.uniform(0.1, 1))
    lift = (parts[0].height + parts[1].height) / 2 + dice.uniform(0, 0.4)
    return parts[0].centred(0, 0) + parts[1].centred(dice.gauss(0.1, 0.3), -lift)


def two_numbers(hand: Hand) -> Writing:
    return short_number(hand).followed_by(short_number(hand), hand.dice.uniform(1, 4))


def two_lines(hand: Hand) -> Writing:
    dice, first = hand.dice, hand.dice.choice((short_number, short_number, underlined))(hand)
    second = short_number(hand)
    drop = (first.height + second.height) / 2 + dice.uniform(0.1, 0.8)
    return first.centred(0, 0) + second.centred(dice.gauss(0, 0.5), drop)


def word(hand: Hand) -> Writing:
    dice = hand.dice
    if dice.random() < 0.2:  # a grade
        letter = hand.write_word(dice.choice("AABCEFFHKMNPRW"))
        return (
            letter.followed_by(hand.write(dice.choice("+-")), 0.1)
            if dice.random() < 0.3
            else letter
        )
    return hand.write_word(texts.word(dice))


def sign(hand: Hand) -> Writing:
    return hand.write(hand.dice.choice((OTHER, OTHER, OTHER, OTHER, PADDING)))


def tally(hand: Hand) -> Writing:
    dice = hand.dice
    count, pitch = dice.choice((2, 3, 3, 3, 4, 4, 4, 5)), dice.uniform(0.2, 0.55)
    places = [dice.gauss(i * pitch, 0.04) for i in range(count)]
    lean = dice.gauss(0.03, 0.06)
    strokes = [
        bowed(
            (x + dice.gauss(lean, 0.02), dice.gauss(-0.5, 0.05)),
            (x - lean, dice.gauss(0.5, 0.05)),
            dice,
            0.012,
        )
        for x in places
    ]
    left, right = min(places) - 0.1, max(places) + 0.1
    return Writing(
        (left, -0.55, right, 0.55), (Line(OTHER, np.array([[left, right]])),), (strokes,)
    )


def line_through(hand: Hand) -> Writing:
    """One stroke down through many rows, which says that none of them is used."""
    dice = hand.dice
    lean = dice.choice((1, 1, 1, -1)) * dice.triangular(0.05, 1.2, 0.2)
    stroke = bowed((5 * lean, -5), (-5 * lean, 5), dice, 0.006)
    half = 0.5 * abs(lean) + 0.1
    return Writing((-half, -0.5, half, 0.5), (Line(OTHER, np.array([[-half, half]])),), ([stroke],))


def dash(hand: Hand) -> Writing:
    return hand.write("-")


def with_unit(hand: Hand) -> Writing:
    dice = hand.dice
    unit = printed_words(hand, 1) if dice.random() < 0.6 else hand.write_word(texts.word(dice))
    size, value, gap = dice.uniform(0.45, 0.9), short_number(hand), dice.uniform(0.15, 1)
    unit = unit.moved(0, (1 - size) * dice.uniform(0, 0.5), size)
    if dice.random() < 0.6:
        return value.followed_by(unit, gap)
    [line], [own] = (joined := unit.followed_by(value, gap)).lines, value.lines
    return replace(joined, lines=(own._replace(text=line.text, spans=line.spans),))


def printed_number(hand: Hand) -> Writing:
    text = texts.anything(hand.dice).replace(OTHER, "")
    return typeset(text, hand.dice.choice(hand.writers.print_fonts), hand.dice.uniform(0.85, 1.1))


def printed_words(hand: Hand, most: int = 2) -> Writing:
    dice = hand.dice
    text = " ".join(texts.word(dice) for _ in range(dice.randint(1, most))) + dice.choice(
        ("", "", ":")
    )
    return typeset(text, dice.choice(hand.writers.print_fonts), dice.uniform(0.85, 1.1))


SHARES: dict[Callable[[Hand], Writing], float] = {
    number: 45,
    short_number: 5,
    lone_digit: 7,
    gone_over: 3,
    raised_cents: 4,
    circled: 3.2,
    underlined: 2,
    stacked_fraction: 3,
    struck_out: 8,
    corrected: 6,
    two_numbers: 1,
    two_lines: 1.2,
    word: 4.5,
    sign: 3.8,
    tally: 0.8,
    dash: 2,
    with_unit: 2,
    printed_number: 2.5,
    printed_words: 2,
}


def anything(hand: Hand) -> Writing:
    return hand.dice.choices(list(SHARES), list(SHARES.values()))[0](hand)


def _underlined(writing: Writing, hand: Hand) -> Writing:
    dice, (left, _, right, bottom) = hand.dice, writing.bounds
    y, tilt = (
        bottom + dice.uniform(0.03, 0.3),
        math.tan(dice.gauss(-0.03, 0.04)) * writing.width / 2,
    )
    ends = (left - dice.uniform(-0.1, 0.4), y - tilt), (right + dice.uniform(-0.1, 0.4), y + tilt)
    line = bowed(*ends, dice, 0.012)
    return writing.with_flourishes(*[line, np.add(line, (0.05, 0.14))][: dice.choice((1, 1, 2))])
