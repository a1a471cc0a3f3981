"""From the files that someone sent or named to the pages that wait to be read."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from model.digests import digest_of
from model.errors import BadInput
from model.files.archives import is_zip, unpacked
from model.files.documents import Document
from model.schema import Page


class File(NamedTuple):
    name: str | None
    load: Callable[[], bytes]  # it may raise `BadInput`


class OpenFile(NamedTuple):
    pages: list[Page]  # a file that cannot be opened has one, which has failed
    data: bytes = b""
    document: Document | None = None


def open_files(files: Iterable[File], only: int | None = None) -> Iterator[OpenFile]:
    """Open each file, and each file in a zip. Each stays open until the next is asked for."""
    for name, data in _contents(files):
        page = first_page(name, data if isinstance(data, bytes) else b"")
        try:
            if isinstance(data, BadInput):
                raise data
            document = Document(data)
        except BadInput as error:
            yield OpenFile([page.failed(error)])
            continue
        with document:
            numbers = [only] if only else range(1, len(document) + 1)
            is_picture = len(document) == 1 and only in (None, 1)
            pages = [page] if is_picture else [page.replace(number=number) for number in numbers]
            yield OpenFile(pages, data, document)


def first_page(name: str | None, data: bytes) -> Page:
    """A file's unread page. Its digest is of the content, or of the name if the file is empty."""
    return Page(reference=name, digest=digest_of(data or name))


def printable_name(name: str | None) -> str | None:
    """A file's name, with no control character, and short enough for the log."""
    return "".join(c for c in name or "" if c >= " " and c != "\x7f")[-255:] or None


def _contents(files: Iterable[File]) -> Iterator[tuple[str | None, bytes | BadInput]]:
    for name, load in files:
        try:
            if is_zip(data := load()):
                folder = f"{name}/" if name else ""
                yield from ((printable_name(folder + path), each) for path, each in unpacked(data))
            else:
                yield printable_name(name), data
        except BadInput as error:
            yield printable_name(name), error
