"""A field as it goes into a spreadsheet: its corrected text, its value, and any doubt left."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time

from pydantic import Field

from app.store.entries import Entry
from app.store.forms import Form
from app.store.record import Record
from model.arrays import Corners
from model.pages.sums import SumCheck, check_sums
from model.reading.checks import fault_in
from model.reading.value import DateOrder, date_of, value_of
from model.schema import UNCONSTRAINED, Constraints
from model.verdict import Verdict

_ID_DIGITS = 4  # a field of `digits` that always has so many is taken for an id
_ALTERNATIVES = 3
_LEADING_ZERO = re.compile(r"0[0-9]")


class Cell(Record):
    id: str | None = None
    """Its entry in the log; null if that has been deleted."""
    page: str | None = None
    """The page that it is on."""
    revision: int = 0
    """Of its entry, for `If-Match`."""
    text: str = ""
    """The label, or failing that what was read."""
    alternatives: list[str] = []
    """Other texts that the ink might be, the likeliest first."""
    value: int | float | None = None
    """Null for what is no single number, and for an id, which has to keep its zeros."""
    doubt: str | None = None
    """The reason why a person has still to look at it."""
    verdict: Verdict | None = None
    reviewed: bool = False
    printed: bool = False
    corners: Corners | None = None
    span: tuple[int, int] | None = None
    constraints: Constraints = Field(UNCONSTRAINED, exclude=True)

    def typed(self, order: DateOrder | None) -> int | float | date | time | str:
        """The text, unless it can mean only one number, date or time."""
        if self.constraints.format == "date":
            return date_of(self.text, order, self.constraints.year_range) or self.text
        if self.constraints.format == "time" and re.fullmatch(r"\d\d?([:.]\d\d){1,2}", self.text):
            with suppress(ValueError):
                return time.fromisoformat(re.sub(r"^(\d)\b", r"0\1", self.text).replace(".", ":"))
        return self.text if self.value is None else self.value


DELETED = Cell(doubt="deleted")


def cell_of(entry: Entry, form: Form | None) -> Cell:
    rules = _rules_for(entry, form)
    text, doubt = entry.final_text, entry.reason if entry.needs_review else None
    if entry.label and not entry.insisted:
        doubt = _label_fault(entry, entry.label, form)
    others = [other for other in _readings(entry) if other != text][:_ALTERNATIVES]
    if roster := form.rosters.get(entry.region or "") if form else None:
        text, *others = map(roster.whole_id, (text, *others))
    is_id = bool(roster) or _is_id(text, rules)
    if form and entry.region in form.summed:
        is_id = False
    return Cell(
        id=entry.id,
        page=entry.sheet,
        revision=entry.revision,
        text=text,
        alternatives=others,
        value=None if is_id else value_of(text, rules),
        doubt=doubt or (entry.verdict if entry.needs_review else None),
        verdict=entry.verdict,
        reviewed=entry.label is not None,
        printed=entry.printed,
        corners=entry.corners,
        span=entry.span,
        constraints=rules,
    )


def sums_of(entries: Mapping[str, Entry], form: Form) -> tuple[SumCheck, ...]:
    return check_sums(form.sums, {name: _term(e) for name, e in entries.items()}, form.fields)


def objection(entry: Entry, label: str, page: Mapping[str, Entry], form: Form | None) -> str | None:
    """Why a label looks like a slip. A sum objects only once its other fields are sure."""
    region, rules = entry.region or "", _rules_for(entry, form)
    if fault := _label_fault(entry, label, form):
        field = f"the field {region!r}" if region else "the field"
        if not fault_in(label, rules):
            return f"{label!r} is not one number, which {field} has to hold."
        given = rules.model_dump(exclude_none=True)
        said = (name if name == "choices" else f"{name} {rule}" for name, rule in given.items())
        wrong = "is out of range for" if fault == "out_of_range" else "does not fit"
        return f"{label!r} {wrong} {field} ({', '.join(said)})."
    labelled = {**page, region: entry.model_copy(update={"label": label})}
    for each in sums_of(labelled, form) if form else ():
        names = (*each.parts, each.total)
        fails = region in names and each.holds is False
        if fails and not any(labelled[name].needs_review for name in names):
            return f"With {label!r}, {' + '.join(each.parts)} does not come to {each.total}."
    return None


def _label_fault(entry: Entry, label: str, form: Form | None) -> str | None:
    """A box that has constraints holds one line, and a field of a sum holds a number or a dash."""
    if not label or _is_heading(entry, form):
        return None
    rules = _rules_for(entry, form)
    in_lines = entry.region and "\n" in label and rules.model_dump(exclude_none=True)
    is_summed = form and entry.region in form.summed and label.strip("-")
    is_unfit = in_lines or (is_summed and value_of(label, rules) is None)
    return fault_in(label, rules) or ("poor_fit" if is_unfit else None)


def _rules_for(entry: Entry, form: Form | None) -> Constraints:
    return form.constraints_of(entry.region) if form and entry.region else entry.constraints


def _is_heading(entry: Entry, form: Form | None) -> bool:
    """Print in a table may be any text, whatever its column holds."""
    return entry.printed and form is not None and not form.parts


def _readings(entry: Entry) -> list[str]:
    others = entry.lines[0]["alternatives"] if entry.lines and len(entry.lines) == 1 else []
    return [text for text in (entry.text, *(other["text"] for other in others)) if text]


def _term(entry: Entry) -> str | None:
    """None where the field holds something that is not known to be a number."""
    if entry.label is not None:
        return entry.label
    if entry.verdict == "blank" or entry.reason == "dash":
        return ""
    return None if entry.reason == "poorly_aligned" else entry.text or None


def _is_id(text: str, rules: Constraints) -> bool:
    if rules.format not in (None, "digits") or (rules.min, rules.max) != (None, None):
        return False
    fixed = rules.format == "digits" and max(rules.digit_counts[0], rules.boxes or 0) >= _ID_DIGITS
    padded = any(map(_LEADING_ZERO.match, (text, *(rules.choices or ()))))
    return fixed or padded or rules.checksum is not None
