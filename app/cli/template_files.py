"""`templates` and `sample`: the files that `read --template` takes."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import parameters as p
from app.cli.designs import design
from app.cli.destination import Destination, Overwrite, new_file, new_files
from app.cli.output import print_json

templates = typer.Typer(help="Make a form's template from a picture of it, or design a form.")
templates.command()(design)

SheetFile = Annotated[Path, typer.Argument(help="One upright sheet, blank or filled.")]


@templates.command()
def propose(
    sheet: SheetFile,
    tables: Annotated[
        bool, typer.Option("--tables", help="Propose each table whole, and not as single fields.")
    ] = False,
    page: p.Page = None,
    overlay: p.Overlay = None,
    overwrite: Overwrite = False,
) -> None:
    """Print a sheet's spaces, check boxes and bubbles as JSON, for you to name and prune.

    A table with too many cells to be single fields is always proposed whole.
    """
    import orjson

    from app.cli.inputs import load_page
    from app.cli.offline import reader_engine
    from model.arrays import box_of
    from model.limits import MAX_REGIONS
    from model.pages.templates.proposals import propose_fields
    from model.pages.templates.table_proposals import numbered_cells, propose_tables
    from model.schema import Reading

    to = Destination(as_json=True, as_csv=False, overwrite=overwrite, overlay=overlay)
    with to.opened([sheet], page) as draw:
        picture, reader = load_page(sheet, page), reader_engine(None).reader
        whole = [
            table
            for table in propose_tables(reader, picture)
            if tables or table.shape.rows * table.shape.columns > MAX_REGIONS
        ]
        proposed = propose_fields(reader, picture, besides=whole)
        found = {f"field{n}": each for n, each in enumerate(proposed, start=1)}
        shown = [(name, field.corners) for name, field in found.items()]
        shown += [place for table in whole for place in numbered_cells(table)]
        draw(
            Reading(text, "accepted" if text else "blank", None, None, corners=corners)
            for text, corners in shown
        )
    regions = {
        n: {"box": box_of(f.quad), **f.constraints.model_dump(exclude_none=True)}
        for n, f in found.items()
    }
    grids = {
        f"table{n}": table.model_dump(exclude_none=True)
        | {"grid": [orjson.Fragment(orjson.dumps(rule)) for rule in table.grid]}  # a line each
        for n, table in enumerate(whole, start=1)
    }
    print_json({"regions": regions, **({"tables": grids} if grids else {}), "sums": []})


@templates.command()
def make(
    sheet: SheetFile,
    regions: Annotated[Path, typer.Option(help="Its fields, tables and sums, as JSON.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file, such as form.ink.")],
    roster: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=FILE",
            help="The ids of a field or of TABLE.COLUMN, in CSV or xlsx. Repeatable.",
        ),
    ] = None,
    id_column: p.IdColumn = None,
    page: p.Page = None,
    pages_per_sheet: Annotated[
        int | None, typer.Option(help="How many pages a filled form has in all.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a template: the picture, its fields, their sums and their rosters, in one file."""
    from app.cli.flags import checked, load_rosters, read_description
    from app.cli.inputs import load_image
    from app.serving.requests import TemplateOptions

    described = read_description(regions)
    form = checked(TemplateOptions, **described, page=page, pages_per_sheet=pages_per_sheet)
    with new_file(output, overwrite=overwrite) as draft:
        template = form.template_of(load_image(sheet))
        for field, ids in load_rosters(roster or (), id_column).items():
            template = template.with_roster(field, ids)
        draft.write_bytes(template.to_bytes())
    print(f"Wrote {output}, with {len(template.fields):,} fields.")
    print("Its fields are blanked, but it holds any rosters, and any writing outside the fields.")


def sample(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="Where to put them.")] = Path(
        "sample"
    ),
    overwrite: Overwrite = False,
) -> None:
    """Write a generated form's template, some filled sheets and a table, to try things on."""
    from model.synthesis.sample_files import sample_files

    with new_files(folder, files := sample_files(), overwrite=overwrite) as drafts:
        for draft, data in zip(drafts, files.values(), strict=True):
            draft.write_bytes(data)
    print(
        f"Try: inkdigit read --template {folder / 'form.ink'} {folder / 'scans.pdf'} -o marks.xlsx"
    )
