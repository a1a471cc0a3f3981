import io

import pytest
from PIL import Image, PngImagePlugin

from app.serving.requests import Submission


def png(side, note=None):
    info = PngImagePlugin.PngInfo()
    if note:
        info.add_text("note", note, zip=True)
    Image.new("1", (side, side)).save(file := io.BytesIO(), "PNG", pnginfo=info)
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "size"),
    [
        (png(28), "tiny"),
        (png(28, note="0" * 10**6), "small"),
        (png(500), "small"),
        (png(1001), "large"),
        (png(28)[:33] + png(1001)[8:], "large"),
    ],
    ids=["canvas", "compressed text", "crop", "page", "two headers"],
)
def test_a_png_is_sized_without_being_opened(file, size, monkeypatch):
    monkeypatch.delattr(Image, "open")
    assert Submission("image", file).size() == size
