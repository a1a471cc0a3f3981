"""`serve`, `worker` and `migrate`."""

from typing import Annotated

import typer


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The port.", show_default="8000")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="API processes.", show_default="1")
    ] = None,
    worker: Annotated[bool, typer.Option(help="Read uploads and train beside the API.")] = True,
) -> None:
    """Serve the page and the API, after migrating the database."""
    from app import supervisor
    from app.settings import load_settings

    supervisor.serve(load_settings(host=host, port=port, workers=workers), worker=worker)


def worker() -> None:
    """Read uploaded pages and run training jobs, at low priority."""
    from app.jobs.worker import run_worker
    from app.settings import load_settings

    run_worker(load_settings())


def migrate() -> None:
    """Bring the database to this release's schema, and register the shipped models."""
    from app import bootstrap
    from app.settings import load_settings

    bootstrap.migrate(load_settings())
    print("The database is up to date.")
