import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.processes import ROOT, environment
from tests.support.waiting import PATIENCE

# Each command says when it is ready for a signal, and goes on when it is given a line.
PROGRAM = """
import sys, tempfile
from pathlib import Path
from app.cli.destination import new_file
from app.cli.main import cli, main
from app.signals import stop_on_signals

def pause(word):
    print(word, flush=True)
    sys.stdin.readline()

@cli.command()
def write(folder: Path):
    with tempfile.TemporaryDirectory(dir=folder), new_file(folder / "out", overwrite=False):
        try:
            pause("writing")
        finally:
            pause("cleaning")
            print("cleaned")

@cli.command()
def wait(folder: Path):
    stop = stop_on_signals()
    print("waiting", flush=True)
    stop.wait()

sys.exit(main())
"""


def names_in(folder):
    return [path.name for path in folder.iterdir()]


@contextmanager
def started(command, folder, before=()):
    arguments = [*before, sys.executable, "-c", PROGRAM, command, folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, cwd=ROOT, env=environment(folder), **pipes) as process:
        try:
            assert process.stdout.readline() in ("writing\n", "waiting\n")
            yield process
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def not_under_nohup():
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, inherited)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_folder_or_draft_even_if_it_comes_twice(tmp_path, number):
    with started("write", tmp_path) as process:
        assert len(names_in(tmp_path)) == 2
        process.send_signal(number)
        assert process.stdout.readline() == "cleaning\n"
        process.send_signal(number)
        assert process.communicate("\n", PATIENCE)[0] == "cleaned\n"
    assert (process.returncode, names_in(tmp_path)) == (128 + number, [])


def test_under_nohup_a_command_outlives_its_terminal(tmp_path):
    with started("write", tmp_path, before=["nohup"]) as process:
        process.send_signal(signal.SIGHUP)
        process.communicate("\n\n", PATIENCE)
    assert (process.returncode, names_in(tmp_path)) == (0, ["out"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_service_keeps_its_orderly_stop(tmp_path, number):
    with started("wait", tmp_path) as process:
        process.send_signal(number)
        assert process.wait(PATIENCE) == 0
