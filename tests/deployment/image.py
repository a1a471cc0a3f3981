"""The Dockerfile, carried out in a folder, so that no Docker engine is needed.

Its COPY and RUN steps are really run, with the image's absolute paths moved under that folder.
This host's Python stands in for the base image's, and the step that adds a user is left out.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

from tests.support.processes import ROOT

IMAGE_PATH = re.compile(r"(?<![\w.])/(?=(?:opt/inkdigit|src|wheels|data)\b)")


def instructions():
    text = re.sub(r"^#.*\n|\\\n", "", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)
    return [tuple(line.split(maxsplit=1)) for line in text.splitlines() if line.strip()]


def in_build_context(path):
    """The last pattern of .dockerignore to match the path, or a folder above it, decides."""
    relative = Path(path).relative_to(ROOT)
    included = True
    for line in (ROOT / ".dockerignore").read_text().split():
        if any(fnmatch(str(part), line.lstrip("!")) for part in (relative, *relative.parents[:-1])):
            included = line.startswith("!")
    return included


class Image:
    def __init__(self, folder):
        self.root = folder / "root"
        self._stages, self._stage = folder, "none"
        self.root.mkdir()
        for word, rest in instructions():
            self._carry_out(word, self.moved(rest))

    def moved(self, text):
        return IMAGE_PATH.sub(f"{self.root}/", text)

    def _carry_out(self, word, rest):
        match word, rest.split():
            case "FROM", [_, *alias]:
                self.root.rename(self._stages / self._stage)
                self.root.mkdir()
                self.workdir = self.root
                self._stage, self.env, self._arguments = "-".join(alias[1:]), {}, {}
            case "ENV" | "ARG", pairs:
                variables = dict(os.path.expandvars(pair).split("=", 1) for pair in pairs)
                into = self.env if word == "ENV" else self._arguments
                into.update({name: value.strip('"') for name, value in variables.items()})
            case "WORKDIR", _:
                self.workdir = Path(rest)
                self.workdir.mkdir(exist_ok=True)
            case "COPY", [origin, source, target] if origin.startswith("--from="):
                stage = self._stages / origin.removeprefix("--from=")
                Path(target).parent.mkdir(exist_ok=True)
                (stage / Path(source).relative_to(self.root)).rename(target)
            case "COPY", [*sources, target]:
                for source in sources:
                    self._copy(ROOT / source, self.workdir / target)
            case "RUN", [program, *_] if program != "useradd":
                self._run(rest)
            case "HEALTHCHECK", _:
                self.health_check = json.loads(rest.partition("CMD")[2])
            case "CMD", _:
                self.command = json.loads(rest)
            case _:
                assert word in ("RUN", "USER", "EXPOSE"), f"{word} is not simulated"

    def _copy(self, source, target):
        def left_out(folder, names):
            return [name for name in names if not in_build_context(Path(folder, name))]

        assert in_build_context(source), f".dockerignore leaves out {source}"
        if source.is_dir():
            shutil.copytree(source, target, ignore=left_out)
        else:
            shutil.copy(source, target)

    def _run(self, script):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # For pip, false here turns off compiling every module, which takes most of its time.
        env = os.environ | self._arguments | {"PATH": path, "PIP_COMPILE": "false"}
        done = subprocess.run(
            ["sh", "-c", script], cwd=self.workdir, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
