"""Files that commands write: whole or not at all, and never over another unasked."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import typer

from app.cli.output import choose_format
from app.errors import Conflict
from model.errors import BadInput

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist already.")]


@dataclass(frozen=True)
class Destination:
    """Where a command's results go, and in what form."""

    format: str  # table, json, csv or xlsx
    file: Path | None
    overwrite: bool
    overlay: Path | None
    style: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        as_json: bool,
        as_csv: bool,
        file: Path | None = None,
        overwrite: bool = False,
        overlay: Path | None = None,
        style: Mapping[str, Any] | None = None,
    ) -> Self:
        """A file's format follows its name."""
        asked = choose_format(as_json, as_csv)
        format = file.suffix.lower().removeprefix(".") if file else asked
        if file and (format not in ("xlsx", "csv", "json") or asked not in ("table", format)):
            raise typer.BadParameter(
                "its name chooses the format, and must end in .xlsx, .csv or .json.",
                param_hint="--output",
            )
        if overlay and overlay.suffix.lower() != ".png":
            raise typer.BadParameter("its name must end in .png.", param_hint="--overlay")
        return cls(format, file, overwrite, overlay, style or {})

    @contextmanager
    def opened(self) -> Iterator[Path | None]:
        """Meanwhile, standard output goes to the file. Yields the draft of the overlay."""
        with ExitStack() as stack:
            if self.file:
                draft = stack.enter_context(new_file(self.file, overwrite=self.overwrite))
                stack.enter_context(redirect_stdout(stack.enter_context(draft.open("w"))))
            yield self.overlay and stack.enter_context(
                new_file(self.overlay, overwrite=self.overwrite)
            )


def check_replaceable(path: Path, *, overwrite: bool) -> None:
    """Raises if writing to `path` would destroy something that the user has not given up."""
    from app.sqlite_files import belongs_to_a_database

    if belongs_to_a_database(path):
        raise Conflict(f"{path} is part of a working database. Choose another name.")
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a regular file. Give the name of a file to write.")
    if path.exists() and not overwrite:
        raise Conflict(f"{path} exists already. Choose another name, or pass --overwrite.")


@contextmanager
def new_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yields an empty draft, which becomes `path` if all goes well. A bad path fails at once."""
    check_replaceable(path, overwrite=overwrite)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        try:
            draft.write_bytes(b"")
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def new_files(folder: Path, names: Iterable[str], *, overwrite: bool) -> Iterator[list[Path]]:
    """Yields a draft for each name, as `new_file` does. A folder made in vain is removed."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as stack:
            yield [stack.enter_context(new_file(folder / n, overwrite=overwrite)) for n in names]
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
