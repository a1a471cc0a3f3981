"""Which way a page of tables lies: the way in which its numbers and its print read best.

Trial readings are dear, so they stop as soon as one way is ahead beyond chance.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from model.arrays import Corners, size_of
from model.files.images import Picture
from model.pages.orientation import AS_SENT, Orientation
from model.pages.printed import PrintUnread, words_in
from model.pages.tables.grid import CellGrid
from model.schema import Field, Reading

ReadFields = Callable[[Picture, Sequence[Field]], list[Field]]

_AT_A_TIME, _MOST_CELLS, _PRINTED_CELLS = 8, 40, 8
_UPSIDE_DOWN = Orientation(2), Orientation(2, mirrored=True)
_LONGEST_CELL = 4.5  # times its other side
_CLEAR = 0.9  # confidence
# Leads of one way over another, in standard errors of the cells' differences.
_DECISIVE, _ENOUGH, _NOTICEABLE = 2.0, 1.5, 0.8
# What a clear digit says for the way it was read. Turned or mirrored, 0, 1 and 8 stay themselves,
# and 2, 5, 6 and 9 become each other.
_TELLING = dict.fromkeys("018", 0.25) | dict.fromkeys("2569", 0.5) | dict.fromkeys("347", 1.0)
# Upside down, 10 reads as 01 and .08 as 80., which people seldom write.
_USUAL_NUMBER = re.compile(r"(?!0[0-9])-?[.,]?[0-9]+([.,:/][0-9]+)*")


def find_orientation(
    read_fields: ReadFields, picture: Picture, grids: Sequence[CellGrid]
) -> tuple[Orientation, bool]:
    """How the page lies, and whether that is sure. A near call goes to the way it was sent."""
    trials = _Trials(read_fields, picture, grids)
    if trials.reads_plainly(AS_SENT):
        return AS_SENT, True
    # A page that lies sideways reads no better as sent than upside down, so that needs no trial.
    if trials.reads_at_all(AS_SENT) and trials.race([AS_SENT, *_UPSIDE_DOWN]) == [AS_SENT]:
        return AS_SENT, True
    ways = trials.race([Orientation(quarters) for quarters in range(4)])
    if not trials.reads_plainly(ways[0]):
        ways = trials.race([*ways, *(way for way in _on_axis_of(ways[0]) if way.mirrored)])
    if ways == [AS_SENT]:
        return AS_SENT, True
    best, *others = ways
    if by_print := trials.way_of_print(best):
        return by_print, True
    if AS_SENT in ways and (lead := trials.lead(best, AS_SENT)) < _ENOUGH:
        return AS_SENT, lead < _NOTICEABLE
    return best, all(trials.lead(best, other) >= _ENOUGH for other in others)


class _Trials:
    """A sample of a page's written cells, read in each way as far as is needed."""

    def __init__(
        self, read_fields: ReadFields, picture: Picture, grids: Sequence[CellGrid]
    ) -> None:
        inked = [
            field.corners
            for grid in grids
            for cell, field in grid.fields().items()
            if field.corners and grid.inked[cell.row - 1, cell.column - 1]
        ]
        order = np.random.default_rng(0).permutation(len(inked))[:_MOST_CELLS]
        self._cells: list[Corners] = sorted((inked[index] for index in order), key=_is_long)
        self._read_fields, self._picture = read_fields, picture
        self._readings: dict[Orientation, list[Reading]] = defaultdict(list)

    def reads_plainly(self, way: Orientation) -> bool:
        """Whether nearly all numbers are clear, and some could not be so in any other way."""
        self._read([way], _AT_A_TIME)
        numbers = [each for each in self._readings[way] if each.lines]
        clear = [each.text for each in numbers if _is_usual(each) and _is_clear(each)]
        telling = [text for text in clear if {*text} & {"4", "7"}]
        return len(clear) >= max(0.8 * len(numbers), 5) and len(telling) >= 2

    def reads_at_all(self, way: Orientation) -> bool:
        return sum(map(_legibility, self._readings[way])) > 0.5

    def race(self, ways: list[Orientation]) -> list[Orientation]:
        """The ways that no other beats decisively, the best first."""
        for count in range(_AT_A_TIME, len(self._cells) + _AT_A_TIME, _AT_A_TIME):
            self._read(ways, count)
            best = max(ways, key=lambda way: sum(map(_legibility, self._readings[way][:count])))
            ways = sorted(ways, key=lambda way: (way != best, self.lead(best, way)))
            ways = [way for way in ways if self.lead(best, way) < _DECISIVE]
            if len(ways) == 1:
                break
        return ways

    def lead(self, way: Orientation, other: Orientation) -> float:
        """A paired test on the cells that were read both ways. The ½ discounts slight gains."""
        pairs = zip(self._readings[way], self._readings[other], strict=False)
        gains = [_legibility(one) - _legibility(another) for one, another in pairs]
        return sum(gains) / math.sqrt(sum(gain**2 for gain in gains) + 0.5)

    def way_of_print(self, likeliest: Orientation) -> Orientation | None:
        """The way in which printed cells hold far more words, of those on the likeliest's axis."""
        ways = _on_axis_of(likeliest)
        self._read([likeliest], _MOST_CELLS)
        read = zip(self._cells, self._readings[likeliest], strict=False)
        # Print that is no number comes first: 906 is as good upside down.
        printed = sorted(((bool(each.lines), cell) for cell, each in read if each.printed))
        cells = [cell for _, cell in printed[:_PRINTED_CELLS]]
        with suppress(PrintUnread):
            found = words_in(self._picture, [way.reordered(c) for way in ways for c in cells])
            counts = np.reshape([_clear_characters(each) for each in found], (4, -1)).sum(axis=1)
            *_, second, most = np.sort(counts)
            if most >= 3 * second + 6:
                return ways[int(counts.argmax())]
        return None

    def _read(self, ways: Sequence[Orientation], count: int) -> None:
        """Read the first so many cells in each way, but for those that have been."""
        wanted = [(w, cell) for w in ways for cell in self._cells[len(self._readings[w]) : count]]
        fields = [Field(corners=way.reordered(cell)) for way, cell in wanted]
        for (way, _), field in zip(wanted, self._read_fields(self._picture, fields), strict=True):
            self._readings[way].append(field.reading)


def _is_long(cell: Corners) -> bool:
    """Whether the cell is shaped for words, which are dear to read and say little of the turn."""
    size = size_of(np.array(cell))
    return bool(size.max() > _LONGEST_CELL * size.min())


def _on_axis_of(way: Orientation) -> list[Orientation]:
    """The four ways in which lines of writing run along the same axis of the picture."""
    turns = way.quarters % 2, way.quarters % 2 + 2
    return [Orientation(quarters, mirrored) for mirrored in (False, True) for quarters in turns]


def _is_usual(reading: Reading) -> bool:
    return bool(_USUAL_NUMBER.fullmatch(reading.text))


def _is_clear(reading: Reading) -> bool:
    return (reading.confidence or 0) >= _CLEAR


def _legibility(reading: Reading) -> float:
    """How much a reading says for the way it was read. Sideways, a dash is a clear 1."""
    if len(reading.lines) != 1 or reading.text == "1":
        return 0.0
    digits = min(sum(_TELLING.get(character, 0) for character in reading.text), 2)
    return (reading.confidence or 0) ** 2 * digits * (1 if _is_usual(reading) else 0.2)


def _clear_characters(words: list[tuple[str, float]]) -> int:
    """Of the words that Tesseract is sure of. It finds single characters in anything."""
    lengths = (sum(map(str.isalnum, word)) for word, confidence in words if confidence >= 0.8)
    return sum(length for length in lengths if length > 1)
