"""Flawed metadata is passed over, or named as the cause where Pillow will not open the file."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from model.errors import BadInput
from model.files.images import decode
from tests.support.handwriting import answer, page, photographed, saved, write

THREE = write(page(), "3", pen=9)
SHORT, ASCII, RATIONAL = 3, 2, 5
ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT, SOFTWARE = 274, 282, 283, 296, 305
TURNED = (ORIENTATION, SHORT, 1, b"\6")


def entry(tag, kind, count, value):
    return struct.pack("<HHI4s", tag, kind, count, value)


def exif(*entries):
    directory = struct.pack("<H", len(entries)) + b"".join(entry(*each) for each in entries)
    return b"Exif\0\0II*\0\x08\0\0\0" + directory + bytes(4)


def with_chunk(name, body, crc=None):
    png = saved(THREE)
    check = zlib.crc32(name + body) if crc is None else crc
    return (
        png[:33] + struct.pack(">I", len(body)) + name + body + struct.pack(">I", check) + png[33:]
    )


def with_segment(marker, body):
    jpeg = saved(THREE, "JPEG")
    return jpeg[:2] + bytes([0xFF, marker]) + struct.pack(">H", len(body) + 2) + body + jpeg[2:]


def tiff_with_resolution_as_text(unit):
    tiff = saved(THREE, "TIFF", resolution=72, resolution_unit=unit)
    start = tiff.index(struct.pack("<HHI", X_RESOLUTION, RATIONAL, 1))
    return tiff[:start] + entry(X_RESOLUTION, ASCII, 3, b"72") + tiff[start + 12 :]


def tiff_with_thumbnail(first):
    small = THREE.resize((32, 28))
    small.encoderinfo, large = {"tiffinfo": {254: 1}}, THREE.copy()
    large.encoderinfo = {"tiffinfo": {254: 0}}
    if first:
        return saved(small, "TIFF", tiffinfo={254: 1}, save_all=True, append_images=[large])
    return saved(large, "TIFF", save_all=True, append_images=[small])


def turned(format, *entries):
    return saved(THREE.transpose(Image.ROTATE_90), format, exif=exif(TURNED, *entries))


TEXT_RESOLUTION = (X_RESOLUTION, ASCII, 2, b"7"), (RESOLUTION_UNIT, SHORT, 1, b"\3")
FILES = {
    **{
        f"{format}, numeric software": lambda f=format: turned(f, (SOFTWARE, SHORT, 1, b"\7"))
        for format in ("JPEG", "PNG", "WEBP")
    },
    **{
        f"{format}, unparsable exif": lambda f=format: saved(THREE, f, exif=b"Exif\0\0nonsense")
        for format in ("JPEG", "PNG", "WEBP")
    },
    "jpeg, orientation as text": lambda: saved(
        THREE, "JPEG", exif=exif((ORIENTATION, ASCII, 2, b"1"))
    ),
    "jpeg, bad index of pictures": lambda: with_segment(0xE2, b"MPF\0nonsense"),
    "tiff, resolution as text": lambda: tiff_with_resolution_as_text(2),
    "tiff, turned": lambda: saved(THREE.transpose(Image.ROTATE_90), "TIFF", tiffinfo={274: 6}),
    "tiff, thumbnail after": lambda: tiff_with_thumbnail(first=False),
    "tiff, thumbnail before": lambda: tiff_with_thumbnail(first=True),
    "jpeg, turn only in xmp": lambda: saved(
        THREE, "JPEG", exif=exif(), xmp=b'tiff:Orientation="6"'
    ),
}
REFUSED = {
    "jpeg, resolution as text": lambda: turned("JPEG", *TEXT_RESOLUTION),
    "jpeg, empty resolution": lambda: turned(
        "JPEG", (X_RESOLUTION, ASCII, 1, b""), TEXT_RESOLUTION[1]
    ),
    "jpeg, short profile": lambda: with_segment(0xE2, b"ICC_PROFILE\0"),
    "jpeg, short photoshop block": lambda: with_segment(0xED, b"Photoshop 3.0\x008BIM\x03\xed"),
    "tiff, metric resolution as text": lambda: tiff_with_resolution_as_text(3),
    "png, large profile": lambda: saved(THREE, icc_profile=bytes(3_000_000)),
    "png, large note": lambda: with_chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(3_000_000))),
    "png, damaged note": lambda: with_chunk(b"tEXt", b"a\0b", crc=0),
    "png, short resolution": lambda: with_chunk(b"pHYs", b"\0"),
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_picture_comes_out_upright(kind):
    grey = decode(FILES[kind]()).grey
    assert grey.shape == THREE.size[::-1]
    assert np.abs(grey - np.asarray(THREE.convert("L"), float)).mean() < 1


@pytest.mark.parametrize("kind", REFUSED)
def test_a_file_that_pillow_will_not_open_is_refused_with_the_cause(kind):
    with pytest.raises(
        BadInput, match=r"its header or metadata could not be read \(.+\)"
    ) as refusal:
        decode(REFUSED[kind]())
    assert refusal.value.code == "damaged_image"


def rotated(photo):
    return photo.convert("RGBA").rotate(15, Image.BICUBIC, expand=True)


def in_a_window(photo):
    shadow = Image.new("L", (photo.width + 240, photo.height + 240))
    ImageDraw.Draw(shadow).rectangle((110, 130, photo.width + 130, photo.height + 150), 130)
    window = Image.new("RGBA", shadow.size)
    window.putalpha(shadow.filter(ImageFilter.GaussianBlur(30)))
    window.paste(photo, (120, 120))
    return window


def in_a_circle(photo):
    mask, photo = Image.new("L", photo.size), photo.convert("RGBA")
    ImageDraw.Draw(mask).ellipse((30, 10, 290, 270), 255)
    photo.putalpha(mask)
    return photo


@pytest.mark.parametrize("framed", [rotated, in_a_window, in_a_circle])
@pytest.mark.parametrize("photo", [THREE, photographed(THREE)], ids=["scan", "photo"])
def test_a_picture_with_clear_margins_is_read_by_its_colours(photo, framed):
    judgement = answer(framed(photo))
    assert (judgement.digit, judgement.verdict) == (3, "accepted")


def test_a_thick_stroke_of_many_colours_on_a_clear_canvas_is_still_ink():
    rainbow = Image.radial_gradient("L").resize(THREE.size).convert("RGBA")
    rainbow.putalpha(write(page(0, mode="L"), "3", pen=24, ink=255))
    assert answer(rainbow).digit == 3
