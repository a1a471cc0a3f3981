"""The Compose files, read as Compose reads them, and their services as processes on loopback."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

import yaml

from tests.support.processes import PATIENT, ROOT, environment


class Loader(yaml.SafeLoader):
    yaml_constructors = yaml.SafeLoader.yaml_constructors | {
        "!override": yaml.SafeLoader.construct_sequence
    }


def read_compose(name="docker-compose.yml", **variables):
    def substitute(found):
        variable, operator, fallback = found.groups()
        if operator == "?":
            return variables[variable]
        return variables.get(variable) or fallback or '""'

    text = re.sub(r"\$\{(\w+):([-?])([^}]*)\}", substitute, (ROOT / name).read_text())
    return yaml.load(text, Loader)


class Containers:
    """Stands in for the engine: the image's variables under the service's, and its own folder."""

    def __init__(self, image, network=()):
        self._image, self._network = image, dict(network)

    def environment(self, variables):
        given = self._image.env | {k: self._image.moved(str(v)) for k, v in variables.items()}
        for inside, here in self._network.items():
            given = {name: value.replace(inside, here) for name, value in given.items()}
        inherited = environment("unused", **PATIENT)
        for name in ("INKDIGIT_HOME", "PYTHONPATH"):
            inherited.pop(name, None)
        return inherited | given

    def run(self, command, variables, **options):
        env = self.environment(variables)
        return subprocess.run(command, env=env, cwd=self._image.workdir, **options)

    @contextmanager
    def running(self, command, variables):
        """Ends as `docker stop` does, and expects a clean exit."""
        env = self.environment(variables)
        process = subprocess.Popen(
            command, env=env, cwd=self._image.workdir, start_new_session=True
        )
        try:
            yield process
            process.terminate()
            assert process.wait(60) == 0
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def is_healthy(self, variables):
        return self.run(self._image.health_check, variables, capture_output=True).returncode == 0
