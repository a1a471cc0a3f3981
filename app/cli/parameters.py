"""The arguments and options that several commands take."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

import typer

from app.cli.destination import Overwrite
from app.cli.output import AsCsv, AsJson

Command = TypeVar("Command", bound=Callable[..., None])


def with_flags(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Gives a command these flags too, which it receives in its last parameter, `**flags`."""

    def extend(command: Command) -> Command:
        parameters = list(signature(command).parameters.values())[:-1]
        for name, kind in (flag for group in groups for flag in group.items()):
            unset = False if get_args(kind)[0] is bool else None
            parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=unset, annotation=kind)]
        vars(command)["__signature__"] = Signature(parameters)
        return command

    return extend


def option(panel: str | None, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


KNOWN, FILE, SERVICE = "What is known beforehand", "The result", "Through a running service"

Files = Annotated[list[Path], typer.Argument(readable=False, help="Files, or folders of them.")]
Model = Annotated[str | None, option(None, "NAME, NAME:VERSION, or a .safetensors file.")]
Method = Annotated[str | None, option(None, "The reader: sdnn, segmentation or combined.")]
MinConfidence = Annotated[
    float | None, option(None, "From 0 to 1: the confidence that `accepted` takes.")
]
Page = Annotated[int | None, option(None, "Only this page of a PDF or TIFF, from 1.", min=1)]

Choice = Annotated[list[str] | None, option(KNOWN, "A possible answer. Repeatable.")]
IdColumn = Annotated[
    str | None, option(KNOWN, "The roster's column of ids: its heading or number.")
]

Output = Annotated[
    Path | None, option(FILE, "Write to this .xlsx, .csv or .json file.", "--output", "-o")
]
Overlay = Annotated[Path | None, option(FILE, "Draw what was read of one page, in this PNG file.")]
Values = Annotated[
    bool, option(FILE, "In CSV: values, in place of the text as written.", "--values")
]
DecimalComma = Annotated[
    bool, option(FILE, "In CSV: values as 7,5, and ; between columns.", "--decimal-comma")
]
DateOrder = Annotated[str | None, option(FILE, "How dates are written: dmy, mdy or ymd.")]
Long = Annotated[
    bool, option(FILE, "In CSV and xlsx: a row for each value, with its status.", "--long")
]

Url = Annotated[str | None, option(SERVICE, "Send the files there, to be logged for review.")]
Key = Annotated[str | None, option(SERVICE, "Its key.", envvar="INKDIGIT_KEY")]
Batch = Annotated[str | None, option(SERVICE, "Their name in its log.")]

CONSTRAINTS = {
    "format": Annotated[
        str | None,
        option(
            KNOWN, "digits, integer, decimal, date, time, fraction, tick, bubbles, text or barcode."
        ),
    ],
    "length": Annotated[str | None, option(KNOWN, "How many digits: 5, or 4-6.")],
    "min": Annotated[float | None, option(KNOWN, "The lowest possible value.")],
    "max": Annotated[float | None, option(KNOWN, "The highest possible value.")],
    "decimals": Annotated[int | None, option(KNOWN, "At most so many digits after the point.")],
    "fixed_decimals": Annotated[
        int | None, option(KNOWN, "Exactly so many digits after the point, seen or not.")
    ],
    "dash": Annotated[str | None, option(KNOWN, "What a lone dash stands for: 0 or empty.")],
    "years": Annotated[str | None, option(KNOWN, "The years that a date may have: 1930-1975.")],
}
MODEL = {"model": Model, "min_confidence": MinConfidence}
PRINTING = {"as_json": AsJson, "as_csv": AsCsv}
SAVING = {"output": Output, "overwrite": Overwrite}
STYLE = {"values": Values, "decimal_comma": DecimalComma, "date_order": DateOrder, "long": Long}
REMOTE = {"url": Url, "key": Key, "batch": Batch}
