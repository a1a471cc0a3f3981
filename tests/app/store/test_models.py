import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.errors import Conflict, NotFound
from app.store.tables import weights
from model.errors import BadInput, BadWeights
from model.pretrained import shipped
from tests.support.samples import always


def test_a_version_is_its_bytes(store):
    first = store.models.register("m", always(1), "trained")
    again = store.models.register("m", always(1), "uploaded")
    assert first == again
    assert (first.version, first.digest) == (1, hashlib.sha256(always(1)).hexdigest())
    assert store.models.file(first) == always(1)


def test_only_a_names_first_version_goes_live_by_itself(store):
    assert store.models.register("m", always(1), "trained").live
    assert not store.models.register("m", always(2), "trained").live
    assert store.models.live() == {"m": 1}


def test_promoting_remembers_what_to_roll_back_to(store):
    for digit in (1, 2):
        store.models.register("m", always(digit), "trained")
    for _ in range(2):
        store.models.promote("m", 2)
    model = store.models.get("m")
    assert (model.live_version, model.previous_version) == (2, 1)
    assert [version.live for version in model.versions] == [True, False]


def test_newly_shipped_weights_go_live_only_where_nobody_has_promoted(store):
    for name in ("untouched", "chosen"):
        store.models.register(name, always(1), "shipped")
    store.models.promote("chosen", 1)
    for name in ("untouched", "chosen"):
        store.models.register(name, always(2), "shipped")
        store.models.register(name, always(1), "shipped")  # a host still on the old release
    assert store.models.live() == {"untouched": 2, "chosen": 1}


def test_a_version_that_got_worse_is_promoted_only_by_force(store):
    store.models.register("m", always(1, got_worse=True), "trained")
    assert store.models.live() == {}
    with pytest.raises(Conflict, match="force"):
        store.models.promote("m", 1)
    assert store.models.promote("m", 1, force=True).live


def test_corrupt_weights_are_not_promoted(store):
    store.models.register("m", always(1), "trained")
    second = store.models.register("m", always(2), "trained")
    with store.database.write() as connection:
        swap = weights.update().where(weights.c.digest == second.digest).values(data=always(3))
        connection.execute(swap)
    with pytest.raises(BadWeights, match="corrupt"):
        store.models.promote("m", 2)
    assert store.models.live() == {"m": 1}


def test_versions_registered_at_once_get_their_own_numbers(store):
    def register(digit):
        return store.models.register("m", always(digit), "trained").version

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(register, range(8))) == [*range(1, 9)]


def test_a_name_keeps_its_task(store):
    store.models.register("m", always(1), "trained")
    with pytest.raises(Conflict, match="another name"):
        store.models.register("m", shipped()["reader"].read_bytes(), "uploaded")


def test_unknown_and_unusable_names_are_refused(store):
    with pytest.raises(NotFound, match="m:3"):
        store.models.promote("m", 3)
    with pytest.raises(BadInput):
        store.models.register("a:b", always(1), "uploaded")
