from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A row as the API and the command line show it. Docstrings become the OpenAPI text."""

    model_config = ConfigDict(frozen=True, from_attributes=True, use_attribute_docstrings=True)


class Scope(NamedTuple):
    """Whose rows a caller may see: those of its own key, or as an admin everyone's."""

    owner: str | None
    everyones: bool = False

    def over(self, table: sa.Table) -> sa.ColumnElement[bool]:
        return sa.true() if self.everyones else table.c.owner.is_not_distinct_from(self.owner)


EVERYONES = Scope(None, everyones=True)
