from contextlib import closing
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app.store import Store


def own_store() -> "closing[Store]":
    """The database that the environment names."""
    from app.bootstrap import open_store
    from app.settings import load_settings

    return closing(open_store(load_settings()))
