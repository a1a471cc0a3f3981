"""`models`: the versions in the database, and which of them are live."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.destination import Overwrite, new_file
from app.cli.output import AsCsv, AsJson, Row, choose_format, percent, show
from app.cli.own_store import own_store
from model.errors import BadInput, InkdigitError

if TYPE_CHECKING:
    from app.store.models import Version
    from model.nets.weights import Weights

models = typer.Typer(help="List, promote, export and import versions of models.")


@models.command("list")
def list_versions(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List every version of every model."""
    format = choose_format(as_json, as_csv)
    with own_store() as store:
        every = store.models.all()
    columns = "model", "task", "live", "origin", "created", "digest", "errors"
    show(format, columns, (_row(version) for model in every for version in model.versions), every)


@models.command()
def promote(
    model: Annotated[str, typer.Argument(metavar="NAME:VERSION")],
    force: Annotated[
        bool, typer.Option("--force", help="Even if fine-tuning made it worse.")
    ] = False,
) -> None:
    """Make a version the live one. Running services switch to it by themselves."""
    from app.names import parse_reference
    from app.serving.engines import try_weights

    name, number = parse_reference(model)
    if number is None:
        raise BadInput(f"Say which version, as in {name}:2. `inkdigit models list` shows them.")
    with own_store() as store:
        try_weights(store.models.weights(store.models.find(name, number)))
        version = store.models.promote(name, number, force=force)
        previous = store.models.get(name).previous_version
    way_back = f" To roll back: inkdigit models promote {name}:{previous}" if previous else ""
    print(f"{version} is live.{way_back}")


@models.command()
def export(
    model: Annotated[str, typer.Argument(help="NAME for its live version, or NAME:VERSION.")],
    output: Annotated[
        Path | None,
        typer.Option(help="The file to write.", show_default="NAME-VERSION.safetensors or .onnx"),
    ] = None,
    onnx: Annotated[bool, typer.Option("--onnx", help="Write ONNX, not safetensors.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a version's weights to a file."""

    onnx = onnx or (output is not None and output.suffix.lower() == ".onnx")
    with own_store() as store:
        version = store.models.named(model)
        suffix = "onnx" if onnx else "safetensors"
        output = output or Path(f"{version.name}-{version.version}.{suffix}")
        with new_file(output, overwrite=overwrite) as draft:
            data = _to_onnx(store.models.weights(version)) if onnx else store.models.file(version)
            draft.write_bytes(data)
    print(f"Wrote {version} to {output}.")


@models.command("import")
def import_weights(
    name: Annotated[str, typer.Argument(help="The model that gains a version, new or not.")],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A safetensors file.")],
    promote: Annotated[bool, typer.Option("--promote", help="Make it live.")] = False,
) -> None:
    """Add a weights file that inkdigit wrote, here or elsewhere, as a version."""
    from app.serving.engines import try_weights
    from model.nets.weights import Weights

    try_weights(Weights.from_bytes(blob := file.read_bytes()))
    with own_store() as store:
        version = store.models.register(name, blob, "uploaded")
        if promote:
            version = store.models.promote(version.name, version.version)
    print(f"Imported as {standing(version)}")


def standing(version: "Version") -> str:
    """The end of a sentence about a new version."""
    if version.live:
        return f"{version}, which is live."
    if version.got_worse:
        return f"{version}, which does worse than the version that it was tuned from."
    return f"{version}. To serve it: inkdigit models promote {version}"


def _row(version: "Version") -> Row:
    errors = ", ".join(f"{name} {percent(error)}" for name, error in version.card["errors"].items())
    live, created = "live" if version.live else "", f"{version.created_at:%Y-%m-%d %H:%M}Z"
    return str(version), version.task, live, version.origin, created, version.digest[:12], errors


def _to_onnx(weights: "Weights") -> bytes:
    try:
        from model.nets.onnx_export import to_onnx
    except ModuleNotFoundError as error:
        if error.name != "onnx":
            raise
        raise InkdigitError(
            "ONNX export needs the onnx package. Run `pip install onnx` in inkdigit's environment."
        ) from None
    return to_onnx(weights)
