"""Where everything goes on a designed form's pages, in millimetres from the top left corner."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from model.arrays import Box
from model.digests import digest_of
from model.errors import BadInput
from model.limits import MAX_PAGES_PER_SHEET
from model.pages.design.description import Design, DesignField
from model.pages.design.lettering import Align, Style, is_right_to_left, width_of, wrapped

PAPER = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
MARGIN = 18.0
CODE_SIDE = 19.0
BUBBLE = 5.5

TITLE, HEADING = Style(7.0, bold=True), Style(4.2, bold=True)
CAPTION, NOTE, SMALL = Style(3.8), Style(3.5, grey=0.25), Style(3.0, grey=0.25)

_CODE_MARGIN = 14.0  # from the paper's top or bottom edge
_HEIGHT, _CELL, _NARROWEST_CELL = 12.0, 9.5, 6.5  # of a number's box, and of a comb's cells
_LINE = 9.0  # each further line of a field of text
_TICK = 6.5
_BUBBLE_PITCH = 8.5
_STICKER = 60.0, 30.0
_GAP, _GUTTER = 6.0, 10.0  # between rows of fields, and between columns
_AFTER_CAPTION = 4.0
_TAB_STOPS = 28.0, 46.0, 64.0, 92.0  # fields line up at the first that clears their captions
_FEWEST_FOR_COLUMNS = 4


class Text(NamedTuple):
    """One line. `y` is the middle of its capitals."""

    x: float
    y: float
    line: str
    style: Style
    align: Align = "left"


class Slot(NamedTuple):
    """A field in its place. `box` is its frame, or the outer edge of its bubbles."""

    name: str
    field: DesignField
    box: Box


@dataclass
class PageLayout:
    texts: list[Text] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)


class _Shape(NamedTuple):
    """The room that a field takes, without its caption."""

    format: str | None
    width: float  # 0 for all that its row has left
    height: float
    # Words under bubbles take room below them, and part of the width at either end.
    below: float = 0
    overhang: float = 0


class _Item(NamedTuple):
    name: str
    field: DesignField
    caption: str
    shape: _Shape


class Layout:
    """A design's pages. Each has the same header and footer."""

    def __init__(self, design: Design) -> None:
        self.size = width, height = PAPER[design.paper]
        self.code_boxes: tuple[Box, Box] = (
            (width - MARGIN - CODE_SIDE, _CODE_MARGIN, CODE_SIDE, CODE_SIDE),
            (MARGIN, height - _CODE_MARGIN - CODE_SIDE, CODE_SIDE, CODE_SIDE),
        )
        self.pages: list[PageLayout] = []
        self._design, self._width = design, width - 2 * MARGIN
        self._bottom = self.code_boxes[1][1] - _GAP
        self._begin_page()
        if design.instructions.strip():
            self._add_paragraph(design.instructions, NOTE)
        items = [_item(*each, self._width) for each in design.fields.items()]
        # All the fields that have short captions line up.
        needs = (_room_for(item.caption) for item in items)
        self._usual_room = max((need for need in needs if need <= _TAB_STOPS[-2]), default=0)
        for block in _blocks(items):
            self._add_block(block)
        if not self.pages[0].slots:
            raise _bad("The instructions leave no room for the first field. Make them shorter.")

    @cached_property
    def code(self) -> str:
        """Six characters that stand for what is printed. A rule such as `max` may change freely."""
        texts = [[(text.line, round(text.y)) for text in page.texts] for page in self.pages]
        slots = [
            [
                ([*map(round, box)], each.format == "bubbles" and each.bubble_labels)
                for _, each, box in page.slots
            ]
            for page in self.pages
        ]
        return digest_of(self.size, texts, slots)[:6].upper()

    def _begin_page(self) -> None:
        if len(self.pages) == MAX_PAGES_PER_SHEET:
            raise _bad(f"A form may have {MAX_PAGES_PER_SHEET} pages. Split it into several.")
        self.pages.append(PageLayout())
        width = self._width - CODE_SIDE - _GAP
        title = wrapped(" ".join(self._design.title.split()), TITLE, width)
        tall = len(title) * TITLE.leading + (CAPTION.leading if self._design.make_out else 0)
        top = _CODE_MARGIN + max(CODE_SIDE - tall, 0) / 2
        self._write(title, TITLE, MARGIN, top, width)
        # Where a copy that is made out says whose it is.
        self.name_box: Box = MARGIN, top + len(title) * TITLE.leading, width, CAPTION.leading
        self.rule = _CODE_MARGIN + max(CODE_SIDE, tall) + 4  # its level, under the header
        self._top = self._y = self.rule + _GAP + 1

    def _make_room(self, height: float, what: str) -> None:
        if self._top + height > self._bottom:
            raise _bad(f"{what} does not fit on a page. Make it shorter.")
        if self._y + height > self._bottom:
            self._begin_page()

    def _write(self, lines: Sequence[str], style: Style, x: float, y: float, width: float) -> None:
        backwards = is_right_to_left(" ".join(lines))
        for number, line in enumerate(lines):
            text = Text(x, y + (number + 0.5) * style.leading, line, style)
            self.pages[-1].texts.append(
                text._replace(x=x + width, align="right") if backwards else text
            )

    def _add_paragraph(self, text: str, style: Style, keep_with: float = 0) -> None:
        lines = wrapped(text, style, self._width)
        height = len(lines) * style.leading
        self._make_room(height + _GAP + keep_with, f"The text that begins {text[:30]!r}")
        self._write(lines, style, MARGIN, self._y, self._width)
        self._y += height + _GAP

    def _add_block(self, items: Sequence[_Item]) -> None:
        """Fields of one shape, down one column or two, on as many pages as they take."""
        first, shape = items[0].field, items[0].shape
        columns, tab = self._columns_and_tab(items)
        captions = {
            item.name: wrapped(item.caption, CAPTION, tab - _AFTER_CAPTION) for item in items
        }

        def height_of(*row: _Item) -> float:
            lines = max(len(captions[item.name]) for item in row)
            return max(shape.height + shape.below, lines * CAPTION.leading)

        if first.new_page and self.pages[-1].slots:
            self._begin_page()
        if first.heading:
            self._y += 2 * (self._y > self._top)
            self._add_paragraph(first.heading, HEADING, keep_with=height_of(items[0]))
            self._y -= 2
        while items:
            self._make_room(height_of(items[0]), f"The field {items[0].name!r}")
            rows = 1
            if columns > 1:  # their captions have one line each, so all the rows are alike
                fitting = int((self._bottom - self._y + _GAP) // (height_of(items[0]) + _GAP))
                rows = min(max(fitting, 1), -(-len(items) // columns))
            some, items = items[: rows * columns], items[rows * columns :]
            for row in (some[start::rows] for start in range(rows)):
                for column, item in enumerate(row):
                    left = MARGIN + column * (self._width + _GUTTER) / columns
                    self._place(item, captions[item.name], left, tab)
                self._y += height_of(*row) + _GAP

    def _columns_and_tab(self, items: Sequence[_Item]) -> tuple[int, float]:
        """How many columns the fields have, and how far into its column each field begins."""
        width, needed = items[0].shape.width, max(_room_for(item.caption) for item in items)
        furthest = (self._width - _GUTTER) / 2 - width
        columns = 2 if width and needed <= furthest and len(items) >= _FEWEST_FOR_COLUMNS else 1
        if columns == 1:
            furthest = self._width - width if width else _TAB_STOPS[-2]
            # Only here do fields line up with other blocks: beside a second column, a field
            # could stand nearer to that one's caption than to its own.
            needed = max(needed, self._usual_room)
        clear = (stop for stop in _TAB_STOPS if stop >= needed)
        return columns, min([furthest, *clear])

    def _place(self, item: _Item, caption: Sequence[str], left: float, tab: float) -> None:
        shape = item.shape
        # The caption is level with the field, or with the top of a tall one.
        drop = (min(shape.height, _HEIGHT) - len(caption) * CAPTION.leading) / 2
        self._write(caption, CAPTION, left, self._y + max(drop, 0), tab - _AFTER_CAPTION)
        width = (shape.width or self._width - tab) - 2 * shape.overhang
        box = left + tab + shape.overhang, self._y + max(-drop, 0), width, shape.height
        self.pages[-1].slots.append(Slot(item.name, item.field, box))


def has_words_below(field: DesignField) -> bool:
    """Whether the choices are too long to stand inside their bubbles."""
    return any(width_of(label, SMALL) > 0.75 * BUBBLE for label in field.bubble_labels)


def _room_for(caption: str) -> float:
    """How far from its caption's start a field may begin. One of several lines takes all it can."""
    lines = wrapped(caption, CAPTION, math.inf)
    return math.inf if lines[1:] else width_of("".join(lines), CAPTION) + _AFTER_CAPTION + 0.1


def _item(name: str, field: DesignField, page_width: float) -> _Item:
    if field.format == "digits" and field.length and not field.boxes:
        field = field.model_copy(update={"boxes": field.digit_counts[1]})
    if field.format == "bubbles" and not field.direction:
        field = field.model_copy(update={"direction": "across"})
    spoken = name.upper() if len(name) <= 2 else name[0].upper() + name[1:].replace("_", " ")
    widest = page_width - _TAB_STOPS[0]
    shape = _shape(field, widest)
    if shape.width > widest + 0.01:
        raise _bad(f"The field {name!r} is wider than the page. Give it fewer boxes or choices.")
    return _Item(name, field, spoken if field.caption is None else field.caption, shape)


def _shape(field: DesignField, widest: float) -> _Shape:
    match field.format:
        case "tick":
            return _Shape("tick", _TICK, _TICK)
        case "text":
            return _Shape("text", 0, _HEIGHT + (field.lines - 1) * _LINE)
        case "barcode":
            return _Shape("barcode", *_STICKER)
        case "bubbles":
            return _bubbles_shape(field, widest)
    if field.boxes:
        cell = max(min(_CELL, widest / field.boxes), _NARROWEST_CELL)
        return _Shape("comb", field.boxes * cell, _HEIGHT)
    return _Shape("box", min(max(7.0 * _characters(field) + 8, 28), widest), _HEIGHT)


def _bubbles_shape(field: DesignField, widest: float) -> _Shape:
    labels, is_down = field.bubble_labels, field.direction == "down"
    if not has_words_below(field):
        along, across = ((n - 1) * _BUBBLE_PITCH + BUBBLE for n in (len(labels), field.boxes or 1))
        return _Shape("bubbles", across, along) if is_down else _Shape("bubbles", along, across)
    if is_down:
        raise _bad("Bubbles with words stand in a row. Leave their direction out.")
    longest = max(width_of(label, SMALL) for label in labels)
    pitch = max(min(longest + 4, (widest - 18) / len(labels)), 12)
    lines = max(len(wrapped(label, SMALL, pitch - 2)) for label in labels)
    below, overhang = lines * SMALL.leading + 1, (pitch - BUBBLE) / 2
    return _Shape("bubbles", len(labels) * pitch, BUBBLE, below, overhang)


def _characters(field: DesignField) -> int:
    """How many characters to leave room for."""
    if field.format in ("date", "time", "fraction"):
        return {"date": 8, "time": 4, "fraction": 4}[field.format]
    if field.choices:
        return max(map(len, field.choices))
    if field.length:
        return field.digit_counts[1]
    if field.max is None:
        return 6
    whole = max(len(f"{bound:.0f}") for bound in (field.min or 0, field.max))
    return whole + (field.fixed_decimals or field.decimals or 0)


def _blocks(items: Sequence[_Item]) -> Iterator[list[_Item]]:
    """Runs of fields of one shape. A heading or a new page begins a run."""
    section, keys = 0, {}
    for item in items:
        section += bool(item.field.heading or item.field.new_page)
        keys[item.name] = section, item.shape
    return (list(run) for _, run in groupby(items, key=lambda item: keys[item.name]))


def _bad(message: str) -> BadInput:
    return BadInput(message, code="bad_design")
