"""Results go to standard output, as a table, JSON or CSV. Progress goes to standard error."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from model.progress import Work, Working, finish

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
Format = Literal["table", "json", "csv"]
Row = Sequence[object]

NOTES = ("reason", "error", "missing")  # columns that a table leaves out while they are empty

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with every detail.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")]


def choose_format(as_json: bool, as_csv: bool = False) -> Format:
    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both.")
    return "json" if as_json else "csv" if as_csv else "table"


def show(format: str, columns: Sequence[str], rows: Iterable[Row], as_json: object) -> None:
    """`as_json` is what JSON shows in place of the rows."""
    if format == "json":
        print_json(as_json)
    elif format == "csv":
        from app.exports.csv_text import BOM, csv_lines

        print_bytes((BOM + csv_lines([columns, *rows])).encode())
    else:
        print_table(columns, rows)


def print_json(value: object) -> None:
    """Plain data, in which there may be pydantic's models."""
    import orjson

    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    print_bytes(orjson.dumps(value, lambda model: model.model_dump(mode="json"), options))


def print_table(columns: Sequence[str], rows: Iterable[Row]) -> None:
    cells = [[printable("" if value is None else str(value)) for value in row] for row in rows]
    shown = [i for i, name in enumerate(columns) if name not in NOTES or any(r[i] for r in cells)]
    headings = [printable(name) for name in columns]
    print_rows = _print_folded if sys.stdout.isatty() else _print_aligned
    print_rows([[row[i] for i in shown] for row in (headings, *cells)])


def _print_folded(rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in rows[0]:
        table.add_column(Text(heading), overflow="fold")  # never cut a number short
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    Console().print(table)


def _print_aligned(rows: list[list[str]]) -> None:
    """A file has no width to fit, and fitting takes long for thousands of rows."""
    from rich.cells import cell_len, set_cell_size

    split = ([cell.split("\n") for cell in row] for row in rows)
    lines = [line for row in split for line in zip_longest(*row, fillvalue="")]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    print(*("  ".join(map(set_cell_size, line, widths)) for line in lines), sep="\n", flush=True)


def progress_bars() -> "Progress":
    """Shown on a terminal only, and cleared at the end."""
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, highlight=False, markup=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


def show_stage(bars: "Progress", event: Working) -> None:
    if [task.description for task in bars.tasks] != [printable(event.stage)]:
        for task in bars.task_ids:
            bars.remove_task(task)
        bars.add_task(printable(event.stage), total=None)
    bars.update(bars.task_ids[0], completed=event.done, total=event.total or None)


def follow(work: Work[T]) -> T:
    """Run work to its end under a progress bar."""
    with closing(work), progress_bars() as bars:
        return finish(work, partial(show_stage, bars))


def tell(news: str) -> None:
    print(printable(news), file=sys.stderr)


def printable(text: str) -> str:
    """A file's name may hold a terminal's escape codes, or bytes of no encoding."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.2%}"


def print_bytes(data: bytes) -> None:
    """As UTF-8 with these line ends, whatever the platform would choose."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
