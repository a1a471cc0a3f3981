"""What people put in a field. Lengths are in digit heights, with y downwards."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from model.arrays import Floats
from model.nets.alphabet import FRACTIONS, OTHER, PADDING, STRUCK
from model.synthesis.strings import fonts, texts
from model.synthesis.strings.cursive import spline
from model.synthesis.strings.hand import Hand, typeset
from model.synthesis.strings.pen import bowed
from model.synthesis.strings.writing import Line, Writing


def number(hand: Hand) -> Writing:
    return hand.write(texts.anything(hand.rng))


def short_number(hand: Hand) -> Writing:
    return hand.write(texts.short(hand.rng))


def lone_digit(hand: Hand) -> Writing:
    return hand.write(texts.digits(hand.rng, 1))


def mark_or_count(hand: Hand) -> Writing:
    """A small number. It is often a 1, which is the easiest to overlook."""
    rng = hand.rng
    teen, digit = rng.randint(10, 21), rng.randint(0, 9)
    count = rng.choice((1, 1, digit, digit, digit, teen, teen))
    return hand.write(f"-{count}-" if rng.random() < 0.06 else str(count))


def qualified(hand: Hand) -> Writing:
    return hand.write(texts.qualified(hand.rng))


def with_sign(hand: Hand) -> Writing:
    rng = hand.rng
    return hand.write(f"{texts.short(rng)}%" if rng.random() < 0.25 else texts.with_sign(rng))


def with_fraction(hand: Hand) -> Writing:
    """A half or quarters in small digits, stacked or slanted, mostly after a whole number."""
    rng = hand.rng
    [symbol] = rng.choices(FRACTIONS, (3, 1, 1))
    size, slanted = rng.uniform(0.38, 0.68), rng.random() < 0.6
    digits = ("12", "14", "34")[FRACTIONS.index(symbol)]
    above, below = (hand.write(digit).moved(scale=size) for digit in digits)
    if slanted:
        lean, half = rng.uniform(0.12, 0.4), rng.uniform(0.45, 0.7)
        y, gap = rng.uniform(0.15, 0.35), rng.uniform(0.02, 0.16)
        above = above.centred(-above.width / 2 - gap, -y)
        below = below.centred(below.width / 2 + gap, y)
        bar = bowed((lean, -half), (-lean, half), rng)
    else:
        y, half = size / 2 + rng.uniform(0.04, 0.14), rng.uniform(0.18, 0.38)
        above, below = above.centred(rng.gauss(0.03, 0.05), -y), below.centred(0, y)
        tilt = rng.gauss(0.03, 0.04)
        bar = bowed((-half, tilt), (half, -tilt), rng)
    parts = (above + below).with_flourishes(bar).moved(0, rng.gauss(-0.02, 0.07))
    fraction = replace(parts, lines=(Line(symbol, np.array([parts.bounds[::2]])),))
    if rng.random() < 0.15:
        return fraction
    whole = hand.write(texts.digits(rng, rng.choice((1, 1, 2))))
    return whole.followed_by(fraction, rng.uniform(0, 0.35))


def gone_over(hand: Hand) -> Writing:
    return hand.gone_over(number(hand))


def raised_cents(hand: Hand) -> Writing:
    rng = hand.rng
    whole, size = hand.write(texts.digits(rng, rng.randint(1, 3))), rng.uniform(0.4, 0.66)
    cents = hand.write(rng.choice(("00", "50", "95", *[texts.digits(rng, 2)] * 4)))
    if rng.random() < 0.3:
        cents = _underlined(cents, hand)
    lift = (1 - size) / 2 + rng.triangular(-0.03, 0.25, 0.02)
    return whole.followed_by(cents.moved(0, -lift, size), rng.uniform(0.02, 0.3), between=".")


def circled(hand: Hand) -> Writing:
    rng, writing = (
        hand.rng,
        hand.write(texts.digits(hand.rng, hand.rng.choice((1, 1, 2, 2, 3)))),
    )
    radii = np.array([writing.width, writing.height]) * rng.uniform(0.55, 0.75)
    radii += rng.uniform(0.1, 0.45), rng.uniform(0.03, 0.3)
    turns = rng.uniform(0, 7) + np.linspace(0, rng.uniform(5.8, 7.2), 13)
    wobble = np.array([[rng.gauss(1, 0.03)] for _ in turns])
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) * radii * wobble
    ring[:, 0] -= ring[:, 1] * rng.gauss(0.05, 0.12)
    if rng.random() < 0.4:  # a ring that touches its digits is measured with them
        writing = replace(writing, lines=(writing.lines[0]._replace(height=1.8 * radii[1]),))
    return writing.with_flourishes(spline(ring + writing.middle))


def underlined(hand: Hand) -> Writing:
    return _underlined(short_number(hand), hand)


def stacked_fraction(hand: Hand) -> Writing:
    rng = hand.rng
    above = hand.write(rng.choice((texts.short(rng), *[texts.digits(rng, 2)] * 2, "1", "7")))
    below = hand.write(rng.choice(("10", "20", "100", texts.digits(rng, rng.randint(1, 2)))))
    half = max(above.width, below.width) / 2 * rng.uniform(0.8, 1.1) + rng.uniform(0, 0.35)
    tilt = rng.gauss(-0.02, 0.05) * half
    above = above.centred(rng.gauss(0, 0.18), -above.height / 2 - rng.uniform(0.05, 0.35))
    below = below.centred(rng.gauss(0, 0.18), below.height / 2 + rng.uniform(0.05, 0.35))
    above = replace(above, lines=(above.lines[0]._replace(kind="numerator"),))
    return (above + below).with_flourishes(bowed((-half, -tilt), (half, tilt), rng, 0.012))


def struck_out(hand: Hand) -> Writing:
    rng = hand.rng
    writing = hand.write(
        rng.choice((texts.short(rng), texts.digits(rng, rng.choice((2, 2, 3, 4)))))
    )
    left, right = writing.bounds[0] - rng.uniform(0.05, 0.45), writing.bounds[2] + 0.05
    right += rng.uniform(0, 0.4)

    def across(start: float, end: float) -> Floats:
        return bowed((left, rng.gauss(start, 0.06)), (right, rng.gauss(end, 0.06)), rng, 0.015)

    kind, slope = rng.random(), rng.uniform(0.2, 0.55)
    if kind < 0.32:
        strikes = [across(0.03, 0)]
    elif kind < 0.48:
        strikes = [across(y, y) for y in np.linspace(-0.14, 0.16, rng.choice((2, 2, 3))).tolist()]
    elif kind < 0.74:
        strikes = [across(slope, -slope) if rng.random() < 0.8 else across(-slope, slope)]
    elif kind < 0.84:
        strikes = [across(slope, -slope), across(-slope, slope)]
    else:
        turns = rng.randint(4, 14)
        sides, steps = np.arange(turns) % 2, np.linspace(0, 1, turns)
        x, y = (sides, steps) if turns < 8 and rng.random() < 0.6 else (steps, sides)
        zigzag = np.column_stack([left + x * (right - left), (y - 0.5) * rng.uniform(0.5, 1)])
        zigzag += [[rng.gauss(0, 0.06), rng.gauss(0, 0.06)] for _ in zigzag]
        strikes = [spline(zigzag) if rng.random() < 0.5 else zigzag]
    bounds = left, writing.bounds[1], right, writing.bounds[3]
    return replace(
        writing.spelling(STRUCK), bounds=bounds, characters=(*writing.characters, strikes)
    )


def corrected(hand: Hand) -> Writing:
    rng, parts = hand.rng, [struck_out(hand), short_number(hand)]
    if rng.random() < 0.25:
        parts.reverse()
    if rng.random() < 0.7:
        return parts[0].followed_by(parts[1], rng.uniform(0.1, 1))
    lift = (parts[0].height + parts[1].height) / 2 + rng.uniform(0, 0.4)
    return parts[0].centred(0, 0) + parts[1].centred(rng.gauss(0.1, 0.3), -lift)


def two_numbers(hand: Hand) -> Writing:
    return short_number(hand).followed_by(short_number(hand), hand.rng.uniform(1, 4))


def two_lines(hand: Hand) -> Writing:
    rng, first = hand.rng, hand.rng.choice((short_number, short_number, underlined))(hand)
    second = short_number(hand)
    drop = (first.height + second.height) / 2 + rng.uniform(0.1, 0.8)
    return first.centred(0, 0) + second.centred(rng.gauss(0, 0.5), drop)


def word(hand: Hand) -> Writing:
    rng = hand.rng
    if rng.random() < 0.2:  # a grade
        letter = hand.write_word(rng.choice("AABCEFFHKMNPRW"))
        return (
            letter.followed_by(hand.write(rng.choice("+-")), 0.1) if rng.random() < 0.3 else letter
        )
    return hand.write_word(texts.word(rng))


def sign(hand: Hand) -> Writing:
    return hand.write(hand.rng.choice((OTHER, OTHER, OTHER, OTHER, PADDING)))


def tally(hand: Hand) -> Writing:
    rng = hand.rng
    count, pitch = rng.choice((2, 3, 3, 3, 4, 4, 4, 5)), rng.uniform(0.2, 0.55)
    places = [rng.gauss(i * pitch, 0.04) for i in range(count)]
    lean = rng.gauss(0.03, 0.06)
    strokes = [
        bowed(
            (x + rng.gauss(lean, 0.02), rng.gauss(-0.5, 0.05)),
            (x - lean, rng.gauss(0.5, 0.05)),
            rng,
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
    rng = hand.rng
    lean = rng.choice((1, 1, 1, -1)) * rng.triangular(0.05, 1.2, 0.2)
    stroke = bowed((5 * lean, -5), (-5 * lean, 5), rng, 0.006)
    half = 0.5 * abs(lean) + 0.1
    return Writing((-half, -0.5, half, 0.5), (Line(OTHER, np.array([[-half, half]])),), ([stroke],))


def cancelling_z(hand: Hand) -> Writing:
    """A corner of a Z that cancels several rows. Its arms run on far beyond a digit's size."""
    rng = hand.rng
    bar, drop = rng.uniform(1.6, 4.5), rng.uniform(3, 8)
    corner, foot = (bar / 2, -0.3), (-bar / 2, drop)
    strokes = [
        bowed((-bar / 2, rng.gauss(-0.3, 0.1)), corner, rng, 0.01),
        bowed(corner, foot, rng, 0.01),
    ]
    turn = rng.choice((1, 1, -1))  # the lower corner is the upper one, upside down
    line = Line(OTHER, np.array([[-bar / 2, bar / 2]]))
    return Writing((-bar / 2, -0.5, bar / 2, 0.5), (line,), ([turn * s for s in strokes],))


def dash(hand: Hand) -> Writing:
    return hand.write("-")


def close_dash(hand: Hand) -> Writing:
    """A dash as the line finder shows it, which has no digit there to take a height from."""
    rng, half = hand.rng, hand.rng.uniform(0.35, 0.9)
    line = Line("-", np.array([[-half, half]]), height=rng.uniform(0.22, 0.6))
    return Writing((-half, -0.2, half, 0.2), (line,), ([bowed((-half, 0), (half, 0), rng)],))


def bare_decimals(hand: Hand) -> Writing:
    """A value such as .08 or 1.10, whose heavy point is often raised."""
    rng = hand.rng
    turns, radius = np.linspace(0, 4 * math.pi, 12), rng.uniform(0.02, 0.12)
    blob = np.column_stack([np.cos(turns), np.sin(turns)]) * turns[:, None] / turns[-1] * radius
    line, level = Line(".", np.array([[-0.1, 0.1]])), rng.uniform(-0.3, 0.45)
    point = Writing((-0.1, -0.5, 0.1, 0.5), (line,), ([np.add(blob, (0, level))],))
    if rng.random() < 0.3:
        point = hand.write(texts.digits(rng, 1)).followed_by(point, rng.uniform(0.05, 0.3))
    decimals = hand.write(rng.choice("0001123456789") + texts.digits(rng, rng.choice((1, 1, 2))))
    return point.followed_by(decimals, rng.uniform(0.05, 0.35))


def with_unit(hand: Hand) -> Writing:
    rng = hand.rng
    unit = printed_words(hand, 1) if rng.random() < 0.6 else hand.write_word(texts.word(rng))
    size, value, gap = rng.uniform(0.45, 0.9), short_number(hand), rng.uniform(0.15, 1)
    unit = unit.moved(0, (1 - size) * rng.uniform(0, 0.5), size)
    if rng.random() < 0.6:
        return value.followed_by(unit, gap)
    [line], [own] = (joined := unit.followed_by(value, gap)).lines, value.lines
    return replace(joined, lines=(own._replace(text=line.text, spans=line.spans),))


def printed_number(hand: Hand) -> Writing:
    text = texts.anything(hand.rng).replace(OTHER, "")
    return typeset(text, hand.rng.choice(hand.writers.print_fonts), hand.rng.uniform(0.85, 1.1))


def printed_words(hand: Hand, most: int = 2) -> Writing:
    rng = hand.rng
    text = " ".join(texts.word(rng) for _ in range(rng.randint(1, most))) + rng.choice(
        ("", "", ":")
    )
    return typeset(text, rng.choice(hand.writers.print_fonts), rng.uniform(0.85, 1.1))


def foreign_print(hand: Hand) -> Writing:
    rng = hand.rng
    font = rng.choice(fonts.for_other_alphabets())
    return typeset(texts.foreign_word(rng), font, rng.uniform(0.8, 1.1))


def unticked(hand: Hand) -> Writing:
    """A printed circle or box that nobody has marked."""
    rng = hand.rng
    return typeset(rng.choice("○○◯□☐"), rng.choice(fonts.for_other_alphabets()))


SHARES: dict[Callable[[Hand], Writing], float] = {
    number: 45,
    short_number: 5,
    lone_digit: 7,
    qualified: 23,
    with_fraction: 10,
    gone_over: 3,
    raised_cents: 4,
    circled: 4,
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
    foreign_print: 1.5,
    unticked: 1.2,
}


def anything(hand: Hand) -> Writing:
    return hand.rng.choices(list(SHARES), list(SHARES.values()))[0](hand)


def _underlined(writing: Writing, hand: Hand) -> Writing:
    rng, (left, _, right, bottom) = hand.rng, writing.bounds
    y, tilt = (
        bottom + rng.uniform(0.03, 0.3),
        math.tan(rng.gauss(-0.03, 0.04)) * writing.width / 2,
    )
    ends = (left - rng.uniform(-0.1, 0.4), y - tilt), (right + rng.uniform(-0.1, 0.4), y + tilt)
    line = bowed(*ends, rng, 0.012)
    return writing.with_flourishes(*[line, np.add(line, (0.05, 0.14))][: rng.choice((1, 1, 2))])
