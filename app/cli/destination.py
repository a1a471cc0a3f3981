"""Files that commands write: whole or not at all, and never over another unasked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from app.errors import Conflict
from model.errors import BadInput

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


@contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yields an empty draft, which becomes `path` if all goes well. A bad path fails at once."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a regular file. Give the name of a file to write.")
    if path.exists() and not overwrite:
        raise Conflict(f"{path} exists already. Choose another name, or pass --overwrite.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(b"")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
