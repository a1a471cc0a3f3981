import base64
import subprocess
import sys
from contextlib import closing

from app.store import Store
from tests.support.forms import GOOD, add_template, log_page
from tests.support.replies import metric, ok
from tests.support.samples import SEVEN, picture

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
SCHEMATHESIS = """import gc
gc.set_threshold(500_000)  # by default, collecting is much of its work
from schemathesis.cli import schemathesis
schemathesis()"""


def test_every_example_in_the_document_is_answered(local):
    paths = ok(local.http.get("/openapi.json"))["paths"]
    examples = [
        (path, example["value"])
        for path, operations in paths.items()
        for media in operations.get("post", {}).get("requestBody", {}).get("content", {}).values()
        for example in media.get("examples", {}).values()
    ]
    assert len(examples) >= 5
    for path, body in examples:
        ok(local.http.post(path.format(name="lenet5", version=1), json=body))


def test_schemathesis_finds_no_failure_and_no_reply_outside_the_schema(
    start_here, postgres, tmp_path, caplog
):
    # Its own service, with no worker for the jobs that it posts; on the stricter database.
    fuzzed = start_here(database_url=postgres.create_database(), admin_key="fuzz")
    for route in ("predict", "read"):
        ok(fuzzed.http.post(f"/api/v1/{route}", json={"strokes": SEVEN, "batch": "0"}))
    # Made-up names only ever find a 404, so these routes are given things that exist.
    template = add_template(fuzzed.http)
    document, spare = (
        ok(fuzzed.http.post("/api/v1/documents", params=asked, content=picture()), 202)
        for asked in ({"template": template, "batch": name} for name in ("pile", "spare"))
    )
    with closing(Store(fuzzed.settings.database)) as store:
        entry = store.predictions.get(log_page(store, GOOD, batch="pile")["q1"])
    small_page = base64.b64encode(picture()).decode()
    known = {
        "^[GP].*/templates/.name": {"path.name": template},
        "^GET .*/documents/": {"path.id": document["id"]},
        "^GET .*/pages/": {"path.id": entry.sheet},
        "^[GP].*/predictions/": {"path.id": entry.id},
        "^GET /api/v1/sheets": {"query.batch": "pile"},
        "^POST .*/(tables|templates|proposals|documents)$": {"body.image": small_page},
        # Or it would delete the things above, once it had seen them in replies.
        "^DELETE .*/.id": {"path.id": spare["id"]},
        "^DELETE .*/.name": {"path.name": add_template(fuzzed.http)},
        "^DELETE .*/predictions$": {"query.batch": "0"},
    }
    (tmp_path / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-name-regex = "{routes}"\n'
            f'parameters = {{ "{name}" = "{value}" }}\n'
            for routes, parameters in known.items()
            for name, value in parameters.items()
        )
    )
    ok(fuzzed.http.get("/openapi.json"))  # the first is slow, and schemathesis waits only 10 s
    command = [
        *(sys.executable, "-c", SCHEMATHESIS),
        *("run", f"{fuzzed.url}/openapi.json", "--checks", ",".join(CHECKS)),
        *("--phases", "examples,fuzzing", "--max-examples", "8", "--seed", "1"),
        *("--suppress-health-check", "all", "--request-timeout", "120"),
        *("--header", "Authorization: Bearer fuzz"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
    for route in ("templates/{name}", "documents/{id}/sheets", "pages/{id}", "sheets", "keys"):
        answered = {"route": f"/api/v1/{route}", "method": "GET", "status": "200"}
        assert metric(fuzzed.http, "inkdigit_requests_total", **answered), route
