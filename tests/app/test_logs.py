import json
import logging

import pytest

from app.logs import JsonFormatter, TextFormatter


@pytest.fixture
def record(local, caplog):
    caplog.set_level(logging.INFO, "app.access")
    local.http.get("/healthz")
    local.http.get("/%C3%A9%0A", headers={"X-Request-ID": "mine"})
    [record] = [record for record in caplog.records if record.name == "app.access"]
    return record


def test_a_request_is_one_line_of_json_and_a_sound_probe_is_none(record):
    [line] = JsonFormatter().format(record).splitlines()
    expected = {"message": "request", "method": "GET", "path": "/é\n", "status": 404}
    assert expected.items() <= json.loads(line).items()


def test_a_path_cannot_forge_a_line_of_text(record):
    assert TextFormatter().format(record).startswith(r"request GET /\xe9\n 404 ")
