"""`recipes` and `train`."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.destination import Overwrite, new_file
from app.cli.models import standing
from app.cli.output import (
    AsCsv,
    AsJson,
    choose_format,
    percent,
    print_json,
    progress_bars,
    show,
    show_stage,
    tell,
)
from app.cli.own_store import own_store
from model.progress import Working

if TYPE_CHECKING:
    from rich.progress import Progress

    from model.training.events import PassDone


def recipes(
    recipe: Annotated[str | None, typer.Argument(help="Show this recipe's options.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List the training recipes, or the options of one."""
    from app.jobs.planning import what_is_missing
    from app.settings import load_settings
    from model.training.catalogue import RECIPES, resolve

    format = choose_format(as_json, as_csv)
    if recipe:
        options = resolve(recipe).model_dump(mode="json")
        return show(format, ("option", "value"), _dotted(options), options)

    settings = load_settings()
    with own_store() as store:
        listed = [
            each.model_dump(mode="json") | {"missing": what_is_missing(store, settings, each)}
            for each in RECIPES.values()
        ]
    columns = ("name", "summary", "data", "duration", "missing")
    return show(format, columns, ([each[name] for name in columns] for each in listed), listed)


def train(
    recipe: Annotated[str, typer.Argument(help="One of those that `inkdigit recipes` lists.")],
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="OPTION=VALUE",
            help="Change an option, as in passes=5 or architecture.pooling=max. Repeatable.",
        ),
    ] = None,
    dataset: Annotated[
        Path | None,
        typer.Option(exists=True, help="Your labelled set: a zip, a folder or JSON Lines."),
    ] = None,
    promote: Annotated[bool, typer.Option("--promote", help="Make the result live.")] = False,
    output: Annotated[Path | None, typer.Option(help="Also write the weights file here.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Train here and now, making a new version of a model. No service need be running."""
    from app.cli.flags import parse_changes
    from app.jobs.worker import train_here
    from app.settings import load_settings
    from model.data.census import take_census

    settings, overrides = load_settings(), parse_changes(changes or ())
    for finding in take_census(dataset).findings if dataset else ():
        tell(finding)
    with own_store() as store:
        with ExitStack() as stack:
            draft = output and stack.enter_context(new_file(output, overwrite=overwrite))
            watch = partial(show_progress, stack.enter_context(progress_bars()))
            job = train_here(settings, recipe, overrides, dataset=dataset, watch=watch)
            assert job.model
            version = store.models.find(job.model.name, job.model.version)
            if draft:
                draft.write_bytes(store.models.file(version))
        if promote and not version.got_worse:
            version = store.models.promote(version.name, version.version)

    if as_json:
        return print_json(job.model_dump(mode="json") | {"model": version.model_dump(mode="json")})
    for name, error in version.card["errors"].items():
        print(f"Error on {name}: {percent(error)}")
    for name, change in (version.card["comparison"] or {"sets": {}})["sets"].items():
        print(f"Before and after, on {name}: {_in_words(change)}")
    return print(f"Made {standing(version)}")


def _in_words(change: dict[str, Any]) -> str:
    def both(key: str) -> str:
        return f"{change[f'old_{key}']} → {change[f'new_{key}']}"

    facts = [f"{percent(change['old_error'])}, {percent(change['new_error'])}"]
    if change["old_accepted"] is not None:
        facts += [f"of {change['samples']}, accepted {both('accepted')}"]
        facts += [f"wrongly {both('wrongly_accepted')}"]
    return "; ".join(facts + ["worse"] * change["got_worse"])


def _dotted(options: dict[str, Any], prefix: str = "") -> Iterable[tuple[str, str]]:
    """Each option as `--set` would take it."""
    for name, value in options.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{name}.")
        else:
            text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            yield prefix + name, text


def show_progress(bars: "Progress", event: "Working | PassDone") -> None:
    if isinstance(event, Working):
        return show_stage(bars, event)
    errors = {"training": event.training_error, "validation": event.validation_error}
    facts = [f"{set} error {percent(error)}" for set, error in errors.items() if error is not None]
    facts = [f"loss {event.loss:.4g}", *facts, f"{event.seconds:.1f} s"]
    return bars.console.print(f"Pass {event.number} of {event.passes}: {', '.join(facts)}")
