"""docs/python.md is true."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import openpyxl
import pytest

from app.cli.main import main
from model.nets.weights import Weights

PAGE = (Path(__file__).parents[1] / "docs/python.md").read_text("utf-8")
NAMES = [
    (module, *name)
    for module, names in re.findall(r"^\| `([\w.]+)` \|(.*?)\|", PAGE, re.MULTILINE)
    for name in re.findall(r"`(\w+)(\(.*?\))?`", names)
]


def test_the_table_was_found():
    assert len({module for module, *_ in NAMES}) >= 15


@pytest.mark.parametrize(("module", "name", "parameters"), NAMES)
def test_each_name_is_where_the_page_says_with_its_parameters(module, name, parameters):
    found = getattr(import_module(module), name)
    assert callable(found)
    if parameters:
        assert f"({', '.join(inspect.signature(found).parameters)})" == parameters


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["sample"]) == 0
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})
    assert Weights.from_bytes((tmp_path / "mine.safetensors").read_bytes()).card.task == "digit"
    assert openpyxl.load_workbook("marks.xlsx")["Sheets"].max_row == 2
