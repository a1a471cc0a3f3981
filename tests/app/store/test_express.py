from contextlib import closing
from datetime import UTC, datetime

import pytest

from app.store import Store
from app.store.express import ENTRIES_BETWEEN_CHECKPOINTS
from app.store.migrate import upgrade
from model.intake.original import Original
from tests.support.samples import new_entry


@pytest.fixture
def open_sqlite(tmp_path):
    def open_(name):
        store = Store(f"sqlite:///{tmp_path / name}")
        upgrade(store.database)
        return closing(store)

    return open_


def contents(store):
    tables = ("predictions", "inks", "version_tallies", "batches", "inbox")
    with store.database.read() as connection:
        return [connection.exec_driver_sql(f"SELECT * FROM {table}").all() for table in tables]


@pytest.mark.parametrize("together", [1, 2])
def test_it_stores_exactly_what_the_ordinary_way_does(open_sqlite, together):
    entries = [
        new_entry(batch="a", ink=Original("image/png", b"png")),
        new_entry(2, verdict="blank", confidence=None, created_at=datetime(2020, 1, 1, tzinfo=UTC)),
    ]
    with open_sqlite("express") as express, open_sqlite("ordinary") as ordinary:
        for start in range(0, len(entries), together):
            assert express.express.add(entries[start : start + together])
        express.inbox.file()
        ordinary.predictions.add(entries)
        assert contents(express) == contents(ordinary)
        assert all(contents(express)[:-1])


def test_it_declines_a_held_lock_and_a_bad_row_and_writes_nothing(open_sqlite):
    with open_sqlite("db") as store:
        with store.database.write():
            assert not store.express.add([new_entry()])
        assert not store.express.add([new_entry(), new_entry(verdict=None)])
        assert not store.express.add([new_entry(verdict=None)])
        assert not any(contents(store))
        assert store.express.add([new_entry()])


def test_it_leaves_some_commits_to_the_connection_that_checkpoints(open_sqlite):
    with open_sqlite("db") as store:
        taken = [store.express.add([new_entry()]) for _ in range(ENTRIES_BETWEEN_CHECKPOINTS + 2)]
    assert taken.count(False) == 1
