"""The ways to find the fields of a picture."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from model.files.roster import Roster
from model.pages.orientation import Turn
from model.pages.templates.template import Template
from model.schema import UNCONSTRAINED, Constraints, Region


class WholePicture(NamedTuple):
    constraints: Constraints = UNCONSTRAINED
    turn: Turn = "auto"  # `auto` takes it as it is


class Regions(NamedTuple):
    """Boxes on a page that lies exactly in place."""

    regions: Mapping[str, Region]  # measured on the upright page
    turn: Turn = "auto"  # `auto` takes it as it is


class Tables(NamedTuple):
    """Whatever ruled tables the page has."""

    cells: Constraints = UNCONSTRAINED
    columns: Mapping[int, Constraints] = {}  # from 1; in their columns they replace `cells`
    turn: Turn = "auto"
    rosters: Mapping[str, Roster] = {}  # by their columns' headings

    def unused_columns(self, widest: int) -> str | None:
        """A warning, if constraints were given for columns that a page's tables lack."""
        if not (beyond := sorted(number for number in self.columns if number > widest)):
            return None
        which = f"columns as far as {beyond[-1]}" if beyond[1:] else f"column {beyond[0]}"
        return f"there are constraints for {which}, but no table has more than {widest} columns"


Layout = WholePicture | Regions | Template | Tables
Layouts = Sequence[Layout]  # only templates come several at a time: one for each page of a form
