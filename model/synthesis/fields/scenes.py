"""Where an entry is written: in a cell among others, in a comb, on a line, or on loose paper.

Lengths are in digit heights, from the top left of the field's frame.
"""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from random import Random
from typing import Literal

import numpy as np

from model.arrays import Floats
from model.nets.alphabet import PADDING
from model.synthesis.fields import entries
from model.synthesis.strings import texts
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.style import Style
from model.synthesis.strings.writing import Writing

# A scan is sharp and has no stains. A notebook's paper is nearly always ruled.
Setting = Literal["drawing", "scan", "paper", "notebook", "form"]
Bounds = tuple[float, float, float, float]  # left, top, right, bottom

NOTHING = Writing((0, -0.5, 1, 0.5))
_FAR = 6  # ruling runs on this far beyond the field
# A kind that is left out here is soon taken for one that is in: 75% for 75½.
_MORE_THAN_DIGITS = {
    entries.struck_out: 3,
    entries.corrected: 4,
    entries.raised_cents: 2,
    entries.word: 1.5,
    entries.qualified: 9,
    entries.with_fraction: 2.5,
    entries.with_sign: 7,
    entries.circled: 2,
    entries.tally: 0.7,
    entries.sign: 1,
    entries.bare_decimals: 2,
    entries.close_dash: 1,
}


@dataclass(frozen=True)
class Scene:
    setting: Setting
    own: Writing
    box: Bounds  # the field, as a caller would give it
    boxed: bool  # if not, the picture ends at the box
    pen: float
    around: tuple[Writing, ...] = ()  # other fields' entries, and print
    rows: tuple[Floats, ...] = ()  # ruled lines that run across
    borders: tuple[Floats, ...] = ()  # ruled lines that run down
    behind: Writing | None = None  # on the sheet's other side, before it is mirrored
    pale: bool = False  # faint pencil, among heavy print


def anywhere(hand: Hand, most_margin: float) -> Scene:
    """A scene of any kind. `most_margin` limits the loose paper around the writing."""
    rng, kind = hand.rng, hand.rng.random()
    if kind < 0.08:
        return comb(hand)
    if kind < 0.09:
        return column(hand)
    if kind < 0.18:
        return nearly_empty(hand)
    if kind < 0.25:  # a ledger
        hand = Hand.of_a_clerk(hand.writers, rng)
        return cell(hand.write(texts.measurement(rng)), hand)
    if kind < 0.43:
        return cheque(hand)
    if kind < 0.47:  # cropped to its ink, so that a 1 reaches both edges as a border would
        return loose(entries.mark_or_count(hand), hand, "paper", 0.02)
    entry = NOTHING if rng.random() < 0.05 else entries.anything(hand)
    if kind < 0.7:
        return cell(entry, hand)
    if kind < 0.74:
        return on_a_line(entry, hand)
    return loose(entry, hand, "drawing" if kind < 0.85 else "paper", most_margin)


def loose(entry: Writing, hand: Hand, setting: Setting, most_margin: float) -> Scene:
    rng = hand.rng
    rise = rng.gauss(0, 0.1 if rng.random() < 0.2 else 0.03)
    entry = entry.centred(0, 0, rise)
    widest = min(rng.choice((0.25, 0.5, 1.2, most_margin)), most_margin)
    least = 0.15 if setting == "drawing" or not entry.lines else -0.06
    before, above, after, below = (rng.uniform(least, widest) for _ in range(4))
    left, top, right, bottom = entry.bounds
    top, bottom = min(top, -0.4), max(bottom, 0.4)
    box = left - before - 0.1, top - above, right + after + 0.1, bottom + below
    rows = []
    if setting != "drawing" and rng.random() < 0.2:  # a line, which digits may hang through
        rows.append(_rule(box[0], box[2], bottom + rng.uniform(-0.2, 0.25), rise))
    boxed = setting == "paper" and rng.random() < 0.15
    pen = (
        rng.uniform(0.035, 0.09) if setting == "drawing" and rng.random() < 0.6 else hand.style.pen
    )
    return Scene(setting, entry, box, boxed, pen, rows=tuple(rows))


def long_line(hand: Hand) -> Scene:
    """Many digits in plain surroundings, from which their shapes are learnt most cheaply."""
    rng, kind = hand.rng, hand.rng.random()
    if kind < 0.3:
        hand = Hand.of_a_clerk(hand.writers, rng)
    elif kind < 0.52:
        hand = replace(hand, style=Style.dashed_off(rng))
    setting: Setting = rng.choice(("scan", "scan", "form", "form", "drawing"))
    scene = loose(hand.write(texts.long_run(rng)), hand, setting, 0.3)
    if setting != "form" or rng.random() < 0.4:
        return scene
    # The ruling is dotted, since a solid line through the digits would strike them out.
    level, period = rng.triangular(-0.6, 0.7, 0.3), rng.uniform(0.15, 0.4)
    dot, starts = period * rng.uniform(0.1, 0.5), np.arange(scene.box[0], scene.box[2], period)
    return replace(scene, rows=tuple(_rule(x, x + dot, level, 0) for x in starts.tolist()))


def more_than_digits(hand: Hand) -> Scene:
    """An entry on plain paper whose digits alone would be a wrong answer, as if struck out."""
    [write] = hand.rng.choices(list(_MORE_THAN_DIGITS), list(_MORE_THAN_DIGITS.values()))
    return loose(write(hand), hand, hand.rng.choice(("scan", "form", "drawing")), 0.5)


def photo_of_a_digit(hand: Hand) -> Scene:
    """A photo that one digit may fill, or be a speck in."""
    rng = hand.rng
    digit = entries.lone_digit(hand).centred(0, 0, rng.gauss(0, 0.08))
    side = math.exp(rng.triangular(0, 2.8, 0.3))
    height = digit.height * side
    width = max(height * rng.choice((0.56, 0.75, 1, 1, 1.33)), digit.width * 1.05)
    left = digit.bounds[0] - (width - digit.width) * rng.triangular(0, 1)
    top = digit.bounds[1] - (height - digit.height) * rng.triangular(0, 1)
    pen = hand.style.pen * (rng.uniform(0.3, 1) if side < 3 else 1)  # large digits look thin
    return Scene("notebook", digit, (left, top, left + width, top + height), False, pen)


def drawn_strokes(hand: Hand) -> Scene:
    """Straight strokes, which would be ruling on paper and never are in a drawing."""
    hand = replace(hand, style=replace(hand.style, bare_ones=True))
    text = "".join(hand.rng.choices("11111470-+/", k=hand.rng.choice((1, 1, 2, 3, 4, 6))))
    entry = entries.tally(hand) if hand.rng.random() < 0.1 else hand.write(text)
    return loose(entry, hand, "drawing", 0.5)


def cut_from_text(hand: Hand) -> Scene:
    """A crop of a number, whose edges cut through the lines above and below."""
    rng = hand.rng
    scene = loose(entries.number(hand), hand, "paper", 0.9)
    left, top, right, bottom = scene.box
    around = []
    for side, edge in rng.sample([(-1, -top), (1, bottom)], rng.randint(1, 2)):
        other = rng.choice((entries.word, entries.word, entries.number))(hand)
        distance = max(edge + rng.uniform(-0.05, 0.4), 1.1)
        around.append(other.centred(rng.uniform(left, right), side * distance))
    return replace(scene, boxed=False, around=(*around,))


def pale(hand: Hand) -> Scene:
    """Faint pencil in a cell. Some cells are empty, or heavy print alone would suggest writing."""
    write = hand.rng.choice((entries.short_number, entries.mark_or_count))
    entry = NOTHING if hand.rng.random() < 0.2 else write(hand)
    return replace(cell(entry, hand, most_width=6), boxed=True, pale=True)


def printed(hand: Hand) -> Scene:
    """A table's heading, or a number that was printed in a cell."""
    return cell(hand.rng.choice((entries.printed_number, entries.printed_words))(hand), hand)


def cheque(hand: Hand) -> Scene:
    """A hurried amount, mostly as a clean scan: under stains it would be illegible."""
    rng, kind = hand.rng, hand.rng.random()
    hand = replace(hand, style=Style.dashed_off(rng)) if kind < 0.5 else hand
    amount = hand.write(texts.amount(rng, fewest=3))
    return loose(amount, hand, "scan" if kind < 0.8 else "paper", 0.3)


def nearly_empty(hand: Hand) -> Scene:
    """A cell with nothing or a single stroke in it, where `blank` is hardest to tell."""
    kind = hand.rng.random()
    if kind < 0.1:
        cancel = entries.line_through if kind < 0.06 else entries.cancelling_z
        return replace(cell(cancel(hand), hand, most_width=9), boxed=True)
    if hand.rng.random() < 0.3:
        hand = replace(hand, style=replace(hand.style, bare_ones=True))
    stroke = entries.dash(hand) if kind < 0.2 else entries.mark_or_count(hand)
    scene = cell(NOTHING if kind > 0.62 else stroke, hand, most_width=9)
    if hand.rng.random() < 0.3:
        left, top, right, bottom = scene.box
        x, y = hand.rng.uniform(left, right), hand.rng.triangular(top, bottom)
        return replace(scene, behind=entries.short_number(hand).centred(x, y))
    return scene


def cell(entry: Writing, hand: Hand, most_width: float = 6) -> Scene:
    rng = hand.rng
    height = max(entry.height, 1) * math.exp(rng.triangular(-0.2, 1.2, 0.3))
    if len(entry.lines) > 1:
        height = entry.height * rng.uniform(0.95, 1.5)
    width = entry.width + rng.triangular(-0.3, 2, 0.5) * min(entry.width, 1)
    width = max(width, height * rng.choice((0.8, 1, 1.5, 2, 2, *[rng.uniform(2, most_width)] * 2)))
    tilt, slope = rng.gauss(0, 0.012), rng.gauss(0, 0.035)
    # A writer is off centre in much the same way from one cell to the next.
    room = max(height - entry.height, 0) / 2 + 0.25 * (len(entry.lines) < 2)
    low, aside = room * rng.triangular(-0.8, 1.1, 0.3), rng.triangular(-1, 1, -0.2)

    def placed(writing: Writing, column: int, row: int) -> Writing:
        slack = abs(width - writing.width) / 2 + 0.1
        x = (column + 0.5) * width + slack * max(-1, min(1, rng.gauss(aside, 0.3)))
        y = (row + 0.5) * height + rng.gauss(low, 0.07) + tilt * x
        return writing.centred(x, y, tilt + slope / max(1, writing.width / 4))

    own, box = placed(entry, 0, 0), _roughly((0, 0, width, height), rng)
    box = _reaching(box, own)
    around = []
    if crowding := rng.choice((0, 0.5, 1, 1)):
        kinds = [entries.short_number] * 6 + [entries.word, entries.printed_words, entries.sign]
        others = [rng.choice(kinds)(hand) for _ in range(2)]
        others = [other.moved(scale=min(1, 1.1 * width / other.width)) for other in others]
        places = [(c, r) for c in (-1, 0, 1) for r in (-1, 0, 1) if c or r]
        around = [placed(rng.choice(others), *p) for p in places if rng.random() < crowding]
        around = [other for other in around if not _lies_in(other, box)]
    if height > 1.9 and low > 0 and len(own.lines) < 2 and rng.random() < 0.2:
        caption = entries.printed_words(hand).moved(scale=rng.uniform(0.25, 0.45))
        if caption.width < width and box[1] < 0.1:
            own += caption.moved(0.15, 0.1 + caption.height * 0.7)

    across = height * rng.uniform(-0.4, 0.15) * (rng.random() < 0.15)  # written over the ruling
    rows = [_rule(-_FAR, width + _FAR, row * height + across, tilt) for row in range(-1, 3)]
    lean = rng.gauss(-tilt, 0.015)
    borders = [_rule(-_FAR, height + _FAR, side * width, lean)[:, ::-1] for side in range(-1, 3)]
    kind = rng.random()
    if kind < 0.12:  # a box on its own
        rows, borders = _frame(0, width, height)
    elif kind < 0.2:
        borders = []
    elif kind < 0.23:
        rows = []
    boxed = rng.random() < 0.85 or not _holds(box, own)
    return Scene("form", own, box, boxed, hand.style.pen, (*around,), (*rows,), (*borders,))


def comb(hand: Hand) -> Scene:
    rng = hand.rng
    count, height = rng.choice((2, 3, 3, 3, 4, 5, 6, 8)), math.exp(rng.triangular(-0.1, 1, 0.2))
    pitch = max(min(height, 1.7) * rng.uniform(0.7, 1.5), 0.85)
    text = texts.digits(rng, rng.choice((count, count, rng.randint(1, count))))
    text = "".join("1" if rng.random() < 0.16 else digit for digit in text)  # most like a border
    if rng.random() < 0.65:
        text = text.rjust(count, rng.choice(PADDING * 4 + "-0"))
    first = rng.choice((0, count - len(text)))
    sloppiness = rng.uniform(0.02, 0.14)
    places = [(first + i + rng.gauss(0.5, sloppiness)) * pitch for i in range(len(text))]
    style = replace(
        hand.style,
        stretch=min(hand.style.stretch, pitch),
        slant=hand.style.slant * 0.7,
        bare_ones=rng.random() < 0.4,
    )
    hand = replace(hand, style=style)
    own = hand.write(text, np.array(places))
    own = hand.gone_over(own) if rng.random() < 0.25 else own
    own = own.moved(0, height / 2 + (height - 0.8) / 2 * rng.triangular(-0.8, 1, 0.1))
    if rng.random() < 0.08:
        own = NOTHING

    width, kind = count * pitch, rng.random()
    rows, borders = _frame(0, width, height)
    if kind < 0.2:  # each box apart
        gap = rng.uniform(0.04, 0.12)
        frames = [_frame(i * pitch + gap, (i + 1) * pitch - gap, height) for i in range(count)]
        rows, borders = (reduce(add, parts) for parts in zip(*frames, strict=True))
    else:
        top = height * rng.uniform(0.5, 0.8) if kind < 0.35 else 0  # or only teeth
        borders = [np.array([(i * pitch, top), (i * pitch, height)]) for i in range(count + 1)]
        rows = rows[1:] if top and rng.random() < 0.6 else rows
    box = _roughly((0, 0, width, height), rng)
    around = _captions(hand, box)
    boxed = rng.random() < 0.85 or not _holds(box, own)
    return Scene("form", own, _reaching(box, own), boxed, style.pen, around, (*rows,), (*borders,))


def on_a_line(entry: Writing, hand: Hand) -> Scene:
    rng = hand.rng
    width, height = entry.width + rng.uniform(0.3, 4), max(entry.height, 1) * rng.uniform(1, 1.9)
    x = rng.uniform(entry.width / 2, width - entry.width / 2)
    y = height - max(entry.height, 1) / 2 - rng.triangular(-0.2, 0.4, 0.1)
    own = entry.centred(x, y, rng.gauss(0, 0.025))
    box = _reaching(_roughly((0, 0, width, height + rng.uniform(0, 0.3)), rng), own)
    rule = _rule(-0.1, width + rng.uniform(0, 2), height, rng.gauss(0, 0.01))
    return Scene("form", own, box, True, hand.style.pen, _captions(hand, box), (rule,))


def column(hand: Hand) -> Scene:
    """A picture of several lines, ruled or not."""
    rng = hand.rng
    kinds = entries.short_number, entries.number, entries.mark_or_count, entries.mark_or_count
    pitch, kind = rng.uniform(1.35, 2.3), rng.choice(kinds)
    written = [kind(hand) for _ in range(rng.randint(2, 6))]
    if rng.random() < 0.3:  # straight ones, one above the other, are much like a broken border
        hand = replace(hand, style=replace(hand.style, bare_ones=True))
        written = [hand.write("1") if rng.random() < 0.7 else each for each in written]
    width, low = max(w.width for w in written) + rng.uniform(0.4, 2), rng.uniform(0.45, 0.65)
    places = (rng.uniform(w.width / 2 + 0.1, width - w.width / 2 - 0.1) for w in written)
    lines = [
        w.centred(x, (i + low) * pitch)
        for i, (w, x) in enumerate(zip(written, places, strict=True))
    ]
    height, edge = pitch * len(lines), rng.uniform(0.05, 0.6)
    rows, borders = _frame(0, width, height)
    rows += [_rule(0, width, i * pitch, 0) for i in range(1, len(lines))]
    box = -edge, -edge, width + edge, height + edge
    scene = Scene(rng.choice(("drawing", "paper")), reduce(add, lines), box, False, hand.style.pen)
    if rng.random() < 0.3:
        return scene
    return replace(
        scene, setting="form", rows=(*rows,), borders=(*borders,)[: rng.choice((0, 2, 2))]
    )


def _rule(start: float, end: float, level: float, slope: float) -> Floats:
    return np.array([(start, level + slope * start), (end, level + slope * end)])


def _frame(left: float, right: float, height: float) -> tuple[list[Floats], list[Floats]]:
    rows = [_rule(left, right, y, 0) for y in (0, height)]
    return rows, [_rule(0, height, x, 0)[:, ::-1] for x in (left, right)]


def _captions(hand: Hand, box: Bounds) -> tuple[Writing, ...]:
    """Print before a field, above it or below it."""
    rng, (left, top, _, bottom) = hand.rng, box
    caption = entries.printed_words(hand).moved(scale=rng.uniform(0.4, 0.9))
    gap = caption.height / 2 + rng.uniform(0.02, 0.5)
    places = (
        (left - caption.width - rng.uniform(-0.1, 0.5), bottom - gap),
        (left + rng.uniform(-1, 1), top - gap),
        (left + rng.uniform(-1, 1), bottom + gap),
    )
    return tuple(caption.moved(x, y) for x, y in places if rng.random() < 0.45)


def _roughly(frame: Bounds, rng: Random) -> Bounds:
    """A box that is a little off its frame, and may be drawn inside or outside it."""
    left, top, right, bottom = frame
    size = min(right - left, bottom - top)
    error = size * rng.choice((0.02, 0.05, 0.1))
    x, y, inset = rng.gauss(0, error), rng.gauss(0, error), rng.gauss(0, min(error, 0.07 * size))
    return left + x + inset, top + y + inset, right + x - inset, bottom + y - inset


def _reaching(box: Bounds, writing: Writing) -> Bounds:
    """The box, grown to hold the middle of each line and of its first and last symbol."""
    left, top, right, bottom = box
    for line in writing.lines:
        y = line.y + line.rise * (line.left + line.right) / 2
        left, right = min(left, line.spans[0].mean()), max(right, line.spans[-1].mean())
        top, bottom = min(top, y - 0.08), max(bottom, y + 0.08)
    return left, top, right, bottom


def _holds(box: Bounds, writing: Writing) -> bool:
    """Would a picture that ends at the box show all but the tips of the writing?"""
    return bool((np.subtract(writing.bounds, box) * (1, 1, -1, -1) > -0.1).all())


def _lies_in(writing: Writing, box: Bounds) -> bool:
    """Would a caller take any of the writing for the field's own?"""
    left, _, right, _ = writing.bounds
    level = box[1] - 0.12 < writing.middle[1] < box[3] + 0.12
    return level and right > box[0] + 0.2 and left < box[2] - 0.2
