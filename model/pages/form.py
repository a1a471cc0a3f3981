"""What is known about a page's fields. It is stored with the page, and so outlives its template."""

import re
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
from model.pages.templates.table import TemplateTable, column_heading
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
    tables: dict[str, TemplateTable] = {}

    @cached_property
    def cells(self) -> list[Field]:
        tables = enumerate(self.tables.items(), start=1)
        return [cell for number, (name, table) in tables for cell in table.fields(name, number)]


class Form(BaseModel, frozen=True):
    """The fields, sums and rosters of a form. With no parts, it stands for a page's tables."""

    parts: tuple[Part, ...] = ()
    pages: int = 1  # in each sheet, with any that have nothing to read; not of printed forms
    sums: tuple[Sum, ...] = ()
    rosters: dict[str, Roster] = {}  # by `roster_key`
    trimmed_rosters: tuple[str, ...] = ()  # those that have lost the rows that no sheet used
    cells: Constraints = UNCONSTRAINED
    columns: dict[int, Constraints] = {}

    @classmethod
    def of(cls, layouts: Layouts, pages: int | None = None) -> Self:
        """`pages` to a sheet are by default as many as the templates remember."""
        match layouts:
            case [Tables(cells, columns, rosters=listed)]:
                return cls(cells=cells, columns={**columns}, rosters={**listed})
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
                for each in template.all_sums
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

    def roster_key(self, name: str) -> str:
        """Under which key a field's roster would be: its own name, or its column's."""
        if not self.parts and (cell := re.fullmatch(r"t[0-9]+r[0-9]+c([0-9]+)", name)):
            return column_heading(int(cell[1]))
        return self._column_keys.get(name, name)

    def roster_of(self, name: str) -> Roster | None:
        return self.rosters.get(self.roster_key(name)) if self.rosters else None

    def column_names(self, widest: int) -> dict[str, str]:
        """Its tables' columns, by `roster_key`. With no template, as many as the `widest` has."""
        if not self.parts:
            read = (n for n in range(1, widest + 1) if not self.columns.get(n, self.cells).skip)
            return {heading: heading for heading in map(column_heading, read)}
        return {
            key: column
            for part in self.parts
            for name, table in part.tables.items()
            for key, column in zip(table.column_keys(name), table.column_names, strict=True)
        }

    @cached_property
    def _column_keys(self) -> dict[str, str]:
        return {
            cell: key
            for part in self.parts
            for name, table in part.tables.items()
            for key, column in table.column_keys(name).items()
            for cell in table.cells_in(name, column)
        }

    @cached_property
    def summed(self) -> set[str]:
        """The fields that are in a sum."""
        return {name for each in self.sums for name in each.names}

    @cached_property
    def totals(self) -> set[str]:
        return {each.total for each in self.sums}

    def printed_page(self, page: Page) -> PrintedPage | None:
        return None if page.part is None else self.parts[page.part].printed

    def fields_of(self, page: Page) -> list[Field]:
        """The fields that a page of this form has, with nothing read."""
        if page.part is not None:
            part = self.parts[page.part]
            return [*(Field(name, None, each) for name, each in part.fields.items()), *part.cells]
        cells = (
            Cell(number, row, column)
            for number, table in enumerate(page.tables, start=1)
            for row, column in product(range(1, table.rows + 1), range(1, table.columns + 1))
            if (row, column) not in table.covered
        )
        return [
            Field(cell.name, None, constraints, cell=cell)
            for cell in cells
            if not (constraints := self.columns.get(cell.column, self.cells)).skip
        ]


def pages_of(templates: Sequence[Template]) -> list[Template]:
    """A template of one page for each of the form's parts."""
    return [page for template in templates for page in template.pages]


def field_names(templates: Sequence[Template]) -> list[dict[str, str]]:
    """For each part, the form's names for its template's regions, tables, columns and cells.

    A region or a table that several templates have is named TEMPLATE.NAME.
    """
    uses = Counter(name for each in templates for name in (*each.regions, *each.tables))

    def renamed(template: Template) -> dict[str, str]:
        owners = {name: name for name in template.regions}
        for name, table in template.tables.items():
            owners |= dict.fromkeys([name, *table.column_keys(name), *table.boxes(name)], name)
        return {
            name: name if uses[owner] == 1 else f"{template.name}.{name}"
            for name, owner in owners.items()
        }

    return [names for each in templates for names in [renamed(each)] * len(each.pages)]


def _part(page: Template, names: Mapping[str, str]) -> Part:
    printed = page.printing and PrintedPage(
        code=page.printing.code,
        number=page.page_number,
        copies=page.printing.copies,
        make_out=names.get(page.printing.make_out or ""),
    )
    return Part(
        fields={names[each.name]: each.constraints for each in page.fields if not each.cell},
        template=page.name,
        digest=page.digest,
        printed=printed,
        tables={names[name]: table for name, table in page.tables.items()},
    )
