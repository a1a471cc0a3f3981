"""What is known about a page's fields. It is stored with the page, and so outlives its template."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Self

from pydantic import BaseModel

from model.digests import digest_of
from model.errors import BadInput
from model.files.roster import Roster
from model.pages.layouts import Layouts, Regions, Tables
from model.pages.sums import Sum
from model.pages.templates.template import Template
from model.schema import UNCONSTRAINED, Cell, Constraints, Field, Page


class PrintedPage(BaseModel, frozen=True):
    """A page of a form that inkdigit printed. Pages with one `code` make a form of their own."""

    code: str
    number: int
    copies: int = 0  # that are numbered
    make_out: str | None = None  # the field whose roster's ids have a copy each


class Part(BaseModel, frozen=True):
    """A page of a form that has fields."""

    fields: dict[str, Constraints]
    template: str | None = None  # the template's name
    digest: str | None = None  # of its template, or of its boxes
    printed: PrintedPage | None = None


class Form(BaseModel, frozen=True):
    """The fields, sums and rosters of a form. With no parts, it stands for a page's tables."""

    parts: tuple[Part, ...] = ()
    pages: int = 1  # in each sheet, with any that have nothing to read; not of printed forms
    sums: tuple[Sum, ...] = ()
    rosters: dict[str, Roster] = {}
    trimmed_rosters: tuple[str, ...] = ()  # those that have lost the rows that no sheet used
    cells: Constraints = UNCONSTRAINED
    columns: dict[int, Constraints] = {}

    @classmethod
    def of(cls, layouts: Layouts, pages: int | None = None) -> Self:
        """`pages` to a sheet are by default as many as the templates remember."""
        match layouts:
            case [Tables(cells, columns)]:
                return cls(cells=cells, columns={**columns})
            case [Regions(regions)]:  # other boxes on the same file are another reading
                boxes = digest_of([region.box for region in regions.values()])
                return cls(parts=(Part(fields={**regions}, digest=boxes),))
        templates = [each for each in layouts if isinstance(each, Template)]
        if len({template.name for template in templates}) < len(templates):
            raise BadInput("Each page of a form needs a template of its own name.")
        codes = [template.printing.code for template in templates if template.printing]
        if len(set(codes)) < len(codes):
            raise BadInput("Two of the templates are of the same printed form. Give only one.")
        parts, sums, rosters = [], list[Sum](), dict[str, Roster]()
        for template, new in zip(pages_of(templates), field_names(templates), strict=True):
            parts.append(_part(template, new))
            if template.page_number > 1:
                continue  # its sums and rosters came with the first page
            sums += (
                Sum(
                    parts=tuple(map(new.__getitem__, each.parts)),
                    total=new[each.total],
                    mean=each.mean,
                )
                for each in template.sums
            )
            rosters |= {new[field]: roster for field, roster in template.rosters.items()}
        remembered = max((template.pages_per_sheet for template in templates), default=1)
        plain = len(templates) - len(codes)
        pages = max(pages or remembered, plain) if plain else 1
        return cls(parts=tuple(parts), pages=pages, sums=tuple(sums), rosters=rosters)

    @cached_property
    def description(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.description)

    @cached_property
    def fields(self) -> dict[str, Constraints]:
        return {name: each for part in self.parts for name, each in part.fields.items()}

    @cached_property
    def summed(self) -> set[str]:
        """The fields that are in a sum."""
        return {name for each in self.sums for name in each.names}

    def printed_page(self, page: Page) -> PrintedPage | None:
        return None if page.part is None else self.parts[page.part].printed

    def fields_of(self, page: Page) -> list[Field]:
        """The fields that a page of this form has, with nothing read."""
        if page.part is not None:
            return [Field(name, None, each) for name, each in self.parts[page.part].fields.items()]
        cells = (
            Cell(number, row, column)
            for number, table in enumerate(page.tables, start=1)
            for row, column in product(range(1, table.rows + 1), range(1, table.columns + 1))
            if (row, column) not in table.covered
        )
        return [
            Field(cell.name, None, self.columns.get(cell.column, self.cells), cell=cell)
            for cell in cells
        ]


def pages_of(templates: Sequence[Template]) -> list[Template]:
    """A template of one page for each of the form's parts."""
    return [page for template in templates for page in template.pages]


def field_names(templates: Sequence[Template]) -> list[dict[str, str]]:
    """Each part's field names by region. A shared region is named TEMPLATE.REGION."""
    uses = Counter(region for template in templates for region in template.regions)
    return [
        {name: name if uses[name] == 1 else f"{template.name}.{name}" for name in template.regions}
        for template in templates
        for _ in template.pages
    ]


def _part(page: Template, names: Mapping[str, str]) -> Part:
    printed = page.printing and PrintedPage(
        code=page.printing.code,
        number=page.page_number,
        copies=page.printing.copies,
        make_out=names.get(page.printing.make_out or ""),
    )
    fields = {names[name]: region for name, region in page.regions.items()}
    return Part(fields={**fields}, template=page.name, digest=page.digest, printed=printed)
