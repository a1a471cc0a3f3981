"""A throwaway PostgreSQL cluster on loopback, which a test may stop, freeze and start again."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.requirements import lacking
from tests.support.waiting import free_port


def find_binaries():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = shutil.which("initdb") or next(iter(debian), None)
    if initdb is None:
        lacking("PostgreSQL", "`apt-get install postgresql`, or put its `initdb` on PATH")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self):
        self.binaries = find_binaries()
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="inkdigit-postgres-"))
        self._data = self._folder / "data"
        self._names, self._passing = itertools.count(), []
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def url(self, database):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def create_database(self, *, lasting=False, options=""):
        name = f"test_{next(self._names)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        self._passing += [] if lasting else [name]
        return self.url(name)

    def drop_passing_databases(self):
        """Now, since files that have reached the disk can take far longer to delete."""
        while self._passing:
            self.execute(f"DROP DATABASE {self._passing.pop()} WITH (FORCE)")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c max_connections=200"
        options += " -c fsync=off"  # the tests stop processes, but never the machine
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def destroy(self):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self._folder)

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers on them."""
        postmaster = int((self._data / "postmaster.pid").read_text().split()[0])
        os.kill(postmaster, signal.SIGSTOP)  # first, so that it forks no more
        processes = [postmaster, *children_of(postmaster)]
        signal_all(processes, signal.SIGSTOP)
        try:
            yield
        finally:
            signal_all(processes, signal.SIGCONT)

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self.binaries / program, "-D", self._data, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)


def children_of(pid):
    return [child.pid for child in psutil.Process(pid).children()]


def signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
