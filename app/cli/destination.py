"""Files that commands write: whole or not at all, and never over another unasked."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.output import choose_format
from app.errors import Conflict
from app.sqlite_files import belongs_to_a_database
from model.errors import BadInput

if TYPE_CHECKING:
    from model.schema import Reading

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist already.")]


@dataclass
class Destination:
    """Where a command's results go, and in what form."""

    as_json: bool
    as_csv: bool
    file: Path | None = None
    overwrite: bool = False
    overlay: Path | None = None
    style: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """The `format` is table, json, csv or xlsx. A file's follows its name."""
        asked, file = choose_format(self.as_json, self.as_csv), self.file
        self.format = format = file.suffix.lower().removeprefix(".") if file else asked
        if file and (format not in ("xlsx", "csv", "json") or asked not in ("table", format)):
            raise typer.BadParameter(
                "its name chooses the format, and must end in .xlsx, .csv or .json.",
                param_hint="--output",
            )
        if self.overlay and self.overlay.suffix.lower() != ".png":
            raise typer.BadParameter("its name must end in .png.", param_hint="--overlay")

    @contextmanager
    def opened(
        self, inputs: Sequence[Path] = (), page: int | None = None
    ) -> Iterator[Callable[[Iterable["Reading"]], object]]:
        """Meanwhile, standard output goes to the file. Yields a function that draws any overlay.

        An overlay fails now, before anything is read, unless there is exactly one page to draw.
        """
        from app.cli.inputs import load_page
        from model.pages.overlay import draw_overlay

        with ExitStack() as stack:
            if self.file:
                draft = stack.enter_context(new_file(self.file, overwrite=self.overwrite))
                stack.enter_context(redirect_stdout(stack.enter_context(draft.open("w"))))
            if not self.overlay:
                yield lambda _: None
                return
            png = stack.enter_context(new_file(self.overlay, overwrite=self.overwrite))
            if len(inputs) > 1:
                raise BadInput(
                    "--overlay draws one page. Give one file, and --page if it has several."
                )
            picture = load_page(inputs[0], page)
            yield lambda readings: png.write_bytes(draw_overlay(picture, readings))


def check_replaceable(path: Path, *, overwrite: bool) -> None:
    """Raises if writing to `path` would destroy something that the user has not given up."""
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
