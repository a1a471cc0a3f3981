from contextlib import closing
from unittest.mock import patch

import pytest

from app.serving.engines import ReaderEngine
from app.store import Store
from app.store.migrate import upgrade
from tests.support.in_process import LocalService


@pytest.fixture(scope="session", autouse=True)
def _readers_compile_when_used():
    """Most services in this process never read a number. Real ones do warm their readers."""
    with patch.object(ReaderEngine, "warm"):
        yield


@pytest.fixture
def store(database_url):
    """With the schema, and nothing in it."""
    with closing(Store(database_url)) as store:
        upgrade(store.database)
        yield store


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    """A service in this process, with a worker. It is shared: promote nothing shipped."""
    with LocalService(tmp_path_factory.mktemp("local"), worker=True) as service:
        yield service


@pytest.fixture(scope="session")
def local_on_postgres(shared_postgres, tmp_path_factory):
    home, url = (
        tmp_path_factory.mktemp("local-on-postgres"),
        shared_postgres.create_database(lasting=True),
    )
    with LocalService(home, worker=True, database_url=url) as service:
        yield service


@pytest.fixture(params=["local", "local_on_postgres"], ids=["sqlite", "postgresql"])
def api(request):
    """The shared service on each database."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def http(api):
    return api.http
