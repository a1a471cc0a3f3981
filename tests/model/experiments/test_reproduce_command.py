import json
from pathlib import Path

import pytest

from app.cli.main import main
from model.digests import digest_of
from model.experiments.by_name import EXPERIMENTS
from model.experiments.outcome import ResultTable
from model.experiments.results_page import render_page
from model.nets.architecture import LeNet5, NNet
from model.nets.weights import Card
from model.pretrained import shipped
from model.training.recipe import Recipe

DOCS = Path(__file__).parents[3] / "docs"
RESULTS = Path(__file__).parents[3] / "benchmarks/results"
RENEW = "--output benchmarks/results --page benchmarks/results/README.md --overwrite"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INKDIGIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("INKDIGIT_OFFLINE", "1")
    monkeypatch.delenv("INKDIGIT_MNIST_DIR", raising=False)


def test_with_no_name_the_experiments_are_listed(capsys):
    assert main(["reproduce", "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)) == list(EXPERIMENTS)


def test_a_quick_run_needs_no_data_and_writes_its_table_plot_and_page(tmp_path, capsys):
    assert main(["reproduce", "shipped", "--quick", "--page", "new/page.md", "--json"]) == 0
    findings = json.loads(capsys.readouterr().out)["shipped"]
    assert findings == json.loads((tmp_path / "results/shipped.json").read_text())
    assert all(row["Test error"] < 0.15 for row in findings["tables"][0]["rows"])
    page = (tmp_path / "new/page.md").read_text("utf-8")
    assert "`inkdigit reproduce shipped --quick`" in page and "| lenet5 | 60,000 |" in page
    assert "(../results/shipped.png)" in page and (tmp_path / "results/shipped.png").exists()


@pytest.mark.parametrize(
    ("name", "message"), [("votez", "Choose from: shipped"), ("paper", "INKDIGIT_MNIST_DIR")]
)
def test_a_failure_is_one_clear_line(capsys, name, message):
    assert main(["reproduce", name]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("file", ["votes.json", "votes.png", "page.md"])
def test_a_file_in_the_way_is_refused_before_any_experiment_runs(tmp_path, capsys, file):
    (tmp_path / file).write_text("mine")
    # Were `paper` begun, it would fail for want of MNIST.
    assert main(["reproduce", "paper", "votes", "--output", ".", "--page", "page.md"]) == 1
    assert f"{file} exists already" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(file, "mine")]


def test_a_page_is_replaced_when_asked(tmp_path):
    (tmp_path / "page.md").write_text("mine")
    assert main(["reproduce", "--page", "page.md", "--overwrite"]) == 0
    assert (tmp_path / "page.md").read_text("utf-8").startswith("# Results")


def test_cells_are_written_by_their_kind():
    rows = [{"a": "x", "b": 0.0095, "c": 60_000}, {"b": (0.01, 0.02), "d": 0.0005}]
    assert ResultTable(rows=rows, formats={"d": "g"}).as_text() == [
        ["a", "b", "c", "d"],
        ["x", "0.95%", "60,000", ""],
        ["", "1.00% to 2.00%", "", "0.0005"],
    ]


def test_the_results_page_is_what_the_outputs_generate():
    page = (RESULTS / "README.md").read_text("utf-8")
    assert page == render_page(RESULTS, RESULTS), f"Run `inkdigit reproduce {RENEW}`."


def test_the_results_page_measured_the_files_that_ship():
    remedy = f"Run `inkdigit reproduce shipped rejection {RENEW}`."
    [table] = json.loads((RESULTS / "shipped.json").read_bytes())["tables"]
    for row in table["rows"]:
        assert digest_of(shipped()[row["Model"]].read_bytes()).startswith(row["SHA-256 begins"]), (
            remedy
        )


def test_every_option_and_card_field_is_documented():
    names = {name for model in (Recipe, LeNet5, NNet, Card) for name in model.model_fields}
    fixed = {"name", "summary", "duration", "source"}
    page = (DOCS / "training.md").read_text("utf-8")
    assert not [name for name in names - fixed if f"`{name}`" not in page]
