"""The whole service inside the test's own process, where the networks are compiled only once."""

from contextlib import ExitStack
from threading import Event, Thread

from starlette.testclient import TestClient

from app.api.factory import create_app
from app.bootstrap import migrate
from app.jobs.worker import work
from app.settings import Settings
from tests.support.client import Client, admin_headers
from tests.support.processes import PATIENT


class LocalService(ExitStack, Client):
    """Keywords are settings. `.http` holds the admin key, if there is one."""

    def __init__(self, home, *, worker=False, **settings):
        super().__init__()
        self.home, self.settings = home, Settings(home=home, offline=True, **PATIENT | settings)
        migrate(self.settings)
        app, headers = create_app(self.settings), admin_headers(settings)
        self.http = self.enter_context(TestClient(app, "http://localhost", headers=headers))
        if worker:
            self.start_worker()

    def start_worker(self):
        thread = Thread(target=work, args=(self.settings, stop := Event()))
        thread.start()
        self.callback(thread.join)
        self.callback(stop.set)
