import shutil
from contextlib import closing

import pytest

from app.store import Store
from app.store.migrate import upgrade
from model.reading.recogniser import Recogniser
from tests.support.fake_reader import read_sevens
from tests.support.in_process import LocalService


def with_schema(url):
    with closing(Store(url)) as store:
        upgrade(store.database)
    return url


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "inkdigit.db"
    with_schema(f"sqlite:///{file}")
    return file


@pytest.fixture(scope="session")
def postgres_template(shared_postgres):
    return with_schema(shared_postgres.create_database(lasting=True)).rpartition("/")[2]


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind. Beside the fixture `store`, it has the schema."""
    copied = "store" in request.fixturenames
    if request.param == "sqlite":
        if copied:
            shutil.copy(request.getfixturevalue("sqlite_template"), tmp_path)
        return f"sqlite:///{tmp_path / 'inkdigit.db'}"
    options = f"TEMPLATE {request.getfixturevalue('postgres_template')}" if copied else ""
    return request.getfixturevalue("postgres").create_database(options=options)


@pytest.fixture
def store(database_url):
    """With the schema, and nothing in it."""
    with closing(Store(database_url)) as store:
        yield store


@pytest.fixture
def fake_reader(monkeypatch):
    """For every service, worker and command in this process."""
    monkeypatch.setattr(Recogniser, "read", read_sevens)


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
