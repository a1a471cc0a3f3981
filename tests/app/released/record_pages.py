"""Has release 0bdc14f store templates, documents and keys, and notes what it says is there.

    cd CHECKOUT && PYTHONPATH=. python THIS_FILE FOLDER/0bdc14f
    tar -C FOLDER -cJf pages.tar.xz 0bdc14f

The imports are that commit's, not today's. Every picture is generated. To keep the files small,
the stored `reader` is a tiny untrained net, while the shipped one does the reading.
"""

import base64
import hashlib
import io
import json
import shutil
import sys
import tempfile
import zipfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from app import bootstrap
from app.cli.main import main
from app.store.models import Models
from model.nets.weights import Card, Weights
from model.pretrained import shipped
from model.synthesis.pages import Page, form_page, table_page
from model.synthesis.sample_files import as_pdf, sample_template
from tests.support import samples
from tests.support.forms import finished_document
from tests.support.in_process import LocalService
from tests.support.replies import ok

BLANK = Page(np.full((877, 620, 3), 250, np.uint8), {})
LISTS = ("batches", "statistics", "templates", "documents", "piles", "keys")
STYLES = ("csv", "csv&values=true", "json")


def record(folder):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store_a_small_reader(stack, home)
        service = stack.enter_context(LocalService(home, default_model="nnet-16-5"))
        keys = issue_keys(http := service.http)
        with ExitStack() as working:
            with patch.object(service, "callback", working.callback):
                service.start_worker()
            use(http, keys, folder)
        post(http, "waiting", [("late.pdf", as_pdf([BLANK, BLANK]))], template="marks")
        notes = {"keys": keys, "replies": replies(http)}
        with patch.dict("os.environ", INKDIGIT_HOME=str(home)):
            assert main(["backup", str(folder / "inkdigit.backup")]) == 0
        for name in ("inkdigit.db", "inkdigit.db-wal"):  # as `kill -9` would leave them
            shutil.copy(home / name, folder)
    (folder / "notes.json").write_text(json.dumps(notes, indent=1))


def store_a_small_reader(stack, home):
    real, load = Weights.from_bytes(shipped()["reader"].read_bytes()), Models.weights
    net = real.card.architecture.model_copy(update={"maps": (4,) * 6})
    zeros = {name: np.zeros(shape, np.float32) for name, shape in net.shapes().items()}
    small = home / "reader.safetensors"
    small.write_bytes(Weights(Card(architecture=net, framing="strip"), zeros).to_bytes())
    few = {"nnet-16-5": shipped()["nnet-16-5"], "reader": small}

    def weights(models, version):
        return real if version.name == "reader" else load(models, version)

    stack.enter_context(patch.object(bootstrap, "shipped", lambda: few))
    stack.enter_context(patch.object(Models, "weights", weights))


def issue_keys(http):
    """Returns their secrets by name. From here on, `http` is the admin."""
    keys = {}
    for name in ("admin", "reviewer", "client", "revoked"):
        role = "client" if name == "revoked" else name
        key = ok(http.post("/api/v1/keys", json={"name": name, "role": role}), 201)
        keys[name] = key["secret"]
        http.headers["Authorization"] = f"Bearer {keys['admin']}"
    http.delete(f"/api/v1/keys/{key['id']}").raise_for_status()
    return keys


def use(http, keys, folder):
    sheets = [form_page(1), form_page(2, miscount=10), form_page(3)]
    ids = [page.fields["candidate"].text for page in (*sheets, form_page(4))]
    names = ("Zoë", "=Bo", "Åsa, Jr", "Absent")
    roster = "id,name\n" + "".join(f'{id},"{name}"\n' for id, name in zip(ids, names, strict=True))
    ok(http.post("/api/v1/templates?name=marks", content=plain(sample_template()).to_bytes()), 201)
    ok(http.post("/api/v1/templates/marks/rosters?region=candidate", content=roster.encode()), 201)
    (folder / "marks.ink").write_bytes(http.get("/api/v1/templates/marks/file").content)
    (folder / "sheet.png").write_bytes(scan(sheets[2]))

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr("Übung 3.png", scan(sheets[2]))
        files.writestr("notes.txt", "no picture")
    back = table_page(5, rows=3, columns=3)
    scans = [("scans.pdf", as_pdf([*sheets[:2], BLANK, back])), ("more.zip", archive.getvalue())]
    finish(http, post(http, "class 7b", scans, template="marks"))

    regions = {name: {"box": back.fields[name].box} for name in ("r2c2", "r1c1")}
    image = base64.b64encode(scan(back)).decode()
    made = {"name": "back", "regions": regions, "image": image}
    ok(http.post("/api/v1/templates", json=made), 201)
    both = [("both.pdf", as_pdf([sheets[0], back, sheets[2]]))]
    finish(http, post(http, "two pages", both, template=["marks:1", "back"]))

    client = {"headers": {"Authorization": f"Bearer {keys['client']}"}}
    merged = [("list.png", scan(table_page(6, rows=4, columns=4, merged=True)))]
    columns = json.dumps({"2": {"format": "decimal", "max": 50}})
    finish(http, post(http, "tables", merged, client, tables=True, columns=columns))

    bare = {"regions": json.dumps(regions), "batch": "regions"}
    for name, page in (("a.png", back), ("=b.png", table_page(7, rows=3, columns=3))):
        ok(http.post("/api/v1/read", files={"file": (name, scan(page))}, data=bare, **client))
    ok(http.post("/api/v1/read?batch=regions", json={"strokes": samples.SEVENTY_ONE}))
    ok(http.post("/api/v1/predict?batch=digits", json={"strokes": samples.SEVEN}))
    label(http, keys)


def label(http, keys):
    def url(batch, region):
        entries = ok(http.get("/api/v1/predictions", params={"batch": batch, "limit": 99}))["items"]
        return f"/api/v1/predictions/{next(e['id'] for e in entries if e['region'] == region)}"

    reviewer = {"Authorization": f"Bearer {keys['reviewer']}"}
    for batch, region, body in (
        ("class 7b", "room", {"label": "100"}),
        ("class 7b", "room", {"label": "101", "reviewer": "Renée"}),
        ("class 7b", "q1", {"label": "25", "insist": True}),
        ("two pages", "r2c2", {"label": ""}),
        ("tables", "t1r3c2", {"label": "7,5"}),
        ("regions", "r1c1", {"label": "0007"}),
    ):
        ok(http.put(f"{url(batch, region)}/label", json=body, headers=reviewer))
    http.delete(url("two pages", "minutes")).raise_for_status()


def plain(template):
    """With the paper's grain taken out of its picture, which then takes little room."""
    picture = type(template.picture)(posterised(template.picture.grey), template.picture.scale)
    return template.of(picture, template.regions, template.sums)


def posterised(grey):
    return np.where(grey > 200, 255, grey // 64 * 64).astype(np.uint8)


def scan(page):
    Image.fromarray(posterised(page.pixels[..., 1])).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def post(http, batch, files, request=None, **options):
    sent = {"files": [("file", each) for each in files], "data": {"batch": batch, **options}}
    return ok(http.post("/api/v1/documents", **sent, **request or {}), 202)


def finish(http, document):
    finished_document(http, document["id"])


def replies(http):
    """By path: JSON as it is, CSV as text, and any other file as its SHA-256."""

    def get(path):
        reply = http.get(f"/api/v1/{path}").raise_for_status()
        if "json" in reply.headers["content-type"]:
            found[path] = reply.json()
        elif "csv" in reply.headers["content-type"]:
            found[path] = reply.text
        else:
            found[path] = hashlib.sha256(reply.content).hexdigest()
        return found[path]

    found = {}
    for path in (*LISTS, "predictions?format=csv", "review?limit=200", "changes?limit=200"):
        get(path)
    for batch in found["batches"]["items"]:
        for style in STYLES:
            get(f"sheets?batch={batch['name']}&format={style}")
    for template in found["templates"]["items"]:
        for part in ("file", "rosters"):
            get(f"templates/{template['id']}/{part}")
    for document in found["documents"]["items"]:
        for page in get(f"documents/{document['id']}")["pages"]:
            if http.get(f"/api/v1/pages/{page['id']}/picture").is_success:
                get(f"pages/{page['id']}/picture")
    for entry in get("predictions?limit=200")["items"]:
        parts = {"frame": entry["has_frame"], "ink": entry["has_ink"], "labels": entry["revision"]}
        for part in filter(parts.get, parts):
            get(f"predictions/{entry['id']}/{part}")
    return found


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    record(Path(sys.argv[1]))
