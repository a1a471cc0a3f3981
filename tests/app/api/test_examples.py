"""The examples of docs/api.md, run as they stand."""

import json
import os
import re
import subprocess
import sys

import openpyxl
import pytest
from uv import find_uv_bin

from model.synthesis.pages import form_page
from model.synthesis.sample_files import as_pdf
from tests.support.forms import sheet, template
from tests.support.in_process import ListeningService
from tests.support.keys import issue
from tests.support.processes import ROOT
from tests.support.replies import ok
from tests.support.requirements import program
from tests.support.samples import picture

GENERATOR = "openapi-python-client==0.29.1"
MORE_PYTHON = """
from inkdigit_client.api.log import get_frame
from inkdigit_client.api.recognition import predict
from inkdigit_client.api.templates import export_template

drawing = models.PredictRequest(strokes=[[[10, 10], [70, 10], [35, 100]]])
preview = predict.sync(client=client, body=drawing, log=False, frame=True)
assert (preview.digit, preview.id, len(preview.frame)) == (7, None, 28)
logged = predict.sync(client=client, body=drawing)
assert get_frame.sync(logged.id, client=client).payload.read(4) == b"\\x89PNG"
assert export_template.sync("quiz", client=client).payload.read(2) == b"PK"
assert b"needs_review" in export_own_sheets.sync(document.id, client=client).payload.read()
assert get_document.sync("none", client=client).code == "not_found"
"""


@pytest.fixture(scope="module")
def listening(tmp_path_factory):
    with ListeningService(tmp_path_factory.mktemp("examples"), admin_key="secret") as service:
        service.start_worker()
        yield service


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    regions = {name: {"box": region.box} for name, region in template().regions.items()}
    (folder / "sample").mkdir()
    (folder / "sample/form.json").write_text(json.dumps({"regions": dict([regions.popitem()])}))
    (folder / "sample/form.png").write_bytes(form_page(filled=False).encoded())
    (folder / "sample/scans.pdf").write_bytes(as_pdf([sheet(1)]))
    (folder / "seven.png").write_bytes(picture())
    return folder


def example(language):
    page = (ROOT / "docs/api.md").read_text()
    [code] = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    return code


def run(command, folder, **variables):
    environment = os.environ | variables | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_does_the_jobs(command, listening, folder):
    key = issue(listening.http)
    printed = run(command, folder, URL=listening.url, KEY=key["secret"])
    assert "labelled" in printed
    assert openpyxl.load_workbook(folder / "marks.xlsx").active.max_row == 2
    (folder / "marks.xlsx").unlink()
    left = ok(listening.http.get("/api/v1/predictions", params={"key": key["id"]}))["items"]
    assert left and "alice" not in {entry["reference"] for entry in left}


def test_curl(listening, folder):
    program("curl")
    assert_does_the_jobs(["bash", "-ec", example("bash")], listening, folder)


def test_javascript(listening, folder):
    node = [program("node", "nodejs"), "--input-type=module", "--eval", example("js")]
    assert_does_the_jobs(node, listening, folder)


def test_a_generated_python_client(listening, folder):
    (folder / "openapi.json").write_bytes(listening.http.get("/openapi.json").content)
    (folder / "generator.yml").write_text("post_hooks: []")  # it would only format the code
    options = "--path openapi.json --config generator.yml --meta none --fail-on-warning"
    generate = [find_uv_bin(), "tool", "run", GENERATOR, "generate", *options.split()]
    run([*generate, "--output-path", "inkdigit_client"], folder)
    python = [sys.executable, "-c", example("python") + MORE_PYTHON]
    assert_does_the_jobs(python, listening, folder)
