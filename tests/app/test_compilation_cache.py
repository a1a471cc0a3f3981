"""In real processes, since JAX chooses its cache once."""

import subprocess
import sys

from tests.support.processes import ROOT, environment

PROGRAM = """
import jax
from app.compilation_cache import keep_compiled_networks
from app.settings import load_settings

keep_compiled_networks(load_settings())
jax.monitoring.register_event_listener(lambda event: event.endswith("cache_hits") and print("hit"))
print(jax.jit(lambda x: 6 * x)(7))
"""


def run(home):
    env = {name: value for name, value in environment(home).items() if "JAX_" not in name}
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, check=True)
    return (done.stdout + done.stderr).split()


def test_a_second_run_compiles_nothing_and_damage_costs_only_time(tmp_path):
    assert (run(tmp_path), run(tmp_path)) == (["42"], ["hit", "42"])
    assert (tmp_path / "compiled").stat().st_mode & 0o777 == 0o700
    [entry] = (tmp_path / "compiled").iterdir()
    entry.write_bytes(entry.read_bytes()[:-20])
    assert run(tmp_path) == ["42"]


def test_so_does_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "compiled").touch()
    assert run(tmp_path) == ["42"]
