"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(panel: str | None, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


KNOWN, FILE, SERVICE = "What is known beforehand", "The result", "Through a running service"

Files = Annotated[list[Path], typer.Argument(readable=False, help="Files, or folders of them.")]
Model = Annotated[str | None, _option(None, "NAME, NAME:VERSION, or a .safetensors file.")]
Method = Annotated[str | None, _option(None, "The reader: sdnn, segmentation or combined.")]
MinConfidence = Annotated[
    float | None, _option(None, "From 0 to 1: the confidence that `accepted` takes.")
]
Page = Annotated[int | None, _option(None, "Only this page of a PDF or TIFF, from 1.", min=1)]

Format = Annotated[str | None, _option(KNOWN, "digits, integer, decimal, date, time or fraction.")]
Length = Annotated[str | None, _option(KNOWN, "How many digits: 5, or 4-6.")]
Min = Annotated[float | None, _option(KNOWN, "The lowest possible value.")]
Max = Annotated[float | None, _option(KNOWN, "The highest possible value.")]
Decimals = Annotated[int | None, _option(KNOWN, "At most so many digits after the point.")]
Years = Annotated[str | None, _option(KNOWN, "The years that a date may have: 1930-1975.")]
Choice = Annotated[list[str] | None, _option(KNOWN, "A possible answer. Repeatable.")]
IdColumn = Annotated[
    str | None, _option(KNOWN, "The roster's column of ids: its heading or number.")
]

Output = Annotated[
    Path | None, _option(FILE, "Write to this .xlsx, .csv or .json file.", "--output", "-o")
]
Overlay = Annotated[Path | None, _option(FILE, "Draw what was read of one page, in this PNG file.")]
Values = Annotated[
    bool, _option(FILE, "In CSV: values, in place of the text as written.", "--values")
]
DecimalComma = Annotated[
    bool, _option(FILE, "In CSV: values as 7,5, and ; between columns.", "--decimal-comma")
]
DateOrder = Annotated[str | None, _option(FILE, "How dates are written: dmy, mdy or ymd.")]

Url = Annotated[str | None, _option(SERVICE, "Send the files there, to be logged for review.")]
Key = Annotated[str | None, _option(SERVICE, "Its key.", envvar="INKDIGIT_KEY")]
Batch = Annotated[str | None, _option(SERVICE, "Their name in its log.")]
