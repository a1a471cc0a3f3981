"""A restore never widens access."""

from contextlib import closing

import pytest

from app.store import Store
from app.store.backup import back_up, restore
from app.store.keys import NewKey
from app.store.migrate import upgrade
from model.progress import finish


@pytest.fixture
def backup(store, database_url, tmp_path):
    """It has the keys `kept` and `leaked`, and `gone`, which is revoked."""
    for name in ("kept", "leaked", "gone"):
        store.keys.add(NewKey(name=name))
    store.keys.revoke("gone")
    (file := tmp_path / "backup").touch()
    finish(back_up(database_url, file))
    return file


def restored(url, backup):
    """Each key after the restore, and the names of those that only the backup could speak for."""
    with backup.open("rb") as file:
        added = finish(restore(url, file, overwrite=True))
    with closing(Store(url)) as store:
        return {key.name: key for key in store.keys.all()}, {key.name for key in added}


def working(keys):
    return {name for name, key in keys.items() if key.state == "active"}


def test_keys_stay_as_they_were_before_the_restore(store, database_url, backup):
    store.keys.revoke("leaked")
    store.keys.add(NewKey(name="newer"))
    before = {key.name: key for key in store.keys.all()}
    store.close()
    assert restored(database_url, backup) == (before, set())
    assert working(before) == {"kept", "newer"}


def test_a_backup_with_no_keys_unlocks_no_database_of_an_earlier_release(
    store, database_url, tmp_path
):
    (backup := tmp_path / "backup").touch()
    with closing(Store(empty := f"sqlite:///{tmp_path / 'empty.db'}")) as other:
        upgrade(other.database)
    finish(back_up(empty, backup))
    store.keys.add(NewKey(name="old"))
    with store.database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE keys DROP COLUMN locks_service")
        if not store.database.is_sqlite:  # there the restore migrates the database itself
            connection.exec_driver_sql("ALTER TABLE keys ADD locks_service boolean DEFAULT true")
    store.close()
    keys, _ = restored(database_url, backup)
    assert keys["old"].locks_service


def test_a_fresh_home_gets_the_backups_keys_as_they_were(backup, tmp_path):
    keys, added = restored(f"sqlite:///{tmp_path / 'fresh' / 'inkdigit.db'}", backup)
    assert working(keys) == added == {"kept", "leaked"}
    assert keys["gone"].state == "revoked"


def test_where_damage_hides_the_revocations_no_key_comes_back(backup, tmp_path):
    (tmp_path / "broken.db").write_bytes(b"x" * 9999)
    keys, added = restored(f"sqlite:///{tmp_path / 'broken.db'}", backup)
    assert (working(keys), added) == (set(), {"kept", "leaked"})
