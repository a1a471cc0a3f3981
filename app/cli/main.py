"""The commands under one name, and the one place where a failure becomes a line of text."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from app.cli import backups, evaluation, experiments, processes, training
from app.cli.keys import keys
from app.cli.models import models
from app.cli.recognition import fetch, predict, read, tables
from app.cli.rereading import reread
from app.cli.template_files import sample, templates
from app.signals import interrupt_on_signals
from model.errors import InkdigitError

cli = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})

for panel, commands in {
    "Reading": (predict, read, tables, fetch, reread, sample),
    "Running the service": (processes.serve, processes.worker, processes.migrate),
    "Keeping data safe": (backups.backup, backups.restore),
    "Training": (training.recipes, training.train, evaluation.evaluate, experiments.reproduce),
}.items():
    for command in commands:
        cli.command(rich_help_panel=panel)(command)
cli.add_typer(templates, name="templates", rich_help_panel="Reading")
cli.add_typer(keys, name="keys", rich_help_panel="Running the service")
cli.add_typer(models, name="models", rich_help_panel="Training")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"inkdigit {version('inkdigit')}")
        raise typer.Exit


@cli.callback()
def inkdigit(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Read handwritten digits and numbers. Settings come from INKDIGIT_* variables."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 1 for a failure, 2 for a wrong command line, 128 + N for signal N.

    With no `arguments`, it takes the process's own, and sets the process up for one command.
    """
    if arguments is not None:
        return _run(arguments)
    # Looking for garbage among all that the imports make would be a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's products here are all small
    received = interrupt_on_signals()
    status = _run(sys.argv[1:] or ["--help"])
    return 128 + received[0] if received else status


def _run(arguments: Sequence[str]) -> int:
    try:
        return cli(arguments, prog_name="inkdigit", standalone_mode=False) or 0
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        advice = f"See `{context.command_path if context else 'inkdigit'} --help`."
        return _fail(f"{error.format_message()} {advice}", error.exit_code)
    except InkdigitError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str, status: int = 1) -> int:
    from app.cli.output import printable

    print("Error:", printable(" ".join(message.split())), file=sys.stderr)
    return status
