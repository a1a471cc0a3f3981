"""From a design to its PDF, its template and its preview."""

import threading
from collections.abc import Sequence

from pydantic import ValidationError

from model.errors import BadInput, TooLarge, finding
from model.files.documents import Document, decode_page
from model.files.images import Picture
from model.limits import MAX_PAGES
from model.pages.design.description import Design
from model.pages.design.drawing import draw_pdf
from model.pages.design.layout import Layout
from model.pages.templates.printing import Printing
from model.pages.templates.sheet_print import LARGEST_SIDE
from model.pages.templates.template import Template
from model.schema import Constraints, Region

_PREVIEW_SIDE = 1000
_REPORTLAB = threading.Lock()  # its fonts are global, and shaping adds glyphs to them


def pdf_of(design: Design) -> bytes:
    """Every copy, ready to print."""
    return _drawn(design, design.copy_ids)[1]


def preview_of(design: Design, page: int) -> tuple[Picture, int]:
    """A page of the first copy, or its last if it has too few, and how many it has."""
    layout, pdf = _drawn(design, design.copy_ids[:1])
    return decode_page(pdf, min(page, len(layout.pages)), _PREVIEW_SIDE), len(layout.pages)


def template_of(design: Design) -> Template:
    layout, pdf = _drawn(design, [None])
    with Document(pdf) as document:
        pictures = [document.page(number + 1, LARGEST_SIDE) for number in range(len(document))]
    zoom = max(pictures[0].size) / max(layout.size)

    def in_pixels(box: Sequence[float]) -> list[float]:
        return [round(each * zoom, 1) for each in box]

    regions = {
        name: Region(box=in_pixels(box), **field.model_dump(include={*Constraints.model_fields}))
        for page in layout.pages
        for name, field, box in page.slots
    }
    printing = Printing(
        code=layout.code,
        code_boxes=[in_pixels(box) for box in layout.code_boxes],
        pages=[[slot.name for slot in page.slots] for page in layout.pages],
        copies=design.copies,
        make_out=design.make_out,
        design=design.model_dump(
            mode="json", include={*Design.model_fields} - {"rosters"}, exclude_defaults=True
        ),
    )
    in_order = {name: regions[name] for name in design.fields}
    template = Template.of_printed(pictures, in_order, design.sums, printing)
    for field, roster in design.rosters.items():
        template = template.with_roster(field, roster)
    return template


def reprint(template: Template) -> bytes:
    """The PDF of a template that was designed, for the rosters that it has now."""
    if not template.printing:
        raise BadInput("The template was made from a picture, so it has no PDF to print.")
    try:
        design = Design(**template.printing.design | {"rosters": template.rosters})
    except ValidationError as error:
        raise BadInput(f"The form cannot be printed: {finding(error.errors()[0])}.") from error
    layout, pdf = _drawn(design, design.copy_ids)
    if layout.code != template.printing.code:
        raise BadInput(
            "With this release or these fonts the form would be laid out differently, and its "
            "template would not read it. Design it again."
        )
    return pdf


def _drawn(design: Design, copy_ids: Sequence[str | None]) -> tuple[Layout, bytes]:
    with _REPORTLAB:
        layout = Layout(design)
        if len(design.copy_ids) * len(layout.pages) > MAX_PAGES:
            raise TooLarge(f"The copies may have {MAX_PAGES:,} pages in all. Print fewer.")
        return layout, draw_pdf(design, layout, copy_ids)
