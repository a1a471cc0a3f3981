"""Getting a database ready for use. Safe to repeat, and to run from many processes at once."""

import logging

from app.errors import Conflict, Unavailable
from app.settings import Settings
from app.store import Store
from app.store.migrate import upgrade
from model.pretrained import shipped

logger = logging.getLogger(__name__)


def open_store(settings: Settings) -> Store:
    """A store that has this release's schema and shipped models. Close it when done."""
    store = Store(settings.database)
    try:
        if upgrade(store.database):
            logger.info("Migrated the database.")
        _register_shipped(store)
    except BaseException as error:
        store.close()
        if isinstance(error, Unavailable):  # an operator is reading, who wants the driver's words
            cause = str(getattr(error.__cause__, "orig", error.__cause__)).splitlines()[0]
            raise Unavailable(f"{error} ({cause})") from None
        raise
    return store


def migrate(settings: Settings) -> None:
    open_store(settings).close()


def _register_shipped(store: Store) -> None:
    for name, path in shipped().items():
        try:
            store.models.register(name, path.read_bytes(), "shipped")
        except Conflict as error:  # a user took the name before a release did
            logger.warning("The shipped model %s was left out. %s", name, error)
