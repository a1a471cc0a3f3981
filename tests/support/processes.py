"""The service and its workers as real processes, set up through their environment alone."""

import json
import multiprocessing
import os
import re
import signal
import sys
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from app.settings import load_settings
from tests.support.client import Client, plain_http
from tests.support.waiting import free_port, until

ROOT = Path(__file__).parents[2]
# A test machine may be slow. Tests of these deadlines set their own.
PATIENT = {"database_timeout": 60, "job_lease_seconds": 120}
# Each is forked from one process that has done the slow imports. A service's children start afresh.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "app.supervisor", "app.jobs.worker"])


def environment(home, **settings):
    """This process's variables, with nothing of the developer's own installation."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("INKDIGIT_")}
    settings = {"home": home, "offline": True, "log_format": "json", "page_workers": 1, **settings}
    ours = {f"INKDIGIT_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | ours | {"TMPDIR": _scratch().name}  # kill -9 cleans nothing up


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="inkdigit-tests-")


class Fork(FORKS.Process):
    """With the methods of `subprocess.Popen` that the tests use."""

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        assert self.exitcode is not None, "the process did not end"
        return self.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _run(command, env, log):
    os.setsid()
    os.chdir(ROOT)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = env["TMPDIR"]
    with Path(log).open("a") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    command(load_settings())


class Process:
    def __init__(self, command, env):
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self._killed = False
        self.popen = Fork(target=_run, args=(command, env, self._log.name))
        self.popen.start()

    @property
    def output(self):
        return Path(self._log.name).read_text()

    @property
    def log_lines(self):
        return [json.loads(line) for line in self.output.split("\n")[:-1] if line.startswith("{")]

    def stop(self):
        """SIGTERM, as an operator would; returns the exit code."""
        self.popen.terminate()
        try:
            return self.popen.wait(60)
        finally:
            self.kill()

    def kill(self):
        """`kill -9`, of it and its children."""
        if not self._killed:  # once only: the id may be another group's by now
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                self.popen.kill()  # in case it has no group yet
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


class RunningWorker(Process):
    def __init__(self, home, **settings):
        from app.jobs.worker import run_worker  # it imports JAX

        super().__init__(run_worker, environment(home, **settings))


class RunningService(Process, Client):
    """Keywords are settings. `.http` sends the admin's key, which is `.key`."""

    def __init__(self, home, *, worker=False, **settings):
        from app.supervisor import serve

        settings = {"port": free_port(), **settings}
        self.home, self.settings = Path(home), settings
        self.url = f"http://127.0.0.1:{settings['port']}"
        headers = self.sign_in(home, settings)
        self.http = plain_http(self.url, headers)
        super().__init__(partial(serve, worker=worker), environment(home, **settings))

    def wait_until_ready(self):
        def ready():
            assert self.popen.poll() is None, self.output
            assert not re.search("replacing it|cannot be served", self.output), self.output
            return self.output.count('"Ready"') >= int(self.settings.get("workers", 1))

        until(ready, "the service to be ready")
        return self
