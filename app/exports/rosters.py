"""A batch's rosters, joined to its sheets. A field has several if its template changed."""

from collections.abc import Mapping, Sequence
from operator import not_

from pydantic import BaseModel, Field

from app.exports.headings import unused
from model.files.roster import Roster
from model.pages.form import Form


class RollCall(BaseModel, use_attribute_docstrings=True):
    twice: list[str]
    never: list[str]
    roster_deleted: bool = False
    """A roster went with its template, so `never` lacks those of its ids."""
    of_column: bool = Field(False, exclude_if=not_)
    """The ids are in a table's column, so `twice` are those in several rows."""


class Rosters:
    def __init__(self, forms: Sequence[Form], fields: Sequence[str]) -> None:
        """The newest form comes first."""
        self._forms = forms
        self._of_field: dict[str, list[Roster]] = {}
        self.columns: dict[str, dict[str, str]] = {}  # field: a roster's heading: its column
        taken = {"reference", "needs_review", *fields}
        for field, roster in (each for form in forms for each in form.rosters.items()):
            self._of_field.setdefault(field, []).append(roster)
            columns = self.columns.setdefault(field, {})
            for heading in [heading for heading in roster.details("") if heading not in columns]:
                wanted = f"{field} {heading}" if heading in taken else heading
                columns[heading] = unused(wanted, taken)
                taken.add(columns[heading])

    def roll_call(self, field: str, found: Sequence[str], *, of_column: bool) -> RollCall:
        """Of the ids that any of the field's rosters has."""
        twice, never, roster_deleted = [], [], False
        for form in (form for form in self._forms if field in form.rosters):
            doubled, absent = form.rosters[field].roll_call(found)
            twice += doubled
            if field in form.trimmed_rosters:  # what is left of it may be other batches' sheets
                roster_deleted = True
            else:
                never += absent
        return RollCall(
            twice=list(dict.fromkeys(twice)),
            never=list(dict.fromkeys(never)),
            roster_deleted=roster_deleted,
            of_column=of_column,
        )

    def has(self, field: str, id: str) -> bool:
        return any(id in roster.ids for roster in self._of_field[field])

    def whole_ids(self, field: str, text: str) -> set[str]:
        """What the text stands for in each of the field's rosters, which may add a prefix."""
        return {roster.whole_id(text) for roster in self._of_field[field]}

    def details(self, ids: Mapping[str, str], own: Mapping[str, Roster]) -> dict[str, str]:
        """The ids' further columns: from the sheet's own roster, or else the newest with the id."""
        details: dict[str, str] = {}
        for field, id in ids.items():
            for roster in filter(None, [own.get(field), *self._of_field[field]]):
                row = roster.details(id)
                details |= {self.columns[field][heading]: text for heading, text in row.items()}
                if any(row.values()):
                    break
        return details
