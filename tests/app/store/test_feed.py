from datetime import timedelta

import pytest

from app.errors import Conflict
from app.store import feed
from app.store.record import EVERYONES
from tests.support.samples import always, new_entry


@pytest.fixture(autouse=True)
def _a_model(store):
    store.models.register("own", always(1), "uploaded")


def follow(store, cursor=0, limit=2):
    """All that has changed, and the cursor to keep."""
    seen, more = [], True
    while more:
        changes = store.feed.after(cursor, limit, EVERYONES)
        seen += [(change.id, change.kind) for change in changes.items]
        cursor, more = int(changes.next_cursor), changes.more
    return seen, cursor


def test_a_cursor_misses_no_entry_correction_or_deletion(store, monkeypatch):
    monkeypatch.setattr(feed, "PLACED_AT_ONCE", 3)
    store.predictions.add(entries := [new_entry() for _ in range(7)])
    first, second, *_ = ids = [entry.id for entry in entries]
    seen, cursor = follow(store)
    assert seen == [(id, "logged") for id in ids]
    assert follow(store, cursor) == ([], cursor)

    store.predictions.set_label(first, "7")
    store.predictions.delete(second)
    assert follow(store, cursor)[0] == [(first, "labelled"), (second, "deleted")]
    [change] = store.feed.after(cursor, 1, EVERYONES).items
    assert change.entry.label == "7"


def test_an_entry_that_commits_after_a_later_one_is_not_missed(store):
    slow, quick = new_entry(), new_entry()
    store.predictions.add([quick])
    _, cursor = follow(store)
    store.predictions.add([slow])
    assert follow(store, cursor)[0] == [(slow.id, "logged")]


def test_a_cursor_from_a_longer_log_is_refused(store):
    with pytest.raises(Conflict, match="restored"):
        store.feed.after(5, 1, EVERYONES)


def test_deletions_are_told_for_a_time(store, monkeypatch):
    store.predictions.add([entry := new_entry()])
    store.predictions.delete(entry.id)
    store.feed.forget_old_deletions()
    assert follow(store)[0] == [(entry.id, "deleted")]
    monkeypatch.setattr(feed, "DELETIONS_KEPT", timedelta(0))
    store.feed.forget_old_deletions()
    assert follow(store)[0] == []
