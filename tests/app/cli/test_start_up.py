"""What keeps the service from starting, or would destroy its data, is said in one line."""

import socket
import sqlite3
from pathlib import Path

import pytest

from app import supervisor
from tests.support.samples import unique


@pytest.fixture
def serve(inkdigit, monkeypatch):
    """All of `serve` but its child processes."""
    monkeypatch.setattr(supervisor, "_supervise", lambda *_: None)
    monkeypatch.setattr(supervisor, "configure_logging", lambda _: None)

    def run(port=0, **settings):
        with monkeypatch.context() as changed:
            changed.setattr("os.environ", environment := dict(supervisor.os.environ))
            environment |= {f"INKDIGIT_{name.upper()}": value for name, value in settings.items()}
            return inkdigit(f"serve --port {port}")

    return run


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"default_model": "reader"}, "reader:1 is no digit model"),
        ({"default_model": "lenet6"}, "INKDIGIT_DEFAULT_MODEL"),
        ({"home": "a file"}, "INKDIGIT_HOME"),
        ({"home": "a file/below"}, "INKDIGIT_HOME"),
        ({"home": "x" * 300}, "INKDIGIT_HOME"),
        ({"database_url": "postgresql://127.0.0.1:1/db?pgbouncer=true"}, "option 'pgbouncer'"),
        ({"database_url": "sqlite:///own.db?timeout=soon"}, "INKDIGIT_DATABASE_URL"),
    ],
)
def test_a_bad_setting(serve, settings, cause):
    Path("a file").touch()
    assert cause in serve(**settings).failure


def test_an_old_sqlite(serve, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "3.35 or later" in serve().failure


def test_a_role_without_rights(serve, postgres):
    postgres.execute(f'CREATE ROLE "{(role := unique("guest"))}" LOGIN')
    url = postgres.create_database().replace("postgres@", f"{role}@")
    assert "permission denied" in serve(database_url=url).failure


def test_a_database_that_knows_no_text(serve, postgres):
    url = postgres.create_database(options="ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    assert "--encoding UTF8" in serve(database_url=url).failure


def test_no_command_writes_over_the_database(inkdigit):
    inkdigit("migrate")
    Path("link").symlink_to(database := Path(".home/inkdigit.db"))
    before = database.read_bytes()
    for command in ("backup", "models export lenet5 --output"):
        for target in (database, "link", f"{database}-wal", ".home/../.home/inkdigit.db"):
            assert "working database" in inkdigit(command, target, "--overwrite").failure
    assert database.read_bytes() == before


@pytest.mark.parametrize(
    ("cores", "settings", "workers"),
    [
        (1, {}, ["training page"]),
        (2, {}, ["training", "page", "page"]),
        (64, {}, ["training", *["page"] * 8]),
        (64, {"page_workers": "1"}, ["training page"]),
    ],
)
def test_each_core_gets_a_page_worker(serve, monkeypatch, cores, settings, workers):
    started = []
    monkeypatch.setattr(supervisor, "usable_cores", lambda: cores)
    monkeypatch.setattr(supervisor, "_supervise", lambda roles, _: started.extend(roles))
    serve(**settings)
    assert [" ".join(role.args[1]) for role in started[1:]] == workers


def test_both_addresses_of_localhost_are_taken_or_the_start_is_refused(serve, monkeypatch):
    try:
        other = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("This computer has no IPv6.")
    with other:
        assert "Cannot listen on '::1'" in serve(other.getsockname()[1]).failure
    taken = []

    def supervise(_, listeners):
        taken.extend(each.getsockname()[:2] for each in listeners)

    monkeypatch.setattr(supervisor, "_supervise", supervise)
    serve()
    port = taken[0][1]
    assert taken == [("127.0.0.1", port), ("::1", port)]
