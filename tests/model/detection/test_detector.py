import numpy as np
import pytest

from model.arrays import corners_of
from model.detection import detector
from model.detection.window import Window
from tests.support.handwriting import page, write


def windows():
    """Cells with and without writing, among pictures that need another tile, zoom or polarity."""
    sheet = np.asarray(write(page(), "425", at=(30, 70), height=60))
    boxes = [(20, 55 + shift, 200, 90) for shift in range(9)] + [(20, 190, 200, 70)]
    cells = [Window.within(sheet, np.array(corners_of(box), float)) for box in boxes]
    speck = np.pad(sheet, [(600, 600)] * 2 + [(0, 0)] * (sheet.ndim - 2), mode="edge")
    return [Window.whole(~sheet), *cells[:5], Window.whole(speck), *cells[5:]]


@pytest.mark.parametrize("group_pixels", [1_000_000, 20_000])
def test_a_field_is_detected_alike_alone_and_among_others(group_pixels, monkeypatch):
    monkeypatch.setattr(detector, "_GROUP_PIXELS", group_pixels)
    detect = detector.shipped_detector().detect
    together = detect(windows())
    assert [len(found.lines) for found in together] == [1] * 11 + [0]
    assert [found.window.light_on_dark for found in together] == [True] + [False] * 11
    for found, window in zip(together, windows(), strict=True):
        [alone] = detect([window])
        assert found.ink == pytest.approx(alone.ink, abs=0.02)
        heights = [line.height for line in alone.lines]
        assert [line.height for line in found.lines] == pytest.approx(heights, rel=0.01)


def test_no_fields_give_no_detections():
    assert detector.shipped_detector().detect([]) == []
