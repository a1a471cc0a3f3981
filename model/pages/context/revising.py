"""Judge a sheet again by what was not known when it was read: its labels, and its batch."""

import sys
from collections.abc import Mapping, Sequence
from functools import cache

from model.pages.batch import FieldText
from model.pages.context.columns import POOR_FIT, Column, holds_number, is_measured
from model.pages.context.page import TableColumns
from model.pages.context.settling import settle
from model.pages.form import Form
from model.pages.sums import Sum
from model.schema import Field, Page


class BatchColumns:
    """Each single field of a form, across a batch's sheets, as a column of its sure values."""

    def __init__(self, pages: Sequence[Page], forms: Mapping[str, Form]) -> None:
        parts = {(page.form, page.part): page for page in pages if page.part is not None}
        self._form_of = {page.id: page.form for page in pages}
        self._texts: dict[tuple[str, str], list[str]] = {
            (page.form, field.name): []
            for page in parts.values()
            for field in forms[page.form].fields_of(page)
            if not field.cell and is_measured(field.constraints)
        }
        self.of_form = cache(self._learn)

    def add(self, field: FieldText) -> None:
        texts = self._texts.get((self._form_of[field.page], field.name))
        if texts is not None and (field.label is not None or field.verdict == "accepted"):
            texts.append(sys.intern(field.text if field.label is None else field.label))

    def _learn(self, form: str) -> dict[str, Column]:
        own = {name: texts for (digest, name), texts in self._texts.items() if digest == form}
        return {name: Column.of_texts(texts) for name, texts in own.items()}


def revise(
    pages: Sequence[Page], sums: Sequence[Sum], of_batch: Mapping[str, Column]
) -> dict[str, Field]:
    """The sheet's fields by name. `of_batch` is what other sheets hold in the same fields."""
    fields = {field.name: field for page in pages for field in page.fields}
    threshold = next((page.min_confidence for page in pages if page.fields), None)
    if threshold is None:  # an earlier release read it, and kept no confidence of the ink alone
        return fields
    labelled = {name for name, field in fields.items() if field.label}
    touched = {name for each in sums if not labelled.isdisjoint(each.names) for name in each.names}
    telling = {name for name in of_batch.keys() & fields if _may_tell(of_batch[name], fields[name])}
    scope = telling | {
        name for name in touched & fields.keys() if _may_change(fields[name], threshold)
    }
    if not scope:
        return fields

    near = [each for each in sums if not scope.isdisjoint(each.names)]
    known = dict(of_batch)
    for grid in (grid for page in pages if scope - telling for grid in page.grids()):
        known |= TableColumns(grid).columns(sums)
    names = scope.union(*(each.names for each in near)) & fields.keys()
    columns = {name: known[name] for name in names & known.keys() if holds_number(fields[name])}
    judged = settle([fields[name] for name in names], near, columns, threshold)
    for new in (new for new in judged if new.name in scope):
        old, reason = fields[new.name], new.reading.reason
        has_lost_support = (
            reason == "sum_fails" and new.name in touched and _may_change(old, threshold)
        )
        if old.needs_review or has_lost_support or (reason == "unusual" and new.name in telling):
            fields[new.name] = new
    return fields


def _may_tell(column: Column, field: Field) -> bool:
    """Whether the column may change the verdict, as it will not of a sure and usual value."""
    if field.label or not (column.forms and holds_number(field)):
        return False
    fit = column.forms.term.fit(field.text) * (
        column.spread.fit(field.text) if column.spread else 1
    )
    return field.needs_review or fit < POOR_FIT


def _may_change(field: Field, threshold: float) -> bool:
    """A doubt may go, and a reading that only its context made sure may lose that support."""
    is_raised = any(line.confidence < threshold for line in field.reading.lines)
    return field.label is None and (field.needs_review or is_raised)
