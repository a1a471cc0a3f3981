from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from app.store import Store
from app.store.entries import Filters
from app.store.migrate import upgrade
from app.store.predictions import Predictions
from model.intake.original import Original
from tests.support.samples import always, new_entry

INK = Original("image/png", b"somebody's handwriting")
TOMORROW = datetime.now(UTC) + timedelta(days=1)

SEES_THE_ENTRY = {
    "get": lambda store, id: store.predictions.get(id).id == id,
    "history": lambda store, id: store.predictions.history(Filters(batch="b"), 9),
    "queue": lambda store, id: store.predictions.queue("b", 9),
    "regions": lambda store, id: store.predictions.regions("b") == ["score"],
    "frame": lambda store, id: store.predictions.frame(id),
    "ink": lambda store, id: store.predictions.ink(id) == INK,
    "set_label": lambda store, id: store.predictions.set_label(id, "7").label == "7",
    "delete": lambda store, id: store.predictions.delete(id) is None,
    "purge": lambda store, id: store.predictions.purge(TOMORROW, 9) == 1,
    "by_version": lambda store, id: store.tallies.by_version()[0].total == 1,
    "by_batch": lambda store, id: store.tallies.by_batch(9)[0].total == 1,
}


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/db"


@pytest.fixture
def store(url):
    with closing(Store(url)) as store:
        upgrade(store.database)
        store.models.register("m", always(1), "trained")
        yield store


@pytest.mark.parametrize("use", SEES_THE_ENTRY)
def test_every_use_of_the_log_sees_what_another_process_has_just_left(store, url, use):
    with closing(Store(url)) as other:
        assert other.express.add([entry := new_entry(batch="b", region="score", ink=INK)])
    assert SEES_THE_ENTRY[use](store, entry.id)


def test_no_use_of_the_log_is_left_out_of_that():
    methods = {name for name in vars(Predictions) if not name.startswith("_")}
    # Corrections are labelled entries, and labelling files them.
    assert methods - set(SEES_THE_ENTRY) == {"add", "writes", "corrections"}


def test_entries_are_counted_once_however_many_file_them(store):
    with ThreadPoolExecutor(3) as pool:
        filings = []
        for _ in range(200):
            if not store.express.add(entries := [new_entry(ink=INK)]):
                store.predictions.add(entries)
            filings.append(pool.submit(store.inbox.file))
    assert not any(filing.exception() for filing in filings)
    assert len(store.predictions.history(Filters(), 999)) == 200
    assert store.tallies.by_version()[0].total == 200


def test_an_entry_that_is_in_the_log_already_jams_nothing(store):
    store.predictions.add([twice := new_entry(ink=INK)])
    assert store.express.add([twice]) and store.express.add([new_entry()])
    assert store.tallies.by_version()[0].total == 2


def test_deleted_ink_leaves_no_copy_in_the_file(store, tmp_path):
    def in_the_file():
        with store.database.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return INK.data in (tmp_path / "db").read_bytes()

    assert all(store.express.add([new_entry(ink=INK)]) for _ in range(20))
    assert in_the_file()
    assert store.predictions.purge(TOMORROW, 99) == 20
    assert not in_the_file()
