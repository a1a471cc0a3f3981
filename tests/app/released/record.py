"""Has an earlier commit write a database, and notes what that commit says is in it.

    cd CHECKOUT && PYTHONPATH=. python THIS_FILE FOLDER/COMMIT

files.tar.xz holds such folders for 1e0f8eb (schema 0001) and df1e66d (schema 0002). The imports
are those commits', not today's.
"""

import hashlib
import json
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from app.worker import train_here
from starlette.testclient import TestClient

from app import bootstrap
from app.api.factory import create_app
from app.cli.main import main
from app.settings import Settings
from model.pretrained import shipped
from model.training.events import PassDone
from tests.support import samples

REGIONS = {"score": {"box": [0, 0, 350, 280]}, "table": {"box": [400, 0, 250, 280], "length": 4}}
FORM = samples.picture(samples.SEVENTY_ONE + samples.shifted(samples.SEVEN, 200, 0), (700, 280))
LISTS = ("predictions", "review", "batches", "statistics", "jobs", "datasets")


def record(folder, has_inbox):
    settings = Settings(home=tempfile.mkdtemp(), default_model="nnet-16-5", offline=True)
    wanted = ("nnet-16-5", "reader") if has_inbox else ("nnet-16-5",)  # to keep the files small
    with ExitStack() as stack:
        few = {name: shipped()[name] for name in wanted}
        stack.enter_context(patch.object(bootstrap, "shipped", lambda: few))
        train(settings, folder)
        http = stack.enter_context(TestClient(create_app(settings), "http://localhost/api/v1"))
        use(http, reads=has_inbox)
        with ExitStack() as unfiled:
            if has_inbox:
                unfiled.enter_context(patch("app.store.inbox.Inbox.file"))
                time.sleep(1)
            for batch in ("digits", "late", "late", None):
                body = {"strokes": samples.SEVEN, "batch": batch, "min_confidence": 1}
                http.post("predict", json=body).raise_for_status()
            http.post("predict", content=samples.picture()).raise_for_status()
            with patch.dict("os.environ", INKDIGIT_HOME=str(settings.home)):
                assert main(["backup", str(folder / "inkdigit.backup")]) == 0
            for file in settings.home.glob("inkdigit.db*"):  # as `kill -9` would leave them
                shutil.copy(file, folder)
        notes = {"replies": replies(http)}
    (folder / "notes.json").write_text(json.dumps(notes, indent=1))


def train(settings, folder):
    """A job that succeeded, and one that was handed back after its first pass."""
    from app.planning import plan_job

    overrides = {"model": "own", "passes": 2, **samples.SMALL_NET}
    job = train_here(settings, "quick", overrides)
    store = bootstrap.open_store(settings)
    (folder / "own.safetensors").write_bytes(store.models.file(job.model))
    lease = store.leases.add_and_claim(plan_job(store, "quick", overrides), "worker", 60)
    store.leases.record_pass(lease, PassDone(1, 2, 0.5, 0.2, None, 1.0, checkpoint=b"half"))
    store.leases.release(lease)
    store.close()


def use(http, reads):
    http.post("datasets", content=json.dumps({"label": "7", "strokes": samples.SEVEN}))
    files = [("file", (f"Zoë.{kind}", samples.picture(format=kind))) for kind in ("png", "jpeg")]
    results = http.post("predict/batch?batch=digits", files=files).json()["results"]
    http.put(f"predictions/{results[0]['id']}/label", json={"label": "1"}).raise_for_status()
    for name in ("a.png", "a.png", "=b.png") if reads else ():
        options = {"options": json.dumps({"regions": REGIONS, "batch": "forms"})}
        fields = http.post("read", files={"file": (name, FORM)}, data=options).json()["regions"]
    if reads:
        http.put(f"predictions/{fields['table']['id']}/label", json={"label": "0007"})
        http.post("read?batch=forms", json={"strokes": samples.SEVENTY_ONE}).raise_for_status()


def replies(http):
    found = {path: http.get(path).json() for path in LISTS}
    paths = ["predictions?format=csv"]
    paths += [f"sheets?batch={batch['name']}" for batch in found["batches"]["items"]]
    found |= {path: http.get(path).text for path in paths}
    paths = [f"predictions/{e['id']}" for e in found["predictions"]["items"]]
    paths = [f"{path}/{part}" for path in paths for part in ("frame", "ink")]
    return found | {path: hashlib.sha256(http.get(path).content).hexdigest() for path in paths}


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    record(Path(sys.argv[1]), has_inbox=Path("app/store/inbox.py").exists())
