"""SQLite's files on the disk."""

from contextlib import closing

import numpy as np
import pytest

from app.store import Store
from app.store.migrate import upgrade
from app.store.record import EVERYONES
from tests.support.samples import always, new_entry

FRAME = np.frombuffer(b"her handwriting." * 49, np.uint8).reshape(28, 28)


@pytest.fixture
def store(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path / 'inkdigit.db'}")) as store:
        upgrade(store.database)
        store.models.register("own", always(1), "uploaded")
        yield store


@pytest.mark.parametrize(
    "erase",
    [
        lambda store, id: store.predictions.delete(id),
        lambda store, id: store.erasure.batch("her batch"),
        lambda store, id: store.erasure.matching({"reference": "Alice Smith"}, EVERYONES),
    ],
    ids=["entry", "batch", "reference"],
)
def test_what_is_deleted_leaves_the_files_while_they_are_open(store, tmp_path, erase):
    def traces():
        disk = b"".join(file.read_bytes() for file in tmp_path.iterdir())
        return [trace in disk for trace in (b"Alice Smith", b"her batch", b"her handwriting")]

    hers = new_entry(reference="Alice Smith", batch="her batch", frame=FRAME)
    for entries in ([hers], [new_entry(reference=f"{n} other") for n in range(300)]):
        store.predictions.add(entries)
    assert all(traces())
    erase(store, hers.id)
    assert not any(traces())


def test_the_files_are_for_their_owner_alone_even_if_a_release_left_them_open(store, tmp_path):
    def modes():
        return [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()]

    assert modes() == [0o600] * 3
    for given, kept in ((0o644, 0o600), (0o660, 0o660)):
        for file in tmp_path.iterdir():
            file.chmod(given)
        upgrade(store.database)
        assert modes() == [kept] * 3
