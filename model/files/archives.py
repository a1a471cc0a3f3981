"""The files in a zip, as the file managers of every system make them."""

import io
import re
import shutil
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from model.errors import BadInput, TooLarge
from model.limits import MAX_DOCUMENT_BYTES, MAX_PAGES

MAX_UNPACKED_BYTES = 2 * MAX_DOCUMENT_BYTES
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"PK\5\6"))


def unpacked_size(data: bytes) -> int:
    """The most bytes that `unpacked` can give. A file that is no sound zip has its own size."""
    if is_zip(data):
        with suppress(BadInput):
            return sum(member.file_size for member in _open(data).infolist())
    return len(data)


def unpacked(data: bytes) -> Iterator[tuple[str, bytes | BadInput]]:
    """Each file by its path, in natural order. One that cannot be unpacked comes as its error."""
    archive = _open(data)
    named = [
        (member_path(each), each) for each in archive.infolist() if not each.filename.endswith("/")
    ]
    members = [(path, each) for path, each in named if not any(map(is_litter, path.split("/")))]
    if not members:
        raise BadInput("The zip holds no files.", code="bad_zip")
    if len(members) > MAX_PAGES or sum(m.file_size for _, m in members) > MAX_UNPACKED_BYTES:
        raise _too_large()
    for path, member in sorted(members, key=lambda pair: natural_order(pair[0])):
        yield path, _contents(archive, member)


def is_litter(name: str) -> bool:
    """Whether the file is hidden, or one that a file manager leaves behind."""
    return (name.startswith(".") and name not in (".", "..")) or name.lower() in _SYSTEM_FILES


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which scan2 comes before scan10."""
    parts = re.split(r"0*([0-9]+)", name.casefold())
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(parts)]


def member_path(member: zipfile.ZipInfo) -> str:
    """The member's path in NFC. macOS and Linux write UTF-8 names without flagging them."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            stored = member.orig_filename.encode("cp437")
            name = (_unicode_path(member.extra, stored) or stored).decode().partition("\0")[0]
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """The member's bytes. zipfile holds only these two methods to the declared size."""
    plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & _ENCRYPTED or not plain:
        raise NotImplementedError
    with archive.open(member) as file:
        shutil.copyfileobj(file, contents := io.BytesIO())  # one `read` would hold it twice
    return contents.getvalue()


def _open(data: bytes) -> zipfile.ZipFile:
    # Opening makes an object of each directory entry. Folders and system files have entries too.
    if data.count(b"PK\1\2") > 10 * MAX_PAGES:
        raise _too_large()
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except ZIP_ERRORS as error:
        raise BadInput("The zip is truncated or damaged. Make it again.", code="bad_zip") from error


def _too_large() -> TooLarge:
    return TooLarge(
        f"A zip may hold {MAX_PAGES:,} files and {MAX_UNPACKED_BYTES // 10**6:,} MB. Split it."
    )


def _unicode_path(extra: bytes, stored_name: bytes) -> bytes | None:
    """The UTF-8 name in Info-ZIP's extra field, which zipfile reads only from Python 3.12 on."""
    # The field's version, and a checksum that tells if the member has been renamed since.
    current = struct.pack("<BI", 1, zlib.crc32(stored_name))
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field.startswith(current):
            return field.removeprefix(current)
    return None


def _contents(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes | BadInput:
    if member.file_size > MAX_DOCUMENT_BYTES:
        return TooLarge(f"The file is over {MAX_DOCUMENT_BYTES // 10**6} MB. Split it.")
    try:
        return read_member(archive, member)
    except NotImplementedError:
        return BadInput("It is encrypted or oddly packed. Make a plain zip.", code="bad_zip")
    except ZIP_ERRORS:
        return BadInput("It is damaged inside its zip. Make the zip again.", code="bad_zip")
