"""`--overlay`: a page, with what was read drawn over it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from app.cli.inputs import load_image
from model.errors import BadInput
from model.files.documents import decode_page
from model.limits import PAGE_SIDE
from model.pages.overlay import draw_overlay
from model.schema import Reading

Fields = Iterable[Mapping[str, Any]]  # replies, or a sheet's cells


def drawer(
    draft: Path | None, files: Sequence[Path], page: int | None
) -> Callable[[Fields], object]:
    """It fails now, before anything is read, unless there is exactly one page to draw."""
    if draft is None:
        return lambda _: None
    if len(files) > 1:
        raise BadInput("--overlay draws one page. Give one file, and --page if it has several.")
    picture = decode_page(load_image(files[0]), page, PAGE_SIDE)
    return lambda fields: draft.write_bytes(draw_overlay(picture, map(_reading, fields)))


def _reading(field: Mapping[str, Any]) -> Reading:
    reason = field.get("reason") or field.get("doubt")
    return Reading(
        field["text"],
        field["verdict"],
        reason,
        None,
        corners=field["corners"],
        printed=field["printed"],
    )
