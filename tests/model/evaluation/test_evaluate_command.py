import json

import pytest
from PIL import Image

from app.cli.main import main
from model.data import mnist
from model.pretrained import INK_FINDER
from tests.support.samples import ONE, SEVEN, always, picture

PICTURES = ("confusion.png", "rejection.png", "mistakes.png")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INKDIGIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("INKDIGIT_OFFLINE", "1")
    for name in ("INKDIGIT_MNIST_DIR", "INKDIGIT_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "sevens.safetensors").write_bytes(always(7))


@pytest.fixture
def labelled(tmp_path):
    def write(*rows):
        folder = tmp_path / "set"
        folder.mkdir()
        for number, (_, strokes) in enumerate(rows):
            (folder / f"{number}.png").write_bytes(picture(strokes))
        lines = (f"{number}.png,{label}\n" for number, (label, _) in enumerate(rows))
        (folder / "labels.csv").write_text("file,label\n" + "".join(lines))
        return "set"

    return write


def test_no_ink_counts_as_wrong_and_other_labels_are_kept_apart(labelled, tmp_path, capsys):
    rows = [("7", SEVEN)] * 3 + [("1", ONE), ("7", []), ("x", SEVEN), ("07", [])]
    assert main(["evaluate", "sevens.safetensors", labelled(*rows), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)

    assert (report["samples"], report["error"], report["no_ink"]) == (5, 0.4, ["4.png"])
    assert (report["accepted"], report["wrong_among_accepted"]) == (0.8, 0.25)
    assert report["non_digits"] == {"samples": 2, "accepted": 1}
    assert [row[7] for row in report["confusion"]] == [0, 1, 0, 0, 0, 0, 0, 3, 0, 0]
    assert [(m["name"], m["label"], m["answer"]) for m in report["mistakes"]] == [("3.png", 1, 7)]
    assert report["rejection"] == [{"rejected": 0, "error": 0.4}, {"rejected": 0.2, "error": 0.25}]
    assert json.loads((tmp_path / "evaluation/report.json").read_text()) == report
    for name in PICTURES:
        assert Image.open(tmp_path / "evaluation" / name).convert("L").getextrema() == (0, 255)


def test_a_set_with_no_ink_at_all_is_all_wrong(labelled, capsys):
    assert main(["evaluate", "sevens.safetensors", labelled(("7", [])), "--output", "a/b"]) == 0
    assert ["Error", "100.00%"] in [line.split() for line in capsys.readouterr().out.splitlines()]


def test_a_registered_model_is_measured_on_mnists_test_split(monkeypatch, capsys):
    monkeypatch.setattr(mnist, "download", lambda *_: iter(()))
    monkeypatch.setattr(mnist, "load", lambda _, split: {"test": mnist.sample()[:100]}[split])
    assert main(["evaluate", "nnet-16-5:1", "mnist", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["set"], report["samples"]) == ("mnist_test", 100) and report["error"] < 0.2


@pytest.mark.parametrize(
    ("model", "labelled_set", "message"),
    [
        ("nobody", "set", "nobody"),
        ("absent.safetensors", "set", "No such file"),
        ("sevens.safetensors", "absent.zip", "Give `mnist`, or the path"),
        ("sevens.safetensors", "mnist", "INKDIGIT_MNIST_DIR"),
        ("sevens.safetensors", "set", "no single digit"),
        (str(INK_FINDER), "set", "choose a digit model"),
    ],
)
def test_a_failure_is_one_clear_line(labelled, tmp_path, capsys, model, labelled_set, message):
    labelled(("12", SEVEN))
    assert main(["evaluate", model, labelled_set]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "evaluation").exists()


@pytest.mark.parametrize("more", ["set", "--baseline=.", "--digits-only=set", "--method=sdnn"])
def test_a_digit_model_refuses_what_is_for_a_reader(capsys, more):
    assert main(["evaluate", "sevens.safetensors", "set", more]) == 2
    assert "are for a reader" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["report.json", *PICTURES])
def test_a_file_is_replaced_only_when_asked(labelled, tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    command = ["evaluate", "sevens.safetensors", labelled(("7", [])), "--output", "."]
    before = sorted(tmp_path.iterdir())
    assert main(command) == 1
    assert f"{name} exists already" in capsys.readouterr().err
    assert (sorted(tmp_path.iterdir()), (tmp_path / name).read_text()) == (before, "mine")
    assert main([*command, "--overwrite"]) == 0
    assert (tmp_path / name).read_bytes() != b"mine"
