"""A field as it goes into a spreadsheet: its corrected text, its value, and any doubt left."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, time

import pydantic

from model.arrays import Corners
from model.pages.context.totals import sums_of
from model.pages.form import Form
from model.pages.sums import check_sums
from model.reading.checks import fault_in, value_in
from model.reading.value import DateOrder, date_of, is_dash
from model.schema import NO_READING, UNCONSTRAINED, Constraints, Field, Format, Label, Page
from model.verdict import Verdict

_ID_DIGITS = 4  # a field of `digits` that always has so many is taken for an id
_ALTERNATIVES = 3
_LEADING_ZERO = re.compile(r"0[0-9]")


class SheetField(pydantic.BaseModel, frozen=True, use_attribute_docstrings=True):
    id: str | None = None
    """Its entry in the log; null if it has none."""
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
    confidence: float | None = None
    reviewed: bool = False
    printed: bool = False
    corners: Corners | None = None
    span: tuple[int, int] | None = None
    format: Format | None = None
    choices: tuple[str, ...] | None = None
    """What its bubbles stand for, if it is one line of them."""
    constraints: Constraints = pydantic.Field(UNCONSTRAINED, exclude=True)

    def typed(self, order: DateOrder | None) -> int | float | date | time | str:
        """The text, unless it can mean only one number, date or time."""
        if self.constraints.dash is not None and is_dash(self.text):
            return 0 if self.constraints.dash == "0" else ""
        if self.constraints.format == "date":
            return date_of(self.text, order, self.constraints.year_range) or self.text
        if self.constraints.format == "time" and re.fullmatch(r"\d\d?([:.]\d\d){1,2}", self.text):
            with suppress(ValueError):
                return time.fromisoformat(re.sub(r"^(\d)\b", r"0\1", self.text).replace(".", ":"))
        return self.text if self.value is None else self.value


def sheet_field(field: Field, page: str | None, form: Form) -> SheetField:
    reading, text, doubt = field.reading, field.text, None
    if reading is NO_READING:
        return SheetField(doubt=reading.reason)
    if field.needs_review:
        doubt = reading.reason or reading.verdict
    elif field.label and not field.label.insisted:
        doubt = _label_fault(field, form)
    runners_up = reading.lines[0].alternatives if len(reading.lines) == 1 else ()
    others = [other for other in (reading.text, *(each.text for each in runners_up)) if other]
    others = [other for other in others if other != text][:_ALTERNATIVES]
    if roster := form.roster_of(field.name):
        text, *others = map(roster.whole_id, (text, *others))
    is_id = (roster or _is_id(text, field.constraints)) and field.name not in form.summed
    return SheetField(
        id=field.id,
        page=page,
        revision=field.revision,
        text=text,
        alternatives=others,
        value=None if is_id else value_in(field),
        doubt=doubt,
        verdict=reading.verdict,
        confidence=reading.confidence,
        reviewed=field.label is not None,
        printed=reading.printed,
        corners=reading.corners,
        span=field.span,
        format=field.constraints.format,
        choices=_bubble_choices(field.constraints),
        constraints=field.constraints,
    )


def objection(id: str, label: str, page: Page, form: Form) -> str | None:
    """Why a label looks like a slip. A sum objects only once its other fields are sure."""
    fields = {f.name: replace(f, label=Label(label)) if f.id == id else f for f in page.fields}
    for field in (field for field in fields.values() if field.id == id):
        if fault := _label_fault(field, form):
            named = f"the field {field.name!r}" if field.name else "the field"
            if not fault_in(label, field.constraints):
                return f"{label!r} is not one number, which {named} has to hold."
            given = field.constraints.model_dump(exclude_none=True)
            said = (name if name == "choices" else f"{name} {rule}" for name, rule in given.items())
            wrong = "is out of range for" if fault == "out_of_range" else "does not fit"
            return f"{label!r} {wrong} {named} ({', '.join(said)})."
        own = [each for each in sums_of([page], form.sums) if field.name in each.names]
        for each in check_sums(own, fields.values()):
            if each.holds is False and not any(fields[name].needs_review for name in each.names):
                return f"With {label!r}, {each.working} does not come to {each.total}."
    return None


def _label_fault(field: Field, form: Form) -> str | None:
    """A box that has constraints holds one line, and a field of a sum holds a number or a dash."""
    label, rules = field.text, field.constraints
    is_heading = field.cell and field.reading.printed
    if not label or _is_words(label) or is_heading or rules.format == "text":
        return None
    in_lines = field.name and "\n" in label and rules.model_dump(exclude_none=True)
    is_summed = field.name in form.summed and label.strip("-")
    is_unfit = in_lines or (is_summed and value_in(field) is None)
    return fault_in(label, rules) or ("poor_fit" if is_unfit else None)


def _is_words(label: str) -> bool:
    """Paper says "absent" or "B+" where a number was expected. `1O` is more likely a slip."""
    return any(map(str.isalpha, label)) and not any(map(str.isdigit, label))


def _bubble_choices(rules: Constraints) -> tuple[str, ...] | None:
    """Other fields' choices may be a whole roster, which is too long to repeat on each sheet."""
    return rules.choices if rules.format == "bubbles" and not rules.boxes else None


def _is_id(text: str, rules: Constraints) -> bool:
    if rules.format not in (None, "digits", "bubbles") or (rules.min, rules.max) != (None, None):
        return False
    fixed = rules.format is not None and max(rules.digit_counts[0], rules.boxes or 0) >= _ID_DIGITS
    padded = any(map(_LEADING_ZERO.match, (text, *(rules.choices or ()))))
    return fixed or padded or rules.checksum is not None
