"""The one way from a picture to a `Page`: for routes, workers, the command line and Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from model.detection.detector import Detector
from model.detection.placement import Source
from model.errors import BadInput, PageDoesNotMatch
from model.files.documents import Document
from model.files.images import Picture
from model.limits import PAGE_SIDE
from model.pages.context.page import apply_context
from model.pages.form import field_names, pages_of
from model.pages.layouts import Layouts, Regions, Tables, WholePicture
from model.pages.orientation import Orientation
from model.pages.printed import PrintUnread, read_print
from model.pages.tables.doubts import doubt_all, page_doubt
from model.pages.tables.fields import find_ruled_page
from model.pages.tables.streaks import flag_streaked
from model.pages.templates.alignment import SEVERAL_SHEETS, is_blank_page, locate
from model.pages.templates.template import Template
from model.reading.formats import read_by_format
from model.reading.recogniser import Recogniser
from model.reading.regions import boxes_only, fields_in
from model.schema import DEFAULT_METHOD, Field, Method, Page

_NOT_FOUND = (
    "The template's sheet was not found in the picture. It may be another form, or too little of "
    "it shows. Check the template, and photograph the whole sheet."
)
_ONLY_ONE = (
    "The picture shows more than one sheet, and only one was read. "
    "Send each sheet as a picture of its own."
)
_NO_CODE = (
    "The page's codes could not be read, so it may be of another form or copy. "
    "Send a picture that shows its corners."
)


@dataclass(frozen=True)
class PageReader:
    """Finds and reads a picture's fields. Threads may share one."""

    detector: Detector
    recogniser: Recogniser
    method: Method = DEFAULT_METHOD
    min_confidence: float | None = None  # by default, the recogniser's own

    @property
    def threshold(self) -> float:
        given = self.min_confidence
        return self.recogniser.min_confidence if given is None else given

    def read(self, picture: Source, layouts: Layouts) -> Page:
        """The picture's page, by the layout that fits. A blank, unmatched or failed one is too."""
        try:
            match picture, layouts:
                case Picture() as page, [WholePicture() | Regions() as how] if how.turn != "auto":
                    return self._read_turned(page, how)
                case _, [WholePicture(constraints)]:
                    fields = self.read_fields(picture, [Field(constraints=constraints)])
                    return Page(state="read", fields=fields)
                case Picture() as page, [Regions(regions)]:  # of which only the boxes are kept
                    fields = self.read_fields(page, fields_in(page, regions))
                    found = Page(state="read", part=0, size=page.size, fields=fields)
                    kept = boxes_only(page, regions)
                    return found.replace(min_confidence=self.threshold, picture=kept)
                case Picture() as page, [Tables() as tables]:
                    found = self._read_tables(page, tables)
                case Picture() as page, _:
                    found = self._read_form(page, [t for t in layouts if isinstance(t, Template)])
                case _:
                    raise BadInput("Regions, templates and tables are found on an image. Send one.")
        except BadInput as error:
            return Page().failed(error)
        return found.replace(size=page.size, picture=page.pixels)

    def read_page(self, document: Document, page: Page, layouts: Layouts) -> Page:
        """A waiting page of the document, with what was read of it."""
        try:
            return self.read_into(page, document.page(page.number, PAGE_SIDE), layouts)
        except BadInput as error:
            return page.failed(error)

    def read_into(self, page: Page, picture: Picture, layouts: Layouts) -> Page:
        read = self.read(picture, layouts)
        return page.replace(**{name: getattr(read, name) for name in read.model_fields_set})

    def read_fields(self, source: Source, fields: Sequence[Field]) -> list[Field]:
        return read_by_format(
            self.detector, self.recogniser, source, fields, self.method, self.min_confidence
        )

    def _read_turned(self, picture: Picture, layout: WholePicture | Regions) -> Page:
        orientation = Orientation.of(layout.turn)
        upright = orientation.upright(picture)
        page = orientation.as_sent(self.read(upright, [layout._replace(turn="auto")]), upright)
        kept = None if page.picture is None else np.rot90(page.picture, -orientation.quarters)
        return page.replace(size=page.size and picture.size, picture=kept)

    def _read_form(self, picture: Picture, templates: Sequence[Template]) -> Page:
        not_found = PageDoesNotMatch(_NOT_FOUND)
        if is_blank_page(picture):
            return Page(state="blank", failure=not_found)
        pages = pages_of(templates)
        if (found := locate(pages, picture)) is None:
            return Page(
                state="unmatched", error="it does not match the template", failure=not_found
            )
        part, fields, copy_id = found
        fields, unread = _with_print(picture, self.read_fields(picture, fields))
        tables = [table.shape for table in pages[part].tables.values()]
        page = Page(state="read", part=part, tables=tables, fields=fields)
        page = apply_context(page, pages[part].all_sums, self.threshold)
        fields, errors = list(page.fields), [unread] if unread else []
        errors += [_ONLY_ONE] if any(field.doubt == SEVERAL_SHEETS for field in fields) else []
        if printing := pages[part].printing:
            fields = [printing.with_printed_id(field, copy_id) for field in fields]
            errors += [_NO_CODE] if copy_id is None else []
        names = field_names(templates)[part]
        fields = [replace(field, name=names[field.name]) for field in fields]
        error = " ".join(errors) or None
        return page.replace(fields=fields, copy_id=copy_id, error=error)

    def _read_tables(self, picture: Picture, layout: Tables) -> Page:
        # The page's turn is judged by the default method, whichever one reads its cells.
        ruled = find_ruled_page(picture, layout, partial(self.recogniser.read, self.detector))
        tables, picture = [grid.table for grid in ruled.grids], ruled.picture
        if not tables and is_blank_page(picture):
            return Page(state="blank")
        if not tables:
            return Page(state="unmatched", error="no ruled table was found")
        cells = flag_streaked(self.read_fields(picture, ruled.cells(layout)), ruled.streaks)
        if doubt := page_doubt(ruled, cells):
            cells = doubt_all(cells)
        errors = [doubt, layout.unused_columns(max(table.columns for table in tables))]
        cells, unread = _with_print(picture, cells)
        error = "; ".join(filter(None, [unread, *errors])) or None
        page = Page(state="read", tables=tables, fields=cells, error=error)
        return ruled.orientation.as_sent(apply_context(page, (), self.threshold), picture)


def _with_print(picture: Picture, fields: list[Field]) -> tuple[list[Field], str | None]:
    """The fields with the print in their cells read, or else with why it was not."""
    try:
        cells = iter(read_print(picture, [field for field in fields if field.cell]))
    except PrintUnread as unread:
        return fields, str(unread)
    return [next(cells) if field.cell else field for field in fields], None
