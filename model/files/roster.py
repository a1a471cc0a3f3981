"""A roster as schools keep it: a column of ids, among titles, row numbers, names and totals."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

from pydantic import ConfigDict

from model.errors import BadInput
from model.files.user_tables import MAX_COLUMNS, Row, read_rows

_NUMBER = re.compile(r"[-+]?[.,]?[0-9][0-9.,/:+%-]*")
_PREFIX = re.compile(r"[A-Z]{1,3} |(?:[^\W\d]|#)(?:[^\W\d]|[#./-])*")  # S, STU-, "ID "
_CODE = re.compile(r"(?:[A-Z]{1,3} )?[^\s\d@]*\d[^\s@]*")  # it may be an id, if not a readable one
_DATE = re.compile(
    r"(19|20)\d\d([./-])\d\d?\2\d\d?(T.*)?|\d\d?([./-])\d\d?\4(19|20)\d\d|\d\d?-[^\W\d]{3}-\d+"
)
_ID_HEADING = re.compile(r"(?i:(?<![a-z])ids?\b)|[a-z](ID|Id)\b")
_PLACE_HEADING = re.compile(r"\b((class|home)?room|class|seat|desk|grade|group|section)\b", re.I)
_WHAT_AN_ID_IS = "An id is made of digits and . , - / : + %, after any prefix of letters."
_FOOTER = re.compile(
    r"\b(tota+le?|sum|summe|suma|count|gesamt|anzahl|average|mean|students|pupils)\b(?![@.]\w)",
    re.I,
)
_ALSO_NAMES = ("sum", "suma", "summe", "count", "mean")
_HEADING_WITHIN = 20  # rows

_Patterns = dict[int, re.Pattern[str]]  # by column


@dataclass(frozen=True)
class Roster:
    """A list of ids with their details. Of an id such as S511821, only the number is read."""

    # The same in requests and replies, or OpenAPI would have two schemas of this name.
    __pydantic_config__ = ConfigDict(extra="forbid")

    columns: tuple[str, ...]  # the headings, each different; "column 2" where there is none
    id_column: str
    rows: tuple[tuple[str, ...], ...]  # a row whose id is empty is someone who has none yet

    def __post_init__(self) -> None:
        """Validate the roster, which may come from an edited template file."""
        if self.id_column not in self.columns or {*map(len, self.rows)} - {len(self.columns)}:
            raise ValueError("each row needs a cell for each column, and `id_column` is a column")
        for id in self.ids:
            if (other := self.whole_id(_without_prefix(id))) != id:
                raise ValueError(
                    f"the ids {id!r} and {other!r} differ only in their prefix, which is not read"
                )

    @cached_property
    def ids(self) -> list[str]:
        """Each id once, in the roster's order."""
        return list(self._by_id)

    @cached_property
    def numbers(self) -> list[str]:
        """The ids without their prefixes: the choices that the reader has."""
        return list(self._by_number)

    def whole_id(self, text: str) -> str:
        """The id that a reading or a label stands for. Any other text is returned as it is."""
        return self._by_number.get(text, text)

    def number_of(self, label: str) -> str:
        """The number of a typed id, in either case. Any other text is returned as it is."""
        number = _without_prefix(label.upper())
        return number if self.whole_id(number).casefold() == label.casefold() else label

    def details(self, id: str) -> dict[str, str]:
        """The other columns of the id's row; of all its rows, if the roster repeats it."""
        rows = self._by_id.get(self.whole_id(id), [])
        return {
            column: " / ".join(dict.fromkeys(row[index] for row in rows if row[index]))
            for index, column in enumerate(self.columns)
            if column != self.id_column
        }

    def roll_call(self, found: Iterable[str]) -> tuple[list[str], list[str]]:
        """The roster's ids that were found more than once, and those that never were."""
        counts = Counter(map(self.whole_id, found))
        return [i for i in self.ids if counts[i] > 1], [i for i in self.ids if not counts[i]]

    @cached_property
    def _by_number(self) -> dict[str, str]:
        return {_without_prefix(id): id for id in self.ids}

    @cached_property
    def _by_id(self) -> dict[str, list[tuple[str, ...]]]:
        index = self.columns.index(self.id_column)
        rows: dict[str, list[tuple[str, ...]]] = {}
        for row in self.rows:
            if row[index]:
                rows.setdefault(row[index], []).append(row)
        return rows


def read_roster(data: bytes, column: str | None = None, name: str = "The roster") -> Roster:
    """A roster from CSV or xlsx. `column` is the ids' heading or number from 1, if in doubt."""
    rows = _tidied(read_rows(data, name))
    numeric = _numeric_columns(rows)
    if not numeric:
        raise _bad(
            f"{name} has no column of numbers. {_WHAT_AN_ID_IS} "
            "Of a workbook, only the worksheet that was open when it was saved is read."
        )
    heading, body = _heading_and_body(rows, numeric)
    columns = _named(heading)
    if column is None:
        index = _id_column(body, numeric, columns, name)
    else:
        index = _chosen_column(column, columns, name)
    for line, cells in body:
        id = cells[index]
        is_mistyped = numeric.get(index) is _NUMBER and re.match(r"[OoIl]\d", id)  # for 0 or 1
        if id and (is_mistyped or not _NUMBER.fullmatch(_without_prefix(id))):
            raise _bad(
                f"{name}, line {line}: {id[:40]!r} is no id. {_WHAT_AN_ID_IS} "
                f"Mend or empty the cell, or choose another column than {columns[index]!r}."
            )
    if all(re.fullmatch(r"(\d{3,}\.0)?", cells[index]) for _, cells in body):
        for _, cells in body:  # pandas writes whole numbers so, in a column with an empty cell
            cells[index] = cells[index].removesuffix(".0")
    used = [i for i in range(len(columns)) if any(cells[i] for _, cells in body)]
    if index not in used:
        raise _bad(f"{name} has no ids in {columns[index]!r}. Choose another column.")
    kept = tuple(tuple(cells[i] for i in used) for _, cells in body)
    try:
        return Roster(tuple(columns[i] for i in used), columns[index], kept)
    except ValueError as error:
        raise _bad(f"{name}: {error}. Give each prefix a roster and a batch of its own.") from error


def _without_prefix(id: str) -> str:
    return id[prefix.end() :] if (prefix := _PREFIX.match(id)) else id


def _tidied(rows: list[Row]) -> list[Row]:
    """The rows at one width, with wrapped cells unwrapped."""
    width = min(MAX_COLUMNS, max((len(row.cells) for row in rows), default=0))
    padded = (Row(line, (cells + [""] * width)[:width]) for line, cells in rows)
    return [Row(n, [" ".join(c.replace("−", "-").split()) for c in cells]) for n, cells in padded]


def _numeric_columns(rows: list[Row]) -> _Patterns:
    """Each column that is mostly numbers, or codes with digits, and which of the two it is."""
    numbers, codes = (
        Counter(i for row in rows for i, cell in enumerate(row.cells) if pattern.fullmatch(cell))
        for pattern in (_NUMBER, _CODE)
    )
    return {
        i: _NUMBER if 2 * numbers[i] >= codes[i] else _CODE
        for i in sorted(codes)
        if 2 * codes[i] >= max(codes.values())
    }


def _heading_and_body(rows: list[Row], numeric: _Patterns) -> tuple[list[str], list[Row]]:
    """The heading and the rows below. It has words above numbers, and follows narrower titles."""
    usual = median_low(_width(row) for row in rows)
    heading, start = [""] * len(rows[0].cells), 0
    for index, row in enumerate(rows[:_HEADING_WITHIN]):
        numbers = sum(bool(pattern.fullmatch(row.cells[i])) for i, pattern in numeric.items())
        words = sum(_is_words(row.cells[i], pattern) for i, pattern in numeric.items())
        if words > numbers and (_width(row) > 1 or usual == 1):
            heading, start = row.cells, index + 1
            if _width(row) >= usual > 1:
                break
        elif _width(row) < usual and not numbers and not any(map(_NUMBER.fullmatch, row.cells)):
            start = index + 1
        elif _width(row) >= usual:
            break
    body = [row for row in rows[start:] if row.cells != heading]  # each printed page repeats it
    while body and _is_footer(body[-1], body[0], numeric):
        body.pop()
    return heading, body


def _is_footer(row: Row, first: Row, numeric: _Patterns) -> bool:
    """Whether the row is a total. A person called Sum has a full row, with an id like the first."""
    [word, *_] = [found[1] for found in map(_FOOTER.search, row.cells) if found] or [""]
    if not word or any(map(_FOOTER.search, first.cells)):
        return False
    has_id = any(len(row.cells[i]) == len(first.cells[i]) > 2 for i in numeric)
    return word.lower() not in _ALSO_NAMES or not has_id or _width(row) < _width(first)


def _width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_words(cell: str, ids: re.Pattern[str]) -> bool:
    """Whether the cell is a heading, such as Class 7 or #, and not a mistyped id, such as 1O01."""
    return bool(cell) and not ids.fullmatch(cell) and not re.fullmatch(r"\w?\d+\w?\d*", cell)


def _named(heading: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(heading, start=1):
        names.append(f"{cell} column {number}".strip() if not cell or cell in names else cell)
    return names


def _id_column(body: list[Row], numeric: _Patterns, columns: list[str], name: str) -> int:
    cells = {i: [row.cells[i] for row in body if row.cells[i]] for i in numeric}
    headed = [i for i, heading in enumerate(columns) if _ID_HEADING.search(heading)]
    places = [i for i in numeric if _PLACE_HEADING.search(columns[i]) and i not in headed]
    likely = [i for i in numeric if _may_be_ids(cells[i])] or list(numeric)
    if {*headed} & {*likely}:  # then only other plain numbers, such as a phone's, are rivals
        likely = [i for i in likely if i in headed or (numeric[i] is _NUMBER and i not in places)]
    else:
        likely = sorted({*likely, *(i for i in headed if any(row.cells[i] for row in body))})
    if len(likely) == 1 and likely[0] not in places:
        return likely[0]
    first = {i: next((row.cells[i] for row in body if row.cells[i]), "") for i in likely}
    offered = ", ".join(f"{columns[i]!r} ({cell[:40]}, …)" for i, cell in first.items())
    raise BadInput(
        f"{name} does not make plain which column has the ids: {offered}. "
        "Say which, or keep one column of numbers and head it ID.",
        code="ambiguous_roster",
    )


def _may_be_ids(cells: list[str]) -> bool:
    """Whether the cells are neither row numbers, nor dates, nor a class or age that many share."""
    first = int(cells[:1] != ["0"])  # pandas counts from 0
    counts_rows = all(cell.rstrip(".") == str(n) for n, cell in enumerate(cells, first))
    shared = len(set(cells)) <= 0.5 * len(cells)
    return not (counts_rows or shared or all(map(_DATE.fullmatch, cells)))


def _chosen_column(column: str, columns: list[str], name: str) -> int:
    wanted = " ".join(column.split()).casefold()
    for names in ([each.casefold() for each in columns], [str(n + 1) for n in range(len(columns))]):
        if wanted in names:
            return names.index(wanted)
    raise _bad(f"{name} has no column {column!r}. It has {', '.join(map(repr, columns))}.")


def _bad(message: str) -> BadInput:
    return BadInput(message, code="bad_roster")
