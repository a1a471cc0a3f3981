"""`reread`."""

import shlex
from typing import Annotated

import typer

from app.cli import parameters as p

TEMPLATE_HELP = "A mended template's file, or its name there. Repeat it for further pages."


def reread(
    batch: Annotated[str, typer.Argument(help="The batch's name.")],
    template: Annotated[list[str] | None, typer.Option(help=TEMPLATE_HELP)] = None,
    pages_per_sheet: Annotated[int | None, typer.Option(help="If that has changed.")] = None,
    learn: Annotated[
        bool, typer.Option("--learn", help="First adapt the reader to the batch's labels.")
    ] = False,
    url: Annotated[str, typer.Option(help="The service.")] = "http://localhost:8000",
    key: p.Key = None,
) -> None:
    """Have a service read a batch again. Its labels stay."""
    from app.cli.batches import PROBLEMS_SHOWN, stored_templates
    from app.cli.output import follow, tell
    from app.cli.remote import RemoteService
    from model.errors import BadInput

    with RemoteService(url, key) as service:
        asked = {"template": stored_templates(service, template or ()), "learn": learn}
        result = follow(service.reread(batch, asked | {"pages_per_sheet": pages_per_sheet}))
    if result["learning"]:
        tell(result["learning"]["why"])
    unchanged = result["unchanged"]
    for page in unchanged[:PROBLEMS_SHOWN]:
        number = f", page {page['number']}" if page["number"] else ""
        tell(f"{page['reference']}{number}: {page['why']}")
    if orphans := result["labels_without_field"]:
        tell(f"Labels whose fields are gone, and that are now only in the log: {orphans}.")
    tell(f"Doubts before: {result['doubts_before']}. Doubts now: {result['doubts_after']}.")
    tell(f"Download it: inkdigit fetch {shlex.quote(batch)} --url {url} -o corrected.xlsx")
    if unchanged:
        raise BadInput(f"{len(unchanged)} of the pages were not read again, and are as they were.")
