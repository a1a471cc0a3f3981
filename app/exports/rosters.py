"""A batch's rosters, joined to its sheets. A field has several if its template changed."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from app.exports.headings import unused
from model.files.roster import Roster


class RollCall(BaseModel):
    twice: list[str]
    never: list[str]


class Rosters:
    def __init__(self, of_forms: Sequence[Mapping[str, Roster]], fields: Sequence[str]) -> None:
        """`of_forms` has each form's rosters by field, the newest form first."""
        self._of_field: dict[str, list[Roster]] = {}
        self.columns: dict[str, dict[str, str]] = {}  # field: a roster's heading: its column
        taken = {"reference", "needs_review", *fields}
        for field, roster in (each for rosters in of_forms for each in rosters.items()):
            self._of_field.setdefault(field, []).append(roster)
            columns = self.columns.setdefault(field, {})
            for heading in [heading for heading in roster.details("") if heading not in columns]:
                wanted = f"{field} {heading}" if heading in taken else heading
                columns[heading] = unused(wanted, taken)
                taken.add(columns[heading])

    def roll_call(self, field: str, found: Sequence[str]) -> RollCall:
        """Of the ids that any of the field's rosters has."""
        calls = [roster.roll_call(found) for roster in self._of_field[field]]
        return RollCall(
            twice=list(dict.fromkeys(id for twice, _ in calls for id in twice)),
            never=list(dict.fromkeys(id for _, never in calls for id in never)),
        )

    def details(self, ids: Mapping[str, str], own: Mapping[str, Roster]) -> dict[str, str]:
        """A sheet's further columns: from its own roster, or else the newest that has its id."""
        details: dict[str, str] = {}
        for field, id in ids.items():
            for roster in filter(None, [own.get(field), *self._of_field[field]]):
                row = roster.details(id)
                details |= {self.columns[field][heading]: text for heading, text in row.items()}
                if any(row.values()):
                    break
        return details
