"""What is known about a page's fields. It is stored with the page, and so outlives its template."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

from app.store.ids import digest_of
from app.store.record import Record
from model.files.roster import Roster
from model.pages.templates.template import Sum, Template
from model.schema import UNCONSTRAINED, Constraints, Region


class Part(Record):
    """A page of a form that has fields."""

    fields: dict[str, Constraints]
    template: str | None = None  # its name
    digest: str | None = None  # of its template, or of its boxes


class Form(Record):
    """With no parts, it stands for whatever tables a page has."""

    parts: tuple[Part, ...] = ()
    pages: int = 1  # to a sheet: the parts, and any that have nothing to read
    sums: tuple[Sum, ...] = ()
    rosters: dict[str, Roster] = {}
    trimmed_rosters: tuple[str, ...] = ()  # those that have lost the rows that no sheet used
    cells: Constraints = UNCONSTRAINED
    columns: dict[int, Constraints] = {}

    @classmethod
    def of_regions(cls, regions: Mapping[str, Region]) -> Self:
        """The boxes count in its digest: other boxes on the same file are another reading."""
        boxes = digest_of([region.box for region in regions.values()])
        return cls(parts=(Part(fields=dict(regions), digest=boxes),))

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

    @cached_property
    def summed(self) -> set[str]:
        """The fields that are in a sum."""
        return {name for each in self.sums for name in each.names}

    def columns_beyond(self, widest: int) -> str | None:
        """A complaint, if constraints were given for columns that a page's tables lack."""
        if not (beyond := sorted(number for number in self.columns if number > widest)):
            return None
        which = f"column {beyond[0]}"
        if len(beyond) > 1:
            which = f"columns as far as {beyond[-1]}"
        return f"there are constraints for {which}, but no table has more than {widest} columns"

    def constraints_of(self, region: str) -> Constraints:
        if self.parts:
            return self.fields[region]
        return self.columns.get(int(re.split("[trc]", region)[-1]), self.cells)


def cell_name(table: int, row: int, column: int) -> str:
    """The `region` of a table's cell. All three count from 1."""
    return f"t{table}r{row}c{column}"
