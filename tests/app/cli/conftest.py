import csv
import io
import json
import shutil
from dataclasses import dataclass

import pytest

from app.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        assert self.out.startswith("\ufeff")
        return list(csv.reader(io.StringIO(self.out[1:], newline="")))

    @property
    def failure(self):
        """The one line that a failure prints."""
        assert self.status != 0
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def inkdigit(request, tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in an empty folder and with a new home.

    Beside the fixture `service`, that home has the service's `admin.key`.
    """
    if "service" in request.fixturenames:
        (tmp_path / ".home").mkdir()
        shutil.copy(request.getfixturevalue("service").home / "admin.key", tmp_path / ".home")
    monkeypatch.setenv("INKDIGIT_HOME", str(tmp_path / ".home"))
    monkeypatch.setenv("INKDIGIT_OFFLINE", "true")
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        return Outcome(status, *capsys.readouterr())

    return run
