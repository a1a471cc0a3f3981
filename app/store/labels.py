"""The history of each label, and many changes of labels at once.

An entry's label is that of the latest change which its author has not undone. So where two people
say the same, it stands until both have taken it back.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from app.store.database import Database
from app.store.entries import Labeller, Labelling
from app.store.predictions import Predictions, lock_entries, log, write_label
from app.store.record import Record
from app.store.tables import label_changes

Row = dict[str, Any]


class LabelChange(Record):
    revision: int
    label: str | None
    """Null where it was withdrawn."""
    insisted: bool
    insisted_on: Literal["constraints"] | None
    at: datetime
    key: str | None
    """The id or fingerprint of the key that sent it."""
    reviewer: str | None
    """The name that was sent with it."""
    undoes: int | None
    """The revision that it took back. Its `label` is then what that left."""

    @property
    def labelling(self) -> Labelling:
        return Labelling(self.label, self.insisted, self.insisted_on)

    def is_by(self, someone: Labeller) -> bool:
        return (self.key, self.reviewer) == (someone.key, someone.reviewer)


class Save(NamedTuple):
    id: str
    labelling: Labelling
    seen: int | None = None  # the revision that the person had before them


class Undo(NamedTuple):
    id: str
    revision: int


class Outcome(Record):
    id: str
    outcome: Literal["saved", "conflict", "does_not_fit", "not_found"]
    """`conflict`: someone else has given it another label, or made the change to be undone."""
    label: str | None = None
    """As it now stands."""
    revision: int | None = None
    """The entry's, as it now stands."""
    change: int | None = None
    """Send it as `undo` to take this change back."""
    why: str | None = None
    """Of `does_not_fit`."""


class Labels:
    def __init__(self, database: Database, predictions: Predictions) -> None:
        self._database, self._predictions = database, predictions

    def history(self, id: str) -> list[LabelChange]:
        with self._database.read() as connection:
            return _history(connection, id)

    def change(self, changes: Sequence[Save | Undo], by: Labeller) -> list[Outcome]:
        """Each change stands alone, and may be sent twice."""
        outcomes = []
        with self._database.write() as connection:
            before = lock_entries(connection, log.id.in_([change.id for change in changes]))
            entries = dict(before)
            for change in changes:
                if not (entry := entries.get(change.id)):
                    outcomes.append(Outcome(id=change.id, outcome="not_found"))
                    continue
                history = _history(connection, change.id)
                if isinstance(change, Undo):
                    entries[change.id], outcome = _undo(connection, entry, history, change, by)
                else:
                    entries[change.id], outcome = _save(connection, entry, history, change, by)
                outcomes.append(outcome)
            self._predictions.counting.count(connection, entries.values(), before.values())
        return outcomes


def _save(
    connection: sa.Connection, entry: Row, history: list[LabelChange], save: Save, by: Labeller
) -> tuple[Row, Outcome]:
    own = [change for change in _standing(history)[-1:] if change.is_by(by)]
    if own and own[0].labelling == save.labelling:
        return entry, _outcome(entry, "saved", own[0].revision)
    seen = next((change.label for change in history if change.revision == save.seen), None)
    is_news = entry["label"] not in (None, seen, save.labelling.label)
    if is_news and save.seen is not None and not own:
        return entry, _outcome(entry, "conflict")
    entry = entry | write_label(connection, entry, save.labelling, by)
    return entry, _outcome(entry, "saved", entry["revision"])


def _undo(
    connection: sa.Connection, entry: Row, history: list[LabelChange], undo: Undo, by: Labeller
) -> tuple[Row, Outcome]:
    if not any(change.revision == undo.revision and change.is_by(by) for change in history):
        return entry, _outcome(entry, "conflict")
    standing = _standing(history)
    left = [change.labelling for change in standing if change.revision != undo.revision]
    if len(left) < len(standing):
        labelling = left[-1] if left else Labelling()
        entry = entry | write_label(connection, entry, labelling, by, undoes=undo.revision)
    return entry, _outcome(entry, "saved")


def _history(connection: sa.Connection, id: str) -> list[LabelChange]:
    query = label_changes.select().where(label_changes.c.id == id)
    rows = connection.execute(query.order_by(label_changes.c.revision))
    return [LabelChange.model_validate(row) for row in rows]


def _standing(history: list[LabelChange]) -> list[LabelChange]:
    """The changes that are neither undone nor undoings, oldest first."""
    undone = {change.undoes for change in history}
    return [each for each in history if each.undoes is None and each.revision not in undone]


def _outcome(entry: Row, outcome: str, change: int | None = None) -> Outcome:
    return Outcome.model_validate(entry | {"outcome": outcome, "change": change})
