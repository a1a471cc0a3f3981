"""A laid-out form as a PDF, drawn by ReportLab."""

import io
from collections.abc import Sequence
from itertools import product

import numpy as np
import zxingcpp
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from model.arrays import Box, runs_of
from model.pages.design.description import Design
from model.pages.design.layout import (
    BUBBLE,
    CAPTION,
    MARGIN,
    SMALL,
    Layout,
    PageLayout,
    Slot,
    has_words_below,
)
from model.pages.design.lettering import Align, Style, draw_line, width_of, wrapped
from model.pages.templates.printing import PageCode

# A frame has to survive a photocopier, since it places its field. What is inside may fade.
_FRAME_GREY, _PALE_GREY = 0.35, 0.7
_CORNER_INSET, _CORNER_ARM = 8.0, 5.0
_IN_BUBBLE = SMALL._replace(grey=0.55)
_PRINTED_ID = Style(6.0)


def draw_pdf(design: Design, layout: Layout, copy_ids: Sequence[str | None]) -> bytes:
    """These copies, one after another. The copy None lacks all that differs between copies."""
    file = io.BytesIO()
    paper = _Paper(file, layout.size, design.title)
    for number, page in enumerate(layout.pages, start=1):
        paper.canvas.beginForm(f"page{number}")  # stored once, however many copies there are
        paper.count_in_millimetres()
        _draw_page(paper, layout, page, number)
        paper.canvas.endForm()
    for copy_id, (number, page) in product(copy_ids, enumerate(layout.pages, start=1)):
        paper.canvas.doForm(f"page{number}")
        paper.count_in_millimetres()
        if copy_id is not None:
            _draw_copy(paper, design, layout, page, PageCode(layout.code, number, copy_id))
        paper.canvas.showPage()
    paper.canvas.save()
    return file.getvalue()


class _Paper:
    """A canvas that is measured from its top left corner."""

    def __init__(self, file: io.BytesIO, size: tuple[float, float], title: str) -> None:
        self.width, self.height = size
        self.canvas = Canvas(file, (self.width * mm, self.height * mm), invariant=True)
        self.canvas.setTitle(title)
        self.canvas.setAuthor("")
        self.canvas.setSubject("")

    def count_in_millimetres(self) -> None:
        self.canvas.transform(mm, 0, 0, mm, 0, self.height * mm)

    def pen(self, grey: float, width: float) -> None:
        self.canvas.setStrokeGray(grey)
        self.canvas.setLineWidth(width)

    def line(self, x: float, y: float, to_x: float, to_y: float) -> None:
        self.canvas.line(x, -y, to_x, -to_y)

    def frame(self, box: Box) -> None:
        x, y, width, height = box
        self.canvas.rect(x, -y, width, -height)

    def circle(self, x: float, y: float, diameter: float) -> None:
        self.canvas.circle(x, -y, diameter / 2)

    def write(self, x: float, y: float, line: str, style: Style, align: Align = "left") -> None:
        draw_line(self.canvas, x, -y, line, style, align)

    def qr_codes(self, text: str, boxes: Sequence[Box]) -> None:
        code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
        dark = np.asarray(code.to_image(add_quiet_zones=False)) == 0
        path = self.canvas.beginPath()
        for row, squares in enumerate(dark):
            for start, end in runs_of(squares):
                path.rect(int(start), row, int(end - start), 1)
        for x, y, side, _ in boxes:
            self.canvas.saveState()
            self.canvas.transform(side / len(dark), 0, 0, -side / len(dark), x, -y)
            self.canvas.setFillGray(0)
            self.canvas.drawPath(path, stroke=0, fill=1)
            self.canvas.restoreState()


def _draw_page(paper: _Paper, layout: Layout, page: PageLayout, number: int) -> None:
    paper.pen(0, 1)
    for x, y in product(*((_CORNER_INSET, side - _CORNER_INSET) for side in layout.size)):
        across, down = (1 if place == _CORNER_INSET else -1 for place in (x, y))
        paper.line(x - across / 2, y, x + across * _CORNER_ARM, y)
        paper.line(x, y - down / 2, x, y + down * _CORNER_ARM)
    paper.pen(0.1, 0.4)
    paper.line(MARGIN, layout.rule, paper.width - MARGIN, layout.rule)
    for text in page.texts:
        paper.write(*text)
    for slot in page.slots:
        _draw_field(paper, slot)
    x, y, side, _ = layout.code_boxes[1]
    foot = y + side - SMALL.size / 2
    paper.write(x + side + 5, foot, f"inkdigit {layout.code}", SMALL)
    paper.write(paper.width - MARGIN, foot, f"{number} / {len(layout.pages)}", CAPTION, "right")


def _draw_field(paper: _Paper, slot: Slot) -> None:
    x, y, width, height = slot.box
    field = slot.field
    if field.format == "bubbles":
        _draw_bubbles(paper, slot)
        return
    paper.pen(_PALE_GREY, 0.2)
    for wall in np.linspace(x, x + width, (field.boxes or 1) + 1)[1:-1]:
        paper.line(wall, y, wall, y + height)
    paper.pen(_FRAME_GREY, 0.3)
    paper.frame(slot.box)


def _draw_bubbles(paper: _Paper, slot: Slot) -> None:
    (x, y, width, height), field = slot.box, slot.field
    labels, lines, is_down = field.bubble_labels, field.boxes or 1, field.direction == "down"
    counts = (lines, len(labels)) if is_down else (len(labels), lines)
    xs = np.linspace(x + BUBBLE / 2, x + width - BUBBLE / 2, counts[0])
    ys = np.linspace(y + BUBBLE / 2, y + height - BUBBLE / 2, counts[1])
    paper.pen(_FRAME_GREY, 0.25)
    for (row, level), (column, middle) in product(enumerate(ys), enumerate(xs)):
        label = labels[row if is_down else column]
        paper.circle(middle, level, BUBBLE - 0.25)
        if not has_words_below(field):
            paper.write(middle, level, label, _IN_BUBBLE, "centre")
            continue
        for number, line in enumerate(wrapped(label, SMALL, xs[1] - xs[0] - 2)):
            below = y + height + 1 + (number + 0.5) * SMALL.leading
            paper.write(middle, below, line, SMALL, "centre")


def _draw_copy(
    paper: _Paper, design: Design, layout: Layout, page: PageLayout, code: PageCode
) -> None:
    """The page's codes, and whose copy it is."""
    paper.qr_codes(code.text, layout.code_boxes)
    x, y, side, _ = layout.code_boxes[1]
    if code.copy_id.startswith("#"):
        paper.write(x + side + 5, y + side - 7, code.copy_id, CAPTION._replace(bold=True))
    elif code.copy_id and design.make_out:
        roster = design.rosters[design.make_out]
        names = (roster.details(code.copy_id)[column] for column in design.printed_columns)
        whose = " · ".join(filter(None, (" ".join(names).strip(), roster.whole_id(code.copy_id))))
        x, y, width, height = layout.name_box
        paper.write(x, y + height / 2, whose, _fitted(whose, CAPTION, width))
        for slot in page.slots:
            if slot.name == design.make_out:
                _draw_id(paper, slot, code.copy_id)


def _draw_id(paper: _Paper, slot: Slot, id: str) -> None:
    x, y, width, height = slot.box
    cell = width / (slot.field.boxes or 1)
    for place, text in enumerate(id if slot.field.boxes else [id]):
        style = _fitted(text, _PRINTED_ID, cell - 2)
        paper.write(x + (place + 0.5) * cell, y + height / 2, text, style, "centre")


def _fitted(line: str, style: Style, width: float) -> Style:
    """The style, made smaller if the line would be too wide in it."""
    return style._replace(size=style.size * width / max(width_of(line, style), width))
