import re
import subprocess
import sys

import pytest

from tests.support.commands import commands
from tests.support.processes import ROOT


def test_help_imports_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "app.cli"]
    shown = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "predict" in shown.stdout
    imported = set(re.findall(r"\| +(\w+)$", shown.stderr, re.MULTILINE))
    assert "typer" in imported
    assert not imported & {"jax", "numpy", "sqlalchemy", "fastapi", "pydantic", "httpx"}


@pytest.mark.parametrize("name", dict(commands()))
def test_every_command_is_in_the_manual_and_its_help_explains_every_flag(name, inkdigit):
    assert inkdigit(f"{name} --help").status == 0
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert f"inkdigit {name}" in manual
    for parameter in dict(commands())[name].params:
        if parameter.opts[0].startswith("-"):
            assert parameter.help and not parameter.hidden, parameter.opts


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("predcit", 2, "No such command"),
        ("predict", 2, "`inkdigit predict --help`"),
        ("serve --port many", 2, "--port"),
        ("models list --json --csv", 2, "not both"),
        ("predict x.png --batch monday", 2, "add --url"),
        ("predict x.png --min-confidence 95", 1, "--min-confidence: Input should be less"),
        ("read x.png --regions absent.json", 1, "absent.json: No such file"),
        ("train slow", 1, "Choose from: quick"),
        ("backup out.backup", 1, "no inkdigit database"),
    ],
)
def test_a_failure_is_one_line(line, status, words, inkdigit):
    outcome = inkdigit(line)
    assert words in outcome.failure
    assert (outcome.status, outcome.out) == (status, "")


def test_a_bad_setting_is_named(inkdigit, monkeypatch):
    monkeypatch.setenv("INKDIGIT_PORT", "eighty")
    assert "INKDIGIT_PORT" in inkdigit("serve").failure


def test_the_version_is_shown(inkdigit):
    assert re.fullmatch(r"inkdigit \d+\.\d+\S*\n", inkdigit("--version").out)


def loaded_by(modules):
    program = f"import sys, {modules}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_reading_one_file_imports_nothing_slow_that_it_does_not_need():
    loaded = loaded_by("app.cli.main, app.cli.flags, app.cli.results")
    assert "model.reading.recogniser" in loaded
    slow = "alembic fastapi httpx matplotlib optax scipy.fft scipy.special scipy.sparse xlsxwriter"
    assert not loaded & set(slow.split())


def test_reading_with_no_service_imports_no_database_and_no_http():
    loaded = loaded_by("inkdigit, app.cli.main, app.cli.results, app.cli.batches")
    assert "model.pages.reader" in loaded
    assert not loaded & {"sqlalchemy", "alembic", "fastapi", "httpx"}


def test_the_service_starts_without_the_parts_of_scipy_that_only_pages_need():
    loaded = loaded_by("app.api.factory")
    assert "model.pages.tables.fields" in loaded
    assert not loaded & {"scipy.fft", "scipy.ndimage", "scipy.sparse", "scipy.spatial"}
