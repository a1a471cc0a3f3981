import io
import struct
import zipfile
import zlib

import pytest

from model.errors import BadInput, TooLarge
from model.files import archives
from model.files.archives import unpacked


def zipped(*names, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name in names:
            archive.writestr(name, b"contents")
    return file.getvalue()


def test_files_come_in_natural_order_without_litter():
    data = zipped(
        "p10.jpg", "P9.jpg", "a\\b.jpg", "a/", ".DS_Store", "__MACOSX/p9.jpg", "a/Thumbs.db"
    )
    assert [name for name, _ in unpacked(data)] == ["a/b.jpg", "P9.jpg", "p10.jpg"]


@pytest.mark.parametrize("stored", ["Zoë".encode(), "Zoë_".encode("cp437")])
def test_a_name_is_read_as_its_system_wrote_it(stored):
    [(name, _)] = unpacked(zipped("XXXX").replace(b"XXXX", stored))
    assert name.startswith("Zoë")


@pytest.mark.parametrize(
    ("named_when", "expected"), [("Иван", "Иван"), ("Пётр", "Иван".encode("cp866").decode("cp437"))]
)
def test_the_unicode_path_field_is_used_unless_the_member_was_renamed(named_when, expected):
    field = struct.pack("<BI", 1, zlib.crc32(named_when.encode("cp866"))) + named_when.encode()
    member = zipfile.ZipInfo("XXXX")
    member.extra = struct.pack("<HHBHH", 0x5455, 1, 0, 0x7075, len(field)) + field
    data = zipped(member).replace(b"XXXX", "Иван".encode("cp866"))
    assert list(unpacked(data)) == [(expected, b"contents")]


def test_a_member_that_is_damaged_or_oddly_packed_fails_alone():
    [(_, bad), (_, good)] = unpacked(zipped("a", "b").replace(b"contents", b"Contents", 1))
    [(_, odd)] = unpacked(zipped("a", method=zipfile.ZIP_BZIP2))
    assert ("damaged" in str(bad), good, "plain zip" in str(odd)) == (True, b"contents", True)


def test_a_zip_that_is_cut_short_empty_or_too_large_is_refused(monkeypatch):
    for data in (zipped("a")[:-30], zipped()):
        with pytest.raises(BadInput, match="zip"):
            next(unpacked(data))
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(TooLarge):
        next(unpacked(zipped("a", "b")))
