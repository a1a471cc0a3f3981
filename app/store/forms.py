"""What is known about a page's fields. It is stored with the page, and so outlives its template."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

from app.store.ids import digest_of
from app.store.record import Record
from model.files.roster import Roster
from model.layout.template import Sum, Template
from model.reading.constraints import UNCONSTRAINED, Constraints


class Part(Record):
    """A page of a form that has fields."""

    fields: dict[str, Constraints]
    template: str | None = None  # its name
    digest: str | None = None


class Form(Record):
    """With no parts, it stands for whatever tables a page has."""

    parts: tuple[Part, ...] = ()
    pages: int = 1  # to a sheet: the parts, and any that have nothing to read
    sums: tuple[Sum, ...] = ()
    rosters: dict[str, Roster] = {}
    cells: Constraints = UNCONSTRAINED
    columns: dict[int, Constraints] = {}

    @classmethod
    def of_regions(cls, regions: Mapping[str, Constraints]) -> Self:
        return cls(parts=(Part(fields=dict(regions)),))

    @classmethod
    def of_templates(cls, templates: Sequence[tuple[str, str, Template]], pages: int = 1) -> Self:
        """Each comes with its name and digest. A field that several have is named NAME.FIELD."""
        uses = Counter(field for *_, template in templates for field in template.regions)
        parts, sums, rosters = [], list[Sum](), dict[str, Roster]()
        for name, digest, template in templates:
            new = {field: field if uses[field] == 1 else f"{name}.{field}" for field in uses}
            fields = {new[field]: region for field, region in template.regions.items()}
            parts.append(Part(fields={**fields}, template=name, digest=digest))
            sums += (
                Sum(parts=tuple(new[part] for part in each.parts), total=new[each.total])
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

    def constraints_of(self, region: str) -> Constraints:
        if self.parts:
            return self.fields[region]
        return self.columns.get(int(re.split("[trc]", region)[-1]), self.cells)


def cell_name(table: int, row: int, column: int) -> str:
    """The `region` of a table's cell. All three count from 1."""
    return f"t{table}r{row}c{column}"
