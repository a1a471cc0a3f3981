import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support.samples import PIXELS, always, picture


@pytest.fixture(autouse=True)
def two_versions(inkdigit):
    for digit in (3, 4):
        Path(f"{digit}.safetensors").write_bytes(always(digit))
        assert inkdigit(f"models import own {digit}.safetensors").status == 0


def live_digit(inkdigit):
    Path("seven.png").write_bytes(picture())
    return inkdigit("predict seven.png --model own --json").json[0]["digit"]


def test_promoting_changes_what_answers_and_says_the_way_back(inkdigit):
    assert live_digit(inkdigit) == 3
    assert "inkdigit models promote own:1" in inkdigit("models promote own:2").out
    assert live_digit(inkdigit) == 4
    listed = {row[0]: row[2] for row in inkdigit("models list --csv").rows}
    assert (listed["lenet5:1"], listed["own:1"], listed["own:2"]) == ("live", "", "live")
    assert "own:2" in inkdigit("models promote own").failure


def test_a_version_that_got_worse_takes_force(inkdigit):
    Path("worse.safetensors").write_bytes(always(5, got_worse=True))
    assert "does worse" in inkdigit("models import own worse.safetensors").out
    assert "force" in inkdigit("models promote own:3").failure
    assert inkdigit("models promote own:3 --force").status == 0
    assert live_digit(inkdigit) == 5


def test_export_gives_back_the_same_bytes_and_overwrites_only_when_asked(inkdigit):
    file = Path("own-1.safetensors")
    assert inkdigit("models export own").status == 0
    assert "--overwrite" in inkdigit("models export own:2 --output", file).failure
    assert file.read_bytes() == always(3)
    assert inkdigit("models export own:2 --overwrite --output", file).status == 0
    assert file.read_bytes() == always(4)


def test_export_to_onnx(inkdigit):
    assert inkdigit("models export lenet5 --onnx").status == 0
    session = onnxruntime.InferenceSession("lenet5-1.onnx")
    assert session.run(["digit"], {"pixels": np.array([PIXELS], np.uint8)})[0].tolist() == [1]


def test_a_failed_export_leaves_no_file(inkdigit, monkeypatch):
    assert "Only the digit networks" in inkdigit("models export reader --onnx").failure
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "model.nets.onnx_export")
    assert "pip install onnx" in inkdigit("models export own --output own.onnx").failure
    assert not list(Path().glob("*onnx*"))


def test_a_damaged_file_is_not_imported(inkdigit):
    Path("half.safetensors").write_bytes(always(5)[:999])
    assert "damaged" in inkdigit("models import own half.safetensors").failure


def test_a_backup_brings_back_what_was_live(inkdigit):
    assert inkdigit("backup monday.backup").status == 0
    assert "--overwrite" in inkdigit("backup monday.backup").failure
    inkdigit("models promote own:2")
    assert "--overwrite" in inkdigit("restore monday.backup").failure
    assert live_digit(inkdigit) == 4
    assert inkdigit("restore monday.backup --overwrite").status == 0
    assert live_digit(inkdigit) == 3
