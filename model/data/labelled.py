"""A user's labelled set: a zip or folder of images with labels.csv, or strokes as JSON Lines."""

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import orjson

from model.arrays import Box, Floats
from model.detection.strokes import parse_strokes
from model.errors import BadInput, TooLarge, UnsupportedFormat, naming
from model.files.archives import member_path, read_member
from model.files.label_table import LabelRow, bad_row, read_label_table
from model.limits import MAX_BYTES

MAX_UNPACKED_BYTES = 500_000_000
MAX_EXAMPLES = 200_000
_MAX_LINE_BYTES = 8_000_000
_TABLE = "labels.csv"
_FORMATS = "a zip or folder of images with labels.csv, or strokes as JSON Lines"


@dataclass(frozen=True)
class Example:
    """One labelled image or drawing: either `image` or `strokes` is set."""

    name: str
    label: str
    writer: str  # empty when unknown
    image: bytes | None = None
    strokes: list[Floats] | None = None
    box: Box | None = None  # the field, where the image shows its surroundings too


def read_labelled(source: Path | bytes) -> list[Example]:
    examples = list(iter_labelled(source))
    labels = without_zero_fractions([example.label for example in examples])
    return [replace(each, label=label) for each, label in zip(examples, labels, strict=True)]


def without_zero_fractions(labels: Sequence[str]) -> Sequence[str]:
    """Labels such as 7.0, as pandas writes whole numbers, become 7, unless one is like 7.5."""
    if any(re.search(r"[0-9][.,]0*[1-9]", label) for label in labels):
        return labels
    return [re.sub(r"^(-?[0-9]+)[.,]0$", r"\1", label) for label in labels]


def iter_labelled(source: Path | bytes) -> Iterator[Example]:
    count = 0
    with archive_errors():
        for count, example in enumerate(_examples(source), start=1):
            if count > MAX_EXAMPLES:
                raise TooLarge(f"The set has over {MAX_EXAMPLES:,} examples. Split it.")
            yield example
    if not count:
        raise BadInput(f"The set has no examples. It must be {_FORMATS}.", code="empty_set")


@contextmanager
def archive_errors() -> Iterator[None]:
    """Turns the ways in which unpacking fails into errors that are fit to show a user."""
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise BadInput(f"The archive is damaged ({error}). Pack it again.") from error
    except RuntimeError as error:
        raise UnsupportedFormat(
            "The zip is encrypted or oddly packed. Make a plain zip."
        ) from error
    except OSError as error:
        raise BadInput(f"The labelled set cannot be read: {error}.") from error


class SetFiles:
    """The files of a set. Only those that its listing holds are opened, whatever a table names."""

    def __init__(self, sizes: dict[str, int], read: Callable[[str], bytes]) -> None:
        self._sizes, self._read, self._unpacked = sizes, read, 0
        self.paths = {PurePosixPath(name.replace("\\", "/")): name for name in sizes}
        self._any_case = {_folded(path): path for path in self.paths}
        tables = (path for path in self.paths if path.name.lower() == _TABLE)
        self.table = min(tables, key=lambda path: len(path.parts), default=None)

    def find(self, path: PurePosixPath) -> PurePosixPath | None:
        return path if path in self.paths else self._any_case.get(_folded(path))

    def read(self, path: PurePosixPath) -> bytes:
        name = self.paths[path]
        if self._sizes[name] > MAX_BYTES:
            raise TooLarge(f"{name} is over {MAX_BYTES // 10**6} MB. Shrink it.")
        self._unpacked += self._sizes[name]
        _check_unpacked(self._unpacked)
        return self._read(name)

    def named_by(self, row: LabelRow) -> bytes:
        """The file that a row of the table names."""
        assert self.table
        if path := self.find(self.table.parent / row.file.replace("\\", "/")):
            return self.read(path)
        raise bad_row(row.line, f"there is no file {row.file!r} in the set")


def open_set(source: Path | bytes) -> SetFiles | bytes:
    """The files of a folder or a zip, or else the one file's bytes."""
    if isinstance(source, Path) and source.name.lower() == _TABLE and source.is_file():
        source = source.parent
    if isinstance(source, Path) and source.is_dir():
        paths = (path for path in source.rglob("*") if path.is_file())
        sizes = {path.relative_to(source).as_posix(): path.stat().st_size for path in paths}
        return SetFiles(sizes, lambda name: (source / name).read_bytes())
    data = source if isinstance(source, bytes) else source.read_bytes()
    if not data.startswith(b"PK"):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = {member_path(member): member for member in archive.infolist()}
    sizes = {path: member.file_size for path, member in members.items()}
    return SetFiles(sizes, lambda path: read_member(archive, members[path]))


def _examples(source: Path | bytes) -> Iterator[Example]:
    data = open_set(source)
    if isinstance(data, SetFiles):
        return _images(data)
    stream = gzip.open(io.BytesIO(data)) if data.startswith(b"\x1f\x8b") else io.BytesIO(data)  # noqa: SIM115
    return _drawings(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""))


def _images(files: SetFiles) -> Iterator[Example]:
    if files.table is None:
        raise BadInput(f"There is no {_TABLE}. The set must be {_FORMATS}.", code="no_labels")
    for row in read_label_table(files.read(files.table)):
        yield Example(row.file, row.label, row.writer, files.named_by(row), box=row.box)


def _folded(path: PurePosixPath) -> str:
    """macOS spells ë as e and an accent, where a spreadsheet has one character."""
    return unicodedata.normalize("NFC", str(path)).lower()


def _drawings(lines: Iterable[bytes]) -> Iterator[Example]:
    unpacked = 0
    for number, line in enumerate(lines, start=1):
        # Blank lines are charged for too, so that a file of nothing else is soon refused.
        unpacked += max(len(line), 100)
        _check_unpacked(unpacked)
        if text := line.removeprefix(b"\xef\xbb\xbf").strip():
            with naming(f"Line {number}"):
                yield _drawing(f"line {number}", text)


def _drawing(name: str, line: bytes) -> Example:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise BadInput(
            f"this is not one line of UTF-8 JSON. The set must be {_FORMATS}."
        ) from error
    if not isinstance(record, dict) or not record.keys() >= {"label", "strokes"}:
        raise BadInput('each line must be an object with "label" and "strokes".')
    label, writer = record["label"], record.get("writer")
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    if type(label) not in (str, int) or not str(label).strip():
        raise BadInput('"label" must be text, such as "7".')
    strokes = parse_strokes(record["strokes"])
    return Example(name, str(label).strip(), "" if writer is None else str(writer), strokes=strokes)


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLarge(f"The set unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
