"""From the paths on a command line to the image files that they stand for."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from app.cli.output import printable
from model.errors import BadInput
from model.files.archives import is_litter, natural_order
from model.files.documents import decode_page
from model.files.images import Picture
from model.limits import MAX_DOCUMENT_BYTES, PAGE_SIDE
from model.pages.files import File


def find_images(paths: Iterable[Path], *, besides: Iterable[Path | None] = ()) -> list[Path]:
    """Every file in a folder counts, whatever its name, so that no sheet goes missing unsaid.

    The exceptions are hidden files, those `besides`, and the one that the output is going to.
    """
    own = [path.stat() for path in besides if path and path.exists()]
    with suppress(OSError):
        own.append(os.fstat(sys.stdout.fileno()))

    def is_own(file: Path) -> bool:
        return file.exists() and any(os.path.samestat(file.stat(), other) for other in own)

    found = []
    for path in paths:
        files = [file for file in _walk(path) if not is_own(file)] if path.is_dir() else [path]
        if not files:
            raise BadInput(f"The folder {path} holds no files. Give one with images in it.")
        found += files
    return found


def files_at(paths: Iterable[Path]) -> list[File]:
    return [File(name_of(path), partial(load_image, path)) for path in paths]


def name_of(path: Path) -> str:
    return printable(str(path)).replace("\n", r"\n")


def load_image(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)  # enough to be refused
    except OSError as error:
        raise BadInput(f"The file cannot be opened: {error.strerror}.", code="unreadable") from None


def load_page(path: Path, page: int | None) -> Picture:
    return decode_page(load_image(path), page, PAGE_SIDE)


def _walk(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: natural_order(entry.name))
    except OSError:
        yield folder  # opening it fails too, which gives it a row that says why
        return
    for entry in entries:
        if is_litter(entry.name):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _walk(entry)
        else:
            yield entry
