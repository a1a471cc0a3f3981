"""The templates, pages, labels and keys that 0bdc14f stored (see record_pages.py) open whole."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

from app.store.backup import restore
from model.pages.templates.template import Template
from model.progress import finish
from tests.support.forms import finished_document
from tests.support.in_process import LocalService
from tests.support.released import copy_to_postgresql, restricted, unpack
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import SEVEN, unique
from tests.support.waiting import until

API = "/api/v1"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    archive = Path(__file__).with_name("pages.tar.xz")
    return unpack(archive, tmp_path_factory.mktemp("released")) / "0bdc14f"


@pytest.fixture(scope="module")
def notes(written):
    return json.loads((written / "notes.json").read_text())


@pytest.fixture
def opened(request, written, notes, tmp_path):
    """A service on what the release wrote, signed in with the admin's key that the release made."""
    source, kind = request.param.split(" in ")
    url = f"sqlite:///{tmp_path / 'inkdigit.db'}"
    if kind == "postgresql":
        url = request.getfixturevalue("postgres").create_database()
    if source == "backup":
        with (written / "inkdigit.backup").open("rb") as backup:
            finish(restore(url, backup))
    elif kind == "postgresql":
        copy_to_postgresql(written / "inkdigit.backup", "0008", url)
    else:
        for file in written.glob("inkdigit.db*"):
            shutil.copy(file, tmp_path)
    with LocalService(tmp_path, database_url=url) as service:
        service.http.headers.update(bearing(notes, "admin"))
        yield service


DATABASES = ["database in sqlite", "database in postgresql"]
BACKUPS = ["backup in sqlite", "backup in postgresql"]


def bearing(notes, key):
    return {"Authorization": f"Bearer {notes['keys'][key]}"}


def as_noted(reply):
    assert reply.is_success, reply.text
    if "json" in reply.headers["content-type"]:
        # The release did not give a failing sum's numbers.
        return json.loads(re.sub(r" is \d+, but total is \d+", " is not total", reply.text))
    if "csv" in reply.headers["content-type"]:
        return reply.text
    return hashlib.sha256(reply.content).hexdigest()


@pytest.mark.parametrize("opened", DATABASES + BACKUPS, indirect=True)
def test_every_reply_is_the_releases_and_every_key_keeps_its_rights(opened, notes):
    http = opened.http
    for path, then in notes["replies"].items():
        if not path.endswith("/file"):  # a template is now exported with its fields blanked
            assert restricted(as_noted(http.get(f"{API}/{path}")), then) == then, path
    for then in notes["replies"]["templates"]["items"]:
        exported = Template.from_bytes(http.get(f"{API}/templates/{then['id']}/file").content)
        assert (list(exported.size), list(exported.regions)) == (then["size"], [*then["regions"]])

    def batches(key):
        changes = ok(http.get(f"{API}/changes?limit=200", headers=bearing(notes, key)))["items"]
        return {change["entry"]["batch"] for change in changes if change["entry"]}

    assert batches("client") == {"tables", "regions"}
    assert batches("reviewer") == {"class 7b", "two pages", "tables", "regions", "digits"}
    refused(http.get(f"{API}/predictions", headers=bearing(notes, "revoked")), 401)
    del http.headers["Authorization"]
    refused(http.post(f"{API}/predict", json={"strokes": SEVEN}), 401)


@pytest.mark.parametrize("opened", DATABASES, indirect=True)
def test_work_goes_on_where_the_release_left_it(opened, notes, written):
    http, batch = opened.http, {"batch": "class 7b"}

    def sheets():
        return ok(http.get(f"{API}/sheets", params=batch | {"format": "json"}))["sheets"]

    opened.start_worker()
    [waiting] = ok(http.get(f"{API}/documents?batch=waiting"))["items"]
    assert [page["state"] for page in finished_document(http, waiting["id"])["pages"]] == [
        "blank"
    ] * 2

    # The batch still knows the file, and the form that it was read with.
    again = {"file": ("again.png", (written / "sheet.png").read_bytes())}
    sent = ok(http.post(f"{API}/documents", files=again, data=batch | {"template": "marks"}), 202)
    assert sent["duplicates"] == ["again.png"]

    fields = sheets()[0]["fields"]
    label = f"{API}/predictions/{fields['q1']['id']}/label"
    assert (
        "out of range"
        in refused(http.put(label, json={"label": "21", "check": True}), 422)["detail"]
    )
    assert http.delete(f"{API}/predictions/{fields['room']['id']}").status_code == 204
    assert http.get(f"{API}/pages/{fields['room']['page']}/picture").is_success

    assert http.delete(f"{API}/templates/marks").status_code == 204
    names = [sheet["details"].get("name") for sheet in sheets()]
    assert list(filter(None, names)) == ["Zoë", "=Bo", "Åsa, Jr"]


@pytest.mark.parametrize("opened", DATABASES[:1], indirect=True)
def test_the_releases_pages_are_read_again_with_their_labels(opened, fake_reader):
    http, path = opened.http, f"{API}/batches/class 7b/reread"

    def labelled():
        asked = {"batch": "class 7b", "reviewed": True}
        return ok(http.get(f"{API}/predictions", params=asked))["items"]

    before = labelled()
    ok(http.post(path), 202)
    opened.start_worker()
    until(lambda: ok(http.get(path))["state"] == "done", "the batch to be read again")
    assert ok(http.get(path))["unchanged"] == []
    assert labelled() == before != []


def test_a_template_file_keeps_its_fields_sums_and_roster_and_finds_its_sheet(
    written, notes, local
):
    http, name = local.http, unique("marks")
    [then] = [t for t in notes["replies"]["templates"]["items"] if t["version"] == 2]
    file = (written / "marks.ink").read_bytes()
    now = ok(http.post(f"{API}/templates", params={"name": name}, content=file), 201)
    for part in ("size", "regions", "sums", "rosters"):
        assert restricted(now[part], then[part]) == then[part]
    rosters = notes["replies"][f"templates/{then['id']}/rosters"]
    assert restricted(ok(http.get(f"{API}/templates/{name}/rosters")), rosters) == rosters

    asked = {"template": name, "batch": name}
    ok(http.post(f"{API}/read", params=asked, content=(written / "sheet.png").read_bytes()))
    [row] = csv_rows(http.get(f"{API}/sheets", params={"batch": name}))
    assert (row["candidate"], row["name"], row["total"]) == ("085649", "Åsa, Jr", "73")
