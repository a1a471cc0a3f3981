"""A deleted template leaves only the rows of its roster that sheets use."""

import json
from dataclasses import replace

import pytest
import sqlalchemy as sa

from app.errors import NotFound
from app.exports.downloads import Style, sheets_file
from app.exports.summary import BatchSummary
from app.serving.template_cache import TemplateCache
from app.store import tables
from app.store.batches import StoredBatch
from app.store.record import EVERYONES
from app.store.rosters import trim_rosters
from model.files.roster import read_roster
from model.pages.form import Form
from model.pretrained import shipped
from tests.support.forms import log_page, template

PUPILS = {"700101": "Ann", "700202": "Bob", "700303": "Cyd", "700404": "Dee"}


def add_version(store, pupils=PUPILS):
    roster = "id,name\n" + "".join(f"{id},{name}\n" for id, name in pupils.items())
    made = template().with_roster("candidate", read_roster(roster.encode()))
    version = store.templates.add("quiz", None, made, made.to_bytes())
    return version, Form.of([replace(made, name="quiz", digest=version.digest)])


def stored(store):
    """The pupils whose name or id is in a stored form."""
    with store.database.read() as connection:
        text = "".join(connection.scalars(sa.select(tables.forms.c.description)))
    return [name for id, name in PUPILS.items() if id in text or name in text]


def download(store, batch="b"):
    return json.loads(
        b"".join(sheets_file(StoredBatch(store, batch, EVERYONES), Style(format="json")))
    )


@pytest.fixture
def store(store):
    store.models.register("reader", shipped()["reader"].read_bytes(), "shipped")
    return store


def test_sheets_keep_their_names_and_nobody_seems_to_be_present(store):
    _, form = add_version(store)
    ann = log_page(store, {"candidate": "700101"}, form)["candidate"]
    store.predictions.set_label(
        log_page(store, {"candidate": "700404"}, form)["candidate"], "700202"
    )
    log_page(store, {"candidate": "700303"}, form, batch="other")
    before = download(store)
    assert before["summary"]["roll_calls"]["candidate"]["never"] == ["700303", "700404"]

    store.templates.delete("quiz", EVERYONES)
    assert stored(store) == ["Ann", "Bob", "Cyd"]
    after = download(store)
    assert after["sheets"] == before["sheets"]
    call = after["summary"]["roll_calls"]["candidate"]
    assert (call["never"], call["roster_deleted"]) == ([], True)
    facts = dict(BatchSummary.model_validate(after["summary"]).facts())
    assert "not known" in facts["candidate absentees"][0]

    store.predictions.set_label(ann, "700404", insisted=True)
    assert "roster was deleted" in download(store)["sheets"][0]["problems"][0]


def test_a_row_goes_with_the_last_sheet_that_used_it(store):
    _, form = add_version(store)
    entries = [log_page(store, {"candidate": id}, form, batch=id)["candidate"] for id in PUPILS]
    store.templates.delete("quiz", EVERYONES)
    store.erasure.batch("700101")
    assert stored(store) == ["Bob", "Cyd", "Dee"]
    for entry in entries[1:]:
        store.predictions.delete(entry)
    assert stored(store) == []


def test_each_version_takes_only_its_own_roster_with_it(store):
    for pupils in ({"700101": "Ann", "700202": "Bob"}, {"700101": "Ann", "700303": "Cyd"}):
        log_page(store, {"candidate": "700101"}, add_version(store, pupils)[1])
    store.templates.delete("quiz:1", EVERYONES)
    assert stored(store) == ["Ann", "Cyd"]
    store.templates.delete("quiz", EVERYONES)
    assert stored(store) == ["Ann"]


def test_a_page_that_was_logged_as_its_template_went_is_trimmed_later(store):
    _, form = add_version(store)
    store.templates.delete("quiz", EVERYONES)
    log_page(store, {"candidate": "700101"}, form)
    trim_rosters(store.database)
    assert stored(store) == ["Ann"]


def test_a_cache_forgets_a_template_that_another_process_deleted(store):
    version, cache = add_version(store)[0], TemplateCache(store.templates)
    held = cache.get(version.id)
    cache.forget_deleted()
    assert cache.get(version.id) is held
    store.templates.delete("quiz", EVERYONES)
    cache.forget_deleted()
    with pytest.raises(NotFound):
        cache.get(version.id)
