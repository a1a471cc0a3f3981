from contextlib import closing

import pytest

from app.store import Store
from app.store.migrate import upgrade
from tests.support.processes import PATIENT, RunningService


@pytest.fixture
def store(database_url):
    """With the schema, and nothing in it."""
    with closing(Store(database_url)) as store:
        upgrade(store.database)
        yield store


@pytest.fixture(scope="session")
def service_on_postgres(postgres, tmp_path_factory):
    home = tmp_path_factory.mktemp("service-on-postgres")
    running = RunningService(home, worker=True, database_url=postgres.create_database(), **PATIENT)
    try:
        yield running.wait_until_ready()
    finally:
        running.kill()


@pytest.fixture(params=["service", "service_on_postgres"], ids=["sqlite", "postgresql"])
def api(request):
    """The shared service on each database."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def http(api):
    return api.http
