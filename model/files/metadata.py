"""Take the metadata out of an image file, so that no flaw in it can cost the picture.

Pillow parses profiles, notes and resolutions while it opens a file, and gives up on a bad one.
All that we want of them is which way is up.
"""

import struct
from collections.abc import Iterator

_PNG_NOTES = (b"iCCP", b"tEXt", b"zTXt", b"iTXt", b"eXIf")
_JPEG_NOTES = {*range(0xE1, 0xEE), 0xEF, 0xFE}  # APP0 and APP14 say how the colours are coded
_START_OF_SCAN = 0xDA
_RESOLUTIONS, _TEXT, _UNUSED_TAG = (282, 283), 2, 65000
_MOST_PARTS = 20_000  # of one file; any beyond are left in


def split_metadata(data: bytes) -> tuple[bytes, bytes | None]:
    """The file without it, and the EXIF block that a JPEG or PNG held."""
    if data.startswith(b"\xff\xd8"):
        notes = list(_jpeg_notes(data))
        blocks = (data[a + 4 : b] for a, b in notes if data.startswith(b"Exif\0\0", a + 4))
    elif data.startswith(b"\x89PNG"):
        notes = list(_png_notes(data))
        blocks = (data[a + 8 : b - 4] for a, b in notes if data.startswith(b"eXIf", a + 4))
    else:
        return _without_resolutions_as_text(data), None
    edges = [0, *(edge for note in notes for edge in note), len(data)]
    bare = b"".join(data[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    return bare, next(blocks, None)


def _jpeg_notes(data: bytes) -> Iterator[tuple[int, int]]:
    start = 2
    for _ in range(_MOST_PARTS):
        marker = data[start : start + 2]
        if len(marker) < 2 or marker[0] != 0xFF or marker[1] in (_START_OF_SCAN, 0xFF):
            return
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if marker[1] in _JPEG_NOTES:
            yield start, end
        start = end


def _png_notes(data: bytes) -> Iterator[tuple[int, int]]:
    start = 8
    for _ in range(_MOST_PARTS):
        if start >= len(data):
            return
        end = start + 12 + int.from_bytes(data[start : start + 4])
        name = data[start + 4 : start + 8]
        if name in _PNG_NOTES or (name == b"pHYs" and end - start != 21):
            yield start, end
        start = end


def _without_resolutions_as_text(data: bytes) -> bytes:
    """A TIFF's tags cannot be cut out, so such a one is given a number that means nothing."""
    order = {b"II*\0": "<", b"MM\0*": ">"}.get(data[:4])
    if order is None:
        return data
    flawed = [
        place
        for place in _tiff_entries(data, order)
        if (entry := struct.unpack_from(f"{order}HH", data, place))[0] in _RESOLUTIONS
        and entry[1] == _TEXT
    ]
    if not flawed:
        return data
    mended = bytearray(data)
    for place in flawed:
        struct.pack_into(f"{order}H", mended, place, _UNUSED_TAG)
    return bytes(mended)


def _tiff_entries(data: bytes, order: str) -> Iterator[int]:
    link, seen = 4, 0
    while link + 4 <= len(data) and seen < _MOST_PARTS:
        [start] = struct.unpack_from(f"{order}I", data, link)
        if not 0 < start < len(data) - 2:
            return
        [count] = struct.unpack_from(f"{order}H", data, start)
        link, seen = start + 2 + 12 * count, seen + count + 1
        yield from range(start + 2, min(link, len(data) - 4), 12)
