"""`templates design`: a form to print, and its template."""

from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import parameters as p
from app.cli.destination import Overwrite, new_file
from model.errors import BadInput, finding

EXAMPLE = '{"title": "Quiz", "fields": {"id": {"boxes": 6}, "q1": {"max": 20}}}'


def design(
    description: Annotated[Path, typer.Argument(help="Its title and fields, as JSON.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The template, such as quiz.ink.")],
    pdf: Annotated[
        Path | None, typer.Option(help="The PDF to print. By default, beside the template.")
    ] = None,
    copies: Annotated[
        int | None, typer.Option(help="So many numbered copies, and not a master to photocopy.")
    ] = None,
    paper: Annotated[str | None, typer.Option(help="A4, the default, or Letter.")] = None,
    roster: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=FILE", help="The ids of a field, in CSV or xlsx. Repeatable."),
    ] = None,
    id_column: p.IdColumn = None,
    make_out: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Print a copy for each id of this field's roster."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Lay a form out from a list of fields, and write a PDF to print and its template."""
    from pydantic import ValidationError

    from app.cli.flags import load_rosters, read_json
    from model.pages.design.description import Design
    from model.pages.design.publishing import pdf_of, template_of

    pdf = pdf or output.with_suffix(".pdf")
    if len({path.resolve() for path in (description, output, pdf)}) < 3:
        raise BadInput("The description, the template and the PDF each need a name of their own.")
    if not isinstance(given := read_json(description), dict):
        raise BadInput(f"{description} must give a title and fields, as in {EXAMPLE}.")
    flags: dict[str, Any] = {"copies": copies, "paper": paper, "make_out": make_out}
    flags["rosters"] = load_rosters(roster or (), id_column) or None
    try:
        form = Design(**given | {name: each for name, each in flags.items() if each is not None})
    except ValidationError as error:
        raise BadInput(f"{description}: {finding(error.errors()[0])}.") from None
    with new_file(output, overwrite=overwrite) as ink, new_file(pdf, overwrite=overwrite) as sheets:
        template = template_of(form)
        ink.write_bytes(template.to_bytes())
        sheets.write_bytes(pdf_of(form))
    pages, count = len(template.pages), len(form.copy_ids)
    size = "one page" if pages == 1 else f"{pages} pages"
    what = "a master" if form.copy_ids == [""] else "one copy" if count == 1 else f"{count} copies"
    print(f"Wrote {output}, and {pdf} with {what} of {size}.")
    if form.printed_columns:
        print(f"The copies show the roster's ids and {', '.join(form.printed_columns)}.")
    if pages > 1 and form.copy_ids == [""]:
        print("Photocopies have to be scanned in order. With --copies, pages may be shuffled.")
