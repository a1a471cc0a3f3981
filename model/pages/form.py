"""What is known about a page's fields. It is stored with the page, and so outlives its template."""

from collections import Counter
from collections.abc import Sequence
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


class Part(BaseModel, frozen=True):
    """A page of a form that has fields."""

    fields: dict[str, Constraints]
    template: str | None = None  # the template's name
    digest: str | None = None  # of its template, or of its boxes


class Form(BaseModel, frozen=True):
    """The fields, sums and rosters of a form. With no parts, it stands for a page's tables."""

    parts: tuple[Part, ...] = ()
    pages: int = 1  # in each sheet: the parts, and any pages that have nothing to read
    sums: tuple[Sum, ...] = ()
    rosters: dict[str, Roster] = {}
    trimmed_rosters: tuple[str, ...] = ()  # those that have lost the rows that no sheet used
    cells: Constraints = UNCONSTRAINED
    columns: dict[int, Constraints] = {}

    @classmethod
    def of(cls, layouts: Layouts, pages: int = 1) -> Self:
        match layouts:
            case [Tables(cells, columns)]:
                return cls(cells=cells, columns={**columns})
            case [Regions(regions)]:  # other boxes on the same file are another reading
                boxes = digest_of([region.box for region in regions.values()])
                return cls(parts=(Part(fields={**regions}, digest=boxes),))
        templates = [each for each in layouts if isinstance(each, Template)]
        if len({template.name for template in templates}) < len(templates):
            raise BadInput("Each page of a form needs a template of its own name.")
        parts, sums, rosters = [], list[Sum](), dict[str, Roster]()
        for template, new in zip(templates, field_names(templates), strict=True):
            fields = {new[field]: region for field, region in template.regions.items()}
            parts.append(Part(fields={**fields}, template=template.name, digest=template.digest))
            sums += (
                Sum(
                    parts=tuple(map(new.__getitem__, each.parts)),
                    total=new[each.total],
                    mean=each.mean,
                )
                for each in template.sums
            )
            rosters |= {new[field]: roster for field, roster in template.rosters.items()}
        pages = max(pages, len(parts))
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


def field_names(templates: Sequence[Template]) -> list[dict[str, str]]:
    """Each template's field names by region. A shared region is named TEMPLATE.REGION."""
    uses = Counter(region for template in templates for region in template.regions)
    return [
        {name: name if uses[name] == 1 else f"{template.name}.{name}" for name in template.regions}
        for template in templates
    ]
