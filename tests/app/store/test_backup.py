import io
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from app.errors import Conflict, NotFound
from app.store import Store, tables
from app.store import backup as backup_module
from app.store.backup import back_up, restore
from app.store.ids import new_id
from app.store.keys import NewKey
from app.store.migrate import upgrade
from app.store.pages import NewPages
from app.store.receipts import Receipt
from app.store.record import EVERYONES
from app.store.rereads import Learning, RereadOptions
from app.store.trainings import Plan
from app.store.uploads import Instructions
from model.data.census import Census
from model.errors import BadInput
from model.nets.weights import Weights
from model.progress import finish
from model.schema import Page
from model.training.events import PassDone
from tests.support.forms import MARKS, template
from tests.support.samples import INK, always, new_entry


@pytest.fixture(params=["sqlite", "postgresql"], ids=lambda kind: f"into-{kind}")
def target(request, tmp_path):
    """A second database, which does not exist yet or has no tables."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'new home' / 'inkdigit.db'}"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """The bytes of a backup that has something in every table."""
    folder = tmp_path_factory.mktemp("source")
    url = f"sqlite:///{folder / 'source.db'}"
    fill(url)
    return backed_up(url, folder).read_bytes()


def fill(url, batch="Zürich"):
    with closing(Store(url)) as store:
        upgrade(store.database)
        for digit in (1, 2):
            version = store.models.register("own", always(digit), "uploaded")
        entries = [new_entry(version.id, batch=batch, ink=INK) for _ in range(3)]
        store.predictions.add(entries[:2])
        store.predictions.set_label(entries[0].id, "007")
        store.datasets.add("mine", b"\0zip", Census(1, 1, ["Single digits: 1."]))
        lease = store.trainings.add_and_claim(Plan("quick", {"rate": 0.1}, {}), "worker", 600)
        store.trainings.record_pass(lease, PassDone(1, 9, 0.5, 0.2, None, 1.0, checkpoint=b"half"))
        store.reviews.claim("Ann", batch, 1, EVERYONES, doubts_only=False)
        store.templates.add("form", None, template(), b"\0file")
        read, waiting = (
            Page(id=new_id(), owner="key", reference="a.pdf", number=n, digest="digest")
            for n in (1, 2)
        )
        read = read.replace(state="read", part=0, size=(16, 16), picture=INK)
        store.receipts.add_once(
            entries[2:], Receipt("key", "request"), NewPages(batch, MARKS, [read])
        )
        store.rereads.start(batch, EVERYONES, RereadOptions())
        store.spot_checks.start(batch, EVERYONES, new_id(), {entries[1].id: "7"})
        files = {"digest": store.uploads.add_file(b"\0pdf")}
        how = Instructions(templates=(), model="own", method="sdnn", min_confidence=None)
        store.keys.add(NewKey(name=batch, role="public", origins=["https://forms.example"]))
        store.predictions.add([mistake := new_entry(version.id)])
        store.predictions.delete(mistake.id)
        store.feed.after(0, 1, EVERYONES)
        for _ in range(2):  # the second time, it is a repeat
            store.uploads.add(NewPages(batch, MARKS, [waiting], files=files), how)


def backed_up(url, folder):
    file = folder / "100% of it?.backup"
    file.write_bytes(b"")
    finish(back_up(url, file))
    return file


def contents(url):
    with closing(Store(url)) as store, store.database.read() as connection:
        return {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in tables.metadata.sorted_tables
        }


def test_every_row_survives_between_any_two_kinds_of_database(
    database_url, target, tmp_path, monkeypatch
):
    monkeypatch.setattr(backup_module, "ROWS_AT_ONCE", 2)
    monkeypatch.setenv("PGTZ", "Asia/Kolkata")
    fill(database_url)
    file = backed_up(database_url, tmp_path)
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.glob("100%*")) == [file]

    finish(restore(target, io.BytesIO(file.read_bytes())))
    assert all(contents(database_url).values()), "fill() must put a row in every table"
    assert contents(target) == contents(database_url)
    with closing(Store(target)) as store:  # new ids carry on from the restored ones
        assert store.models.register("own", always(3), "uploaded").id == 3


def test_a_learnt_hand_is_restored_while_it_reads_and_once_it_is_erased(target, tmp_path):
    def restored_weights():
        with backed_up(url, tmp_path).open("rb") as file:
            finish(restore(target, file, overwrite=True))
        assert contents(target) == contents(url)
        return [bool(row.data) for row in contents(target)["weights"]]

    fill(url := f"sqlite:///{tmp_path / 'source.db'}")
    with closing(Store(url)) as store:
        leases = [store.jobs.claim("page", "worker", 600) for _ in range(2)]
        reread = store.rereads.latest("Zürich", EVERYONES).id
        learning = Learning(used=True, why="", labels=40)
        store.hands.record(leases[0], reread, learning, Weights.from_bytes(always(4)))
        assert restored_weights() == [True] * 3
        for lease in leases:
            store.jobs.fail(lease, "It could not be read.")
        assert not store.hands.erase_finished()
        assert sorted(restored_weights()) == [False, True, True]


def test_a_backup_is_of_one_instant_though_writing_goes_on(store, database_url, tmp_path):
    fill(database_url)
    store.predictions.add([new_entry(batch="Zürich")])  # on SQLite, still in the write-ahead log
    (file := tmp_path / "backup").touch()
    for _ in back_up(database_url, file):
        store.predictions.add([new_entry(batch="Zürich")])
    with closing(sqlite3.connect(file)) as connection:
        [(entries,)] = connection.execute("SELECT count(*) FROM predictions")
        [(counted,)] = connection.execute("SELECT total FROM batches")
    assert entries == counted >= 4


def test_work_is_replaced_only_when_that_is_asked_for(backup, target):
    fill(target, batch="newer")
    before = contents(target)
    with pytest.raises(Conflict, match="--overwrite"):
        finish(restore(target, io.BytesIO(backup)))
    assert contents(target) == before

    finish(restore(target, io.BytesIO(backup), overwrite=True))
    assert [row.batch for row in contents(target)["predictions"]] == ["Zürich"] * 3


def test_the_shipped_models_alone_are_no_reason_to_refuse(backup, target):
    with closing(Store(target)) as store:
        upgrade(store.database)
        store.models.register("lenet5", always(5), "shipped")
    finish(restore(target, io.BytesIO(backup)))
    assert [row.name for row in contents(target)["models"]] == ["own"]


def test_a_database_in_use_is_not_replaced(backup, store, database_url, monkeypatch):
    monkeypatch.setattr(backup_module, "DISCONNECT_SECONDS", 0.2)
    store.close()
    own_name = "" if store.database.is_sqlite else "?application_name=marks"
    with closing(Store(database_url + own_name)) as service:
        assert service.models.all() == []
        with pytest.raises(Conflict, match="Stop them"):
            finish(restore(database_url, io.BytesIO(backup), overwrite=True))
        assert service.models.all() == []


def test_an_interrupted_restore_changes_nothing(backup, postgres):
    fill(target := postgres.create_database(), batch="newer")
    before = contents(target)
    with closing(restore(target, io.BytesIO(backup), overwrite=True)) as work:
        next(step for step in work if step.stage == "copying predictions")
    assert contents(target) == before


def test_what_is_no_sound_backup_is_refused(backup, target):
    fill(target)
    before = contents(target)
    middle = len(backup) // 2
    for bad in (
        b"",
        b"file,label\n" * 99,
        backup[:middle],
        backup[:4096] + bytes(len(backup) - 4096),
    ):
        with pytest.raises(BadInput, match="Nothing was changed"):
            finish(restore(target, io.BytesIO(bad), overwrite=True))
    assert contents(target) == before


def flipped(backup, within):
    at = backup.index(within)
    return backup[:at] + bytes([backup[at] ^ 1]) + backup[at + 1 :]


def edited(backup, folder, statement):
    """As the release before would have written it, with no checksum."""
    (file := folder / "edited").write_bytes(backup)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(f"PRAGMA user_version = 0; {statement}")
    return file.read_bytes()


def test_damage_that_sqlite_cannot_see_is_refused(backup, target, tmp_path):
    fill(target, batch="newer")
    before = contents(target)
    for bad, cause in (
        (flipped(backup, b"half"), "checksum"),
        (flipped(edited(backup, tmp_path, ""), b"L1.bias"), "weights of own"),
        (edited(backup, tmp_path, "DROP TABLE inks"), "no such table: inks"),
        (edited(backup, tmp_path, "ALTER TABLE jobs DROP error"), "no such column"),
        (edited(backup, tmp_path, "DELETE FROM weights"), "weights has lost rows"),
    ):
        with pytest.raises(BadInput, match=f"{cause}.*Nothing was changed"):
            finish(restore(target, io.BytesIO(bad), overwrite=True))
    assert contents(target) == before


def test_a_restored_database_is_for_its_owner_alone(backup, tmp_path):
    finish(restore(f"sqlite:///{tmp_path / 'new.db'}", io.BytesIO(backup)))
    assert (tmp_path / "new.db").stat().st_mode & 0o777 == 0o600


def test_a_live_database_file_does_not_pass_for_a_backup(tmp_path):
    fill(f"sqlite:///{tmp_path / 'live.db'}")
    with (tmp_path / "live.db").open("rb") as file, pytest.raises(BadInput, match="in use"):
        finish(restore(f"sqlite:///{tmp_path / 'other.db'}", file))


def test_a_backup_from_a_newer_release_is_refused(tmp_path):
    fill(url := f"sqlite:///{tmp_path / 'source.db'}")
    pretend_newer(url)
    with backed_up(url, tmp_path).open("rb") as file, pytest.raises(Conflict, match="newer"):
        finish(restore(f"sqlite:///{tmp_path / 'other.db'}", file))
    assert not (tmp_path / "other.db").exists()


def test_postgresql_of_another_release_is_not_copied_in_part(postgres, tmp_path):
    fill(url := postgres.create_database())
    pretend_newer(url)
    with pytest.raises(Conflict, match="pg_dump"):
        backed_up(url, tmp_path)


def test_a_damaged_sqlite_file_can_be_restored_over(backup, tmp_path):
    (tmp_path / "broken.db").write_bytes(b"x" * 9999)
    url = f"sqlite:///{tmp_path / 'broken.db'}"
    with pytest.raises(Conflict, match="--overwrite"):
        finish(restore(url, io.BytesIO(backup)))
    finish(restore(url, io.BytesIO(backup), overwrite=True))
    assert len(contents(url)["predictions"]) == 3


def test_a_database_that_was_never_used_is_not_passed_off_as_backed_up(database_url, tmp_path):
    with pytest.raises(NotFound, match="no inkdigit database"):
        backed_up(database_url, tmp_path)


def pretend_newer(url):
    with closing(Store(url)) as store, store.database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
