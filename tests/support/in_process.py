"""The whole service inside the test's own process, where the networks are compiled only once."""

import socket
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from threading import Event, Thread

from starlette.testclient import TestClient

from app.api.factory import create_app
from app.api.server import server_for
from app.bootstrap import migrate
from app.jobs.worker import work
from app.settings import Settings
from tests.support.client import Client, plain_http
from tests.support.processes import PATIENT
from tests.support.waiting import until


@cache
def new_database():
    """The bytes of a new home's database, since copying is far quicker than migrating."""
    with tempfile.TemporaryDirectory() as home:
        migrate(Settings(home=home, database_url=None))
        return Path(home, "inkdigit.db").read_bytes()


class InProcess(ExitStack, Client):
    """Keywords are settings. `.http` sends the admin's key, which is `.key`."""

    def __init__(self, home, settings):
        super().__init__()
        self.home, self.settings = (
            home,
            Settings(home=home, **{"offline": True} | PATIENT | settings),
        )
        file = Path(home, "inkdigit.db")
        if "database_url" not in settings and file.parent.exists() and not file.exists():
            file.touch(0o600)
            file.write_bytes(new_database())
        migrate(self.settings)

    def start_worker(self):
        thread = Thread(target=work, args=(self.settings, stop := Event()))
        thread.start()
        self.callback(thread.join)
        self.callback(stop.set)


class LocalService(InProcess):
    def __init__(self, home, *, worker=False, **settings):
        super().__init__(home, settings)
        app, headers = create_app(self.settings), self.sign_in(home, settings)
        self.http = self.enter_context(TestClient(app, "http://localhost", headers=headers))
        if worker:
            self.start_worker()


class ListeningService(InProcess):
    """Behind the real server, on a thread and a port of its own."""

    def __init__(self, home, *, worker=False, port=0, **settings):
        super().__init__(home, settings)
        listener = self.enter_context(socket.create_server(("127.0.0.1", port)))
        self.address = listener.getsockname()
        self.url = f"http://127.0.0.1:{self.address[1]}"
        server = server_for(create_app(self.settings), 1, self.settings.trusted_proxies)
        (thread := Thread(target=server.run, args=([listener],))).start()
        self.callback(thread.join)
        self.callback(setattr, server, "should_exit", True)
        self.http = self.enter_context(plain_http(self.url, self.sign_in(home, settings)))
        if worker:
            self.start_worker()

    def wait_until_ready(self):
        until(lambda: self.http.get("/readyz").is_success, "the service to be ready")
        return self
