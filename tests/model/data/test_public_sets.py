import json

import numpy as np
import pytest

from model.data import public_sets

TURN = np.linspace(0, 2 * np.pi, 30)
STROKES = {
    "slash": [[6, 0], [3, 5], [0, 10]],
    "L": [[3, 0], [0, 10], [9, 9]],
    "four in one stroke": [[2, 0], [0, 6], [6, 5], [7, 1], [6, 10]],
    "ring": np.column_stack([np.sin(TURN), np.cos(TURN)]).tolist(),
    "eight": np.column_stack([np.sin(2 * TURN), np.cos(TURN)]).tolist(),
}


@pytest.mark.parametrize(
    ("label", "stroke", "kept"),
    [
        ("0", "slash", False),
        ("1", "slash", True),
        ("4", "L", False),
        ("4", "four in one stroke", True),
        ("8", "ring", False),
        ("8", "eight", True),
        ("0", "ring", True),
    ],
)
def test_part_of_a_digit_under_the_wholes_label_is_skipped(tmp_path, label, stroke, kept):
    (tmp_path / "set.jsonl").write_text(json.dumps({"label": label, "strokes": [STROKES[stroke]]}))
    assert len(public_sets.read(tmp_path, "set.jsonl")) == kept
