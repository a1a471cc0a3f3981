"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.destination import Overwrite, new_file
from app.cli.output import follow


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")], overwrite: Overwrite = False
) -> None:
    """Copy the whole database to one file. The service may go on running."""
    from app.settings import load_settings
    from app.store.backup import back_up

    with new_file(file, overwrite=overwrite) as draft:
        follow(back_up(load_settings().database, draft))
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")


def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A backup; - is standard input.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Even if the database holds work of yours.")
    ] = False,
) -> None:
    """Replace the database's contents with a backup, but for its keys. Stop the service first."""
    from app.settings import load_settings
    from app.store import backup

    added = follow(backup.restore(load_settings().database, file, overwrite=overwrite))
    print("Restored.")
    if working := [key.name for key in added if key.state == "active"]:
        print(
            f"These keys came with the backup, and work: {', '.join(map(repr, working))}. "
            "If you have revoked one since, revoke it again before you start the service."
        )
    if revoked := [key.name for key in added if key.state == "revoked"]:
        print(
            "The old database was too damaged to say which keys had been revoked, so these are "
            f"revoked now: {', '.join(map(repr, revoked))}. Make new ones, or restore into an "
            "empty database to keep them."
        )
