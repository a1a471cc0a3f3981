"""Read forms and tables from Python. It needs no service and no database.

result = inkdigit.read(["scans.pdf"], template="form.ink")
pandas.DataFrame(result.rows())
"""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image


def _require_own_packages() -> None:
    """`app` and `model` are common names, and the caller's own come first on the path."""
    for name in ("app", "model"):
        found = (spec := find_spec(name)) and spec.origin
        if (
            not found
            or Path(found).resolve() != Path(__file__).resolve().parent / name / "__init__.py"
        ):
            raise ImportError(
                f"{found} hides inkdigit's own package `{name}`. Rename it, run your program from "
                "another folder, or call the `inkdigit` command instead.",
                name=name,
            )


_require_own_packages()

from app.cli.destination import new_file
from app.cli.flags import checked
from app.cli.inputs import files_at, find_images
from app.cores import compute_on_the_calling_thread, usable_cores
from app.errors import Conflict
from app.exports.cells import SheetField
from app.exports.downloads import Style, sheets_file
from app.exports.rows import flat_rows
from app.exports.sheets import BatchSheets
from app.serving.requests import UploadOptions
from model.detection.detector import shipped_detector
from model.errors import BadInput, InkdigitError
from model.files.roster import read_roster
from model.nets.weights import Weights
from model.pages.batch import Batch, LocalBatch
from model.pages.dispatch import OwnCores
from model.pages.files import File
from model.pages.reader import PageReader
from model.pages.templates.template import Template
from model.pretrained import shipped
from model.progress import finish
from model.reading.recogniser import Recogniser
from model.reading.value import DateOrder

__all__ = ["InkdigitError", "Result", "read"]

Source = str | os.PathLike[str] | bytes


class Result:
    """The sheets that `read` found. Its lists go straight into `pandas.DataFrame`."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._sheets = batch, BatchSheets(batch)

    def rows(
        self, date_order: DateOrder | None = None, *, long: bool = False
    ) -> list[dict[str, Any]]:
        """The values of each sheet, or of each row of a table, under the headings of the CSV file.

        An empty field is None. `needs_review` names what a person should look at. With
        `long` there is a row for each value, with its `status`.
        """
        checked(Style, False, date_order=date_order)

        def value(each: object) -> object:
            if not isinstance(each, SheetField):
                return each
            return None if (typed := each.typed(date_order)) == "" else typed

        rows = flat_rows(self._sheets, long)
        found = (map(value, row) for sheet in self._sheets for row in rows.of(sheet))
        return [dict(zip(rows.headings, row, strict=True)) for row in found]

    def fields(self) -> list[dict[str, Any]]:
        """Each field of each sheet. One that has a `reason` needs a look."""
        return [
            {
                "sheet": sheet.reference,
                "name": name,
                "text": field.text,
                "value": field.value,
                "verdict": field.verdict,
                "reason": field.doubt,
                "confidence": field.confidence,
                "corners": field.corners,
            }
            for sheet in self._sheets
            for name, field in sheet.named_fields()
        ]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False, **style: Any) -> None:
        """As .xlsx, .csv or .json, with any of `values`, `decimal_comma`, `date_order`, `long`."""
        if (format := Path(path).suffix.lower()[1:]) not in ("xlsx", "csv", "json"):
            raise BadInput(f"The name {path} has to end in .xlsx, .csv or .json.")
        how = checked(Style, False, **style | {"format": format})
        if Path(path).is_file() and not overwrite:
            raise Conflict(f"{path} exists already. Choose another name, or pass overwrite=True.")
        with new_file(Path(path), overwrite=overwrite) as draft, draft.open("wb") as file:
            file.writelines(sheets_file(self._batch, how))


def read(
    files: Source | Image.Image | Iterable[Source | Image.Image],
    *,
    template: Source | Sequence[Source] | None = None,
    model: Source | None = None,
    rosters: Mapping[int, Source] | None = None,
    id_column: str | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Read filled forms by their `template` (one for each page) or `regions`, or `tables=True`.

    `files` are paths of files or folders, files' bytes, or Pillow images. One that cannot be read
    gets a row that says why. `model` is a reader's weights file. The other options are those of
    `POST /api/v1/documents`, such as `pages_per_sheet`, `min_confidence` and `columns`.
    `rosters` are CSV or xlsx files, by the number of a table's column.
    Pages are read on this computer's cores, or by `executor`, such as a Dask client's.
    """
    if not isinstance(executor, Executor | None):
        raise BadInput(
            "`executor` is a concurrent.futures.Executor, as from client.get_executor()."
        )
    if rosters is not None:
        options["rosters"] = {n: read_roster(_bytes_of(f), id_column) for n, f in rosters.items()}
    templates = [_template(each, n) for n, each in enumerate(_listed(template), start=1)]
    how = checked(UploadOptions, False, template=["any"] * len(templates), **options)
    weights = Weights.from_bytes(_bytes_of(model or shipped()["reader"]))
    reader = PageReader(shipped_detector(), Recogniser(weights), how.method, how.min_confidence)
    named = [file for n, each in enumerate(_listed(files), start=1) for file in _files(each, n)]
    if not named:
        raise BadInput("There are no files to read.")
    batch = LocalBatch(str(named[0].name), templates or [how.layout], how.pages_per_sheet)
    own = OwnCores(usable_cores(), compute_on_the_calling_thread)
    finish(batch.read(reader, named, how.page, executor or own))
    return Result(batch)


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | io.IOBase)
    return list(given) if is_many else [given]


def _bytes_of(source: Source) -> bytes:
    try:
        return source if isinstance(source, bytes) else Path(source).read_bytes()
    except OSError as error:
        raise BadInput(f"{error.filename} cannot be opened: {error.strerror}.") from None


def _template(source: Source, number: int) -> Template:
    name = f"page{number}" if isinstance(source, bytes) else Path(source).stem
    return Template.from_bytes(_bytes_of(source), name)


def _files(source: Source | Image.Image, number: int) -> list[File]:
    if isinstance(source, Image.Image):
        return [File(f"image {number}", partial(_encoded, source))]
    if isinstance(source, bytes):
        return [File(f"file {number}", lambda: source)]
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"Give paths, bytes or Pillow images, not {type(source).__name__}.")
    return files_at(find_images([Path(source)]))


def _encoded(image: Image.Image) -> bytes:
    """A TIFF holds any mode of Pillow's without loss, and the picture's turn."""
    turn, exif = ExifTags.Base.Orientation, Image.Exif()
    try:
        exif[turn] = image.getexif().get(turn, 1)
        image.save(file := io.BytesIO(), "TIFF", compression="raw", exif=exif)
    except (OSError, ValueError) as error:  # Pillow decodes a file only now
        raise BadInput(f"The image cannot be decoded: {error}.") from None
    return file.getvalue()
