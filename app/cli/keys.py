"""`keys`: the link that signs a browser in, and the keys in a service's database."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.output import AsCsv, AsJson, Row, choose_format, print_json, show
from app.cli.own_store import own_store
from model.errors import finding

if TYPE_CHECKING:
    from app.store.keys import Key

keys = typer.Typer(
    help="Sign in; make, list and revoke keys. Running services follow within a second."
)


@keys.command()
def link(
    url: Annotated[
        str | None, typer.Option(help="The page's address.", show_default="http://localhost:8000")
    ] = None,
) -> None:
    """Print the link that signs a browser in as the admin. It holds the admin's key."""
    from app.admin_key import ensure_admin_key, local_url, sign_in_link
    from app.settings import load_settings

    settings = load_settings()
    print(sign_in_link(url or local_url(settings.host, settings.port), ensure_admin_key(settings)))


@keys.command()
def create(
    name: str,
    role: Annotated[str, typer.Option(help="admin, reviewer, client or public.")] = "client",
    origin: Annotated[
        list[str] | None, typer.Option(help="A site that may use a public key. Repeatable.")
    ] = None,
    expires: Annotated[
        str | None, typer.Option(help="A day or a time in UTC, such as 2030-01-31.")
    ] = None,
    rate_limit: Annotated[int | None, typer.Option(help="Requests a minute.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a key, and print it this once."""
    from pydantic import ValidationError

    from app.store.keys import NewKey

    asked = {"origins": origin or [], "expires_at": expires, "rate_limit": rate_limit}
    try:
        new = NewKey.model_validate({"name": name, "role": role, **asked})
    except ValidationError as error:
        raise typer.BadParameter(f"{finding(error.errors()[0])}.") from None
    with own_store() as store:
        key = store.keys.add(new)
    if as_json:
        print_json(key)
    else:
        print(key.secret)
        print(f"Keep this {key.role} key now: it cannot be shown again.", file=sys.stderr)


@keys.command("list")
def list_keys(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List the keys, newest first. Those of the environment are not among them."""
    format = choose_format(as_json, as_csv)
    with own_store() as store:
        every = store.keys.all()
    columns = "name", "role", "state", "expires", "rate limit", "origins", "id"
    show(format, columns, map(_row, every), every)


@keys.command()
def revoke(key: Annotated[str, typer.Argument(help="Its name or its id.")]) -> None:
    """Refuse a key from now on. Its entries stay."""
    with own_store() as store:
        store.keys.revoke(key)
    print("Revoked.")


def _row(key: "Key") -> Row:
    expires = key.expires_at and f"{key.expires_at:%Y-%m-%d %H:%M}Z"
    return key.name, key.role, key.state, expires, key.rate_limit, " ".join(key.origins), key.id
