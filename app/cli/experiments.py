"""`reproduce`."""

import tempfile
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from app.cli.destination import Overwrite, check_replaceable, new_files
from app.cli.output import AsJson, follow, print_json, print_table, printable


def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME...", help="Experiments, or `all`. With none, list them."),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="A minute or so each, on the bundled MNIST sample.")
    ] = False,
    output: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for NAME.json and NAME.png.")
    ] = Path("results"),
    course_dir: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="The folder with the course's hw4_nnet_*.dat. Without it, points are generated.",
        ),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Train again instead of using runs kept from before.")
    ] = False,
    page: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Then write a Markdown page of the folder's results."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Run published experiments, and set our figures beside the published ones."""
    from model.experiments.by_name import EXPERIMENTS, chosen
    from model.experiments.results_page import render_page

    if not names and not page:
        titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
        return print_json(titles) if as_json else print_table(("name", "shows"), titles.items())

    experiments, results = chosen(names or []), {}
    files = {name: (f"{name}.json", f"{name}.png") for name in experiments}
    for file in chain.from_iterable(files.values()):
        check_replaceable(output / file, overwrite=overwrite)
    with ExitStack() as stack:
        from app.jobs.planning import files_at_hand
        from app.settings import load_settings
        from model.experiments.lab import Lab

        if page:
            [draft] = stack.enter_context(new_files(page.parent, [page.name], overwrite=overwrite))
        settings = load_settings()
        runs_dir = settings.home / "experiments"
        if fresh:
            runs_dir = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        lab = Lab(files_at_hand(settings), runs_dir, quick, course_dir)
        for name, experiment in experiments.items():
            with new_files(output, files[name], overwrite=overwrite) as (table, picture):
                findings = follow(experiment.run(lab)).save(table, picture, quick=quick)
            results[name] = findings
            if not as_json:
                print(f"{experiment.title}\n{findings.method}\n")
                for columns, *rows in (each.as_text() for each in findings.tables):
                    print_table(columns, rows)
                print(printable(f"\nWrote {output / name}.json and .png\n"), flush=True)
        if page:
            draft.write_text(render_page(output, page.parent), "utf-8")
    return print_json(results) if as_json else None
