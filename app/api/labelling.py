"""Labels as people send them: tidied, checked if they ask for that, and stored."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from app.exports.cells import objection
from app.store import Store
from app.store.entries import Entry, Insist, Labeller, Labelling, Text
from app.store.ids import ID_PATTERN
from app.store.labels import Outcome, Save, Undo
from app.store.record import Scope
from model.errors import BadInput
from model.reading.checks import as_marked


class Checking(
    BaseModel, extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True
):
    check: bool = False
    """Refuse it if it breaks its field's constraints or sums."""
    insist: Insist = False
    """The paper says so: take it, and flag it no more. With `constraints`, its sums still count."""


class NewLabel(Checking):
    id: str = Field(pattern=ID_PATTERN)
    label: Text | None
    """What was really written; empty for nothing. Null withdraws the label."""
    revision: int | None = Field(None, ge=0)
    """The one that you saw. If someone has since given it another label, theirs stays."""


class UndoneLabel(BaseModel, extra="forbid", use_attribute_docstrings=True):
    id: str = Field(pattern=ID_PATTERN)
    undo: int = Field(ge=1)
    """The `change` that saving it returned."""


def checked_label(store: Store, entry: Entry, label: str, asked: Checking) -> str:
    """A roster's id is stored as it is read, so that checks, statistics and training agree."""
    page, form = store.pages.page_of(entry)
    label, roster = label.strip(), form.roster_of(entry.region or "")
    label = roster.number_of(label) if roster else label
    if entry.format:
        fields = form.fields_of(page) if page.id else page.fields
        for field in (field for field in fields if field.name == (entry.region or "")):
            label = as_marked(label, field.constraints)
    if asked.check and not asked.insist:
        [page] = store.pages.with_fields([page]) if page.id else [page]
        if why := objection(entry.id, label, page, form):
            raise BadInput(f"{why} If the paper says so, insist.", code="label_does_not_fit")
    return label


def change_labels(
    store: Store, asked: Sequence[NewLabel | UndoneLabel], by: Labeller, scope: Scope
) -> list[Outcome]:
    """An outcome for each, in order."""
    entries = {entry.id: entry for entry in store.predictions.some([e.id for e in asked], scope)}
    changes = [_change(store, entries.get(each.id), each) for each in asked]
    stored = iter(store.labels.change([c for c in changes if not isinstance(c, Outcome)], by))
    return [change if isinstance(change, Outcome) else next(stored) for change in changes]


def _change(
    store: Store, entry: Entry | None, asked: NewLabel | UndoneLabel
) -> Save | Undo | Outcome:
    """What to store, or else why nothing will be."""
    if entry is None:
        return Outcome(id=asked.id, outcome="not_found")
    if isinstance(asked, UndoneLabel):
        return Undo(asked.id, asked.undo)
    if asked.label is None:
        return Save(asked.id, Labelling(), asked.revision)
    try:
        label = checked_label(store, entry, asked.label, asked)
    except BadInput as error:
        now = entry.model_dump(include={"id", "label", "revision"})
        return Outcome(**now, outcome="does_not_fit", why=str(error))
    return Save(asked.id, Labelling.of(label, asked.insist), asked.revision)
