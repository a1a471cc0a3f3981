"""The Dockerfile, carried out in a folder, so that no Docker engine is needed.

Its steps really run on this host, so only those that stay inside the folder are allowed: copying,
and the commands in `CONTAINED`, with the image's absolute paths moved. This host's Python stands in
for the base image's. Steps that change the system are left out, and any other step fails the test.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path

from uv import find_uv_bin

from tests.support.processes import ROOT

IMAGE_PATH = re.compile(r"(?<![\w.])/(?=(?:opt/inkdigit|src|wheels|data)\b)")
CONTAINED = (
    "python -m venv ",
    "python -m pip wheel ",
    "python -c ",
    "{root}/opt/inkdigit/bin/pip ",
)
REQUIREMENTS = re.compile(r"(\S+)/pip (install [^&|;]* -r \S+)")
SYSTEM = ("apt-get ", "rm -rf /var/lib/apt/lists/", "useradd ", "install --directory ")


def instructions():
    text = re.sub(r"^#.*\n|\\\n", "", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)
    return [tuple(line.split(maxsplit=1)) for line in text.splitlines() if line.strip()]


def commands_in(script):
    """The words of each command, however the commands are joined."""
    assert not re.search(r"`|\$\(", script), f"A command is hidden in: {script}"
    lexer = shlex.shlex(script, posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split = True
    groups = groupby(lexer, lambda word: set(word) <= set("&|;()"))
    return [list(words) for is_joint, words in groups if not is_joint]


def in_build_context(path):
    """The last pattern of .dockerignore to match the path, or a folder above it, decides."""
    relative = Path(path).relative_to(ROOT)
    included = True
    for line in (ROOT / ".dockerignore").read_text().split():
        if any(fnmatch(str(part), line.lstrip("!")) for part in (relative, *relative.parents[:-1])):
            included = line.startswith("!")
    return included


class Image:
    def __init__(self, folder, steps=None):
        self.root = folder / "root"
        self._stages, self._stage = folder, "none"
        self.root.mkdir()
        for word, rest in steps or instructions():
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
                self.workdir = self._inside(rest)
                self.workdir.mkdir(exist_ok=True)
            case "COPY", [origin, source, target] if origin.startswith("--from="):
                stage = self._stages / origin.removeprefix("--from=")
                self._inside(target).parent.mkdir(exist_ok=True)
                (stage / Path(source).relative_to(self.root)).rename(target)
            case "COPY", [*sources, target]:
                for source in sources:
                    self._copy(ROOT / source, self._inside(target))
            case "RUN", _:
                commands = commands_in(rest)
                if not all(" ".join(words).startswith(SYSTEM) for words in commands):
                    self._check_contained(commands)
                    self._run(rest)
            case "HEALTHCHECK", _:
                self.health_check = json.loads(rest.partition("CMD")[2])
            case "CMD", _:
                self.command = json.loads(rest)
            case _:
                assert word in ("USER", "EXPOSE"), f"{word} is not simulated"

    def _inside(self, path):
        place = (self.workdir / path).resolve()
        assert place.is_relative_to(self.root.resolve()), f"{path} would be this host's own"
        return place

    def _check_contained(self, commands):
        allowed = tuple(start.format(root=self.root) for start in CONTAINED)
        for words in commands:
            assert " ".join(words).startswith(allowed), f"{words[0]} would run on this host"
            for word in words[1:]:
                if " " not in word:  # which leaves out a program given to `python -c`
                    self._inside(re.split("[>=]", word)[-1])

    def _copy(self, source, target):
        def left_out(folder, names):
            return [name for name in names if not in_build_context(Path(folder, name))]

        assert in_build_context(source), f".dockerignore leaves out {source}"
        if source.is_dir():
            shutil.copytree(source, target, ignore=left_out)
        else:
            shutil.copy(source, target)

    def _run(self, script):
        # uv is ten times as fast. It goes first, with pip's arguments, and pip finds its work done.
        uv = shlex.quote(find_uv_bin())
        script = REQUIREMENTS.sub(rf"{uv} pip \2 --python \1/python && \g<0>", script)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # For pip, false here turns off compiling every module, which takes most of its time.
        env = os.environ | self._arguments | {"PATH": path, "PIP_COMPILE": "false"}
        done = subprocess.run(
            ["sh", "-c", script], cwd=self.workdir, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
