import gc
import os
import shutil
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

import pytest

from model.data import mnist
from model.digests import digest_of
from model.pages.templates.keypoints import find_keypoints
from model.progress import finish
from model.synthesis.strings.writers import gather
from tests.support.postgres import Postgres
from tests.support.processes import PATIENT, RunningService, RunningWorker
from tests.support.requirements import lacking

# These go first, so that no core is left alone with one of them at the end.
SLOW = (
    "tests/browser",
    "tests/deployment",
    "tests/app/operations",
    "tests/model/training",
    "tests/model",  # before the shared services have started, which poll while they are idle
    "tests/test_",
    "tests/app/api",
)
VARIABLES = {
    "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    # XLA compiles in half the time so, and its code runs as fast.
    "XLA_FLAGS": "--xla_cpu_use_fusion_emitters=false --xla_backend_optimization_level=1",
    # One thread for each library, since the other cores have tests of their own.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "PJRT_NPROC": "1",
}


def pytest_configure(config):
    """These variables reach the processes that pytest and the tests start."""
    for name in [name for name in os.environ if name.startswith("INKDIGIT_")]:
        if not name.startswith("INKDIGIT_TESTS_"):
            del os.environ[name]  # the developer's own installation
    # JAX files each network under its code, flags and version, so none is ever stale.
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(config.rootpath / ".pytest_cache/jax"))
    for name, value in VARIABLES.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(50_000)  # by default, it spends seconds on the objects that JAX keeps


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a deadline or a poll."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    """One worker runs a whole file, and all the files that share a slow fixture."""
    groups = {}
    for item in items:
        if item.path.parent.name == "browser":
            if "firefox" in item.name:
                groups[item.path] = "firefox"
            groups.setdefault(item.path, "chromium")
        elif "service" in item.fixturenames:
            groups[item.path] = "service"
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(groups.get(item.path, file)))
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in SLOW])
    gc.freeze()  # the modules that have been imported


@pytest.fixture(scope="session", autouse=True)
def _quick_services():
    """Services in this process compile a reader only when they use it. Real ones warm theirs.

    They also share one OpenAPI document, which takes seconds to make.
    """
    from app.api.openapi import Application

    describe, documents = Application.openapi, []

    def described_once(app):
        if not documents:
            documents.append(describe(app))
        return documents[0]

    with (
        patch.object(Application, "openapi", described_once),
        patch("app.serving.engines.ReaderEngine.warm"),
        patch("app.cli.remote.POLL_SECONDS", 0.1),
    ):
        yield


@pytest.fixture(scope="session", autouse=True)
def _remembered_keypoints():
    """Many tests send the same few sheets, and finding their keypoints is most of the work."""
    found = {}

    def remembered(grey, side):
        key = (digest_of(grey.tobytes()), grey.shape, side)
        if key not in found:
            found[key] = find_keypoints(grey, side)
        return found[key]

    with (
        patch("model.pages.templates.alignment.find_keypoints", remembered),
        patch("model.pages.templates.sheet_print.find_keypoints", remembered),
    ):
        yield


@pytest.fixture(scope="module")
def hasty_compiler():
    """For networks that take a few small steps, so that compiling them is most of the work."""
    import jax  # not at the top, where it would come before `VARIABLES`

    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", False)


@cache
def _sample_writers():
    return finish(gather(mnist.sample(), None))


@pytest.fixture(scope="module")
def sample_writers():
    """Every training of a reader is given the bundled sample's writers, gathered only once."""
    split = _sample_writers()

    def gathered(digits, train_dir):
        assert (len(digits), train_dir) == (len(mnist.sample()), None)
        yield from ()
        return split

    with patch("model.synthesis.strings.writers.gather", gathered):
        yield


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


@pytest.fixture(scope="session")
def chromium_path():
    """The headless shell first: it is the same browser without its windows, at half the cost."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    return found or lacking("Chromium", "`apt-get install chromium-headless-shell`")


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
def start_here(tmp_path):
    """As `start_service`, but in this process, which saves some seconds."""
    from tests.support.in_process import ListeningService  # it imports JAX

    with ExitStack() as started:
        yield lambda **settings: started.enter_context(
            ListeningService(tmp_path, **settings)
        ).wait_until_ready()


@pytest.fixture
def start_worker(tmp_path, processes):
    def start(*, home=tmp_path, **settings):
        processes.append(running := RunningWorker(home, **PATIENT | settings))
        return running

    return start
