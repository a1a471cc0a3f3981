import os
import shutil
import tempfile

import pytest

from tests.support.postgres import Postgres
from tests.support.processes import PATIENT, RunningService, RunningWorker
from tests.support.requirements import lacking

SLOW = ("tests/app/operations", "tests/browser", "tests/deployment", "tests/model/training")


def pytest_configure(config):
    """These variables reach the processes that pytest and the tests start."""
    for name in [name for name in os.environ if name.startswith("INKDIGIT_")]:
        if not name.startswith("INKDIGIT_TESTS_"):
            del os.environ[name]  # the developer's own installation
    compiled = tempfile.TemporaryDirectory(prefix="inkdigit-compiled-")
    config.add_cleanup(compiled.cleanup)
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", compiled.name)  # each network, once a run
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the other cores have tests of their own


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no core is left alone with one of them at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW))


@pytest.fixture(scope="session")
def shared_postgres():
    cluster = Postgres()
    yield cluster
    cluster.destroy()


@pytest.fixture
def postgres(shared_postgres):
    """The databases that a test makes in it end with the test."""
    yield shared_postgres
    shared_postgres.drop_passing_databases()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'inkdigit.db'}"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture(scope="session")
def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    return found or lacking("Chromium", "`apt-get install chromium`, or put it on PATH")


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """`inkdigit serve` with its defaults. It is shared: promote nothing shipped."""
    running = RunningService(tmp_path_factory.mktemp("service"), worker=True, **PATIENT)
    try:
        yield running.wait_until_ready()
    finally:
        running.kill()


@pytest.fixture
def processes():
    """Whatever is put in this list is killed when the test ends."""
    started = []
    yield started
    for process in started:
        process.kill()


@pytest.fixture
def start_service(tmp_path, processes):
    """Starts a service of the test's own. Called again, it finds the same home."""

    def start(*, wait=True, home=tmp_path, **settings):
        processes.append(running := RunningService(home, **PATIENT | settings))
        return running.wait_until_ready() if wait else running

    return start


@pytest.fixture
def start_worker(tmp_path, processes):
    def start(*, home=tmp_path, **settings):
        processes.append(running := RunningWorker(home, **PATIENT | settings))
        return running

    return start
