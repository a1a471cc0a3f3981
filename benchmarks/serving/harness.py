"""Starting a server, and weighing it."""

import base64
import io
import os
import platform
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil
from PIL import Image, ImageOps

from model.data import mnist

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = 200


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process
    seconds_to_ready: float
    admin: dict[str, str] = field(default_factory=dict)  # the header with inkdigit's admin key


def payloads() -> dict[str, list[dict[str, Any]]]:
    """The same digits as `pixels`, and as the RGBA PNGs that a 280×280 canvas gives."""
    frames = mnist.sample().frames[:SAMPLES]
    canvases = []
    for frame in frames:
        large = Image.fromarray(frame).resize((280, 280), Image.Resampling.BICUBIC)
        crisp = large.point(lambda level: min(max((level - 112) * 8, 0), 255))
        file = io.BytesIO()
        ImageOps.invert(crisp).convert("RGBA").save(file, "PNG")
        canvases.append({"image": base64.b64encode(file.getvalue()).decode()})
    return {"pixels": [{"pixels": frame.tolist()} for frame in frames], "png": canvases}


def python_path(tree: Path) -> str:
    """Under it, the command is that checkout's."""
    return os.pathsep.join(filter(None, [str(tree.resolve()), os.environ.get("PYTHONPATH")]))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    command: Sequence[str | Path], env: dict[str, str], folder: Path, port: int, ready: str
) -> Iterator[Server]:
    url, log = f"http://127.0.0.1:{port}", folder / f"{port}.log"
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("INKDIGIT_")}
    started = time.monotonic()
    with log.open("w") as output, httpx.Client() as http:
        process = subprocess.Popen(
            command,
            env=inherited | env,
            cwd=folder,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            while not _answers(http, url + ready):
                if process.poll() is not None or time.monotonic() - started > 180:
                    raise SystemExit(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
                time.sleep(0.1)
            yield Server(url, psutil.Process(process.pid), time.monotonic() - started)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def inkdigit(*arguments: str, tree: Path = ROOT, **settings: object) -> Iterator[Server]:
    """`inkdigit serve` with its defaults, apart from these, on a new database unless given one."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"home": folder, "port": (port := free_port()), **settings}
        env = {f"INKDIGIT_{name.upper()}": str(value) for name, value in settings.items()}
        command = [sys.executable, "-m", "app.cli", "serve", *arguments]
        env |= {"TMPDIR": folder, "PYTHONPATH": python_path(tree)}
        with running(command, env, Path(folder), port, "/readyz") as server:
            if (key := Path(env["INKDIGIT_HOME"], "admin.key")).exists():  # an old `tree` has none
                server.admin["Authorization"] = f"Bearer {key.read_text().strip()}"
            yield server


@contextmanager
def awake(server: Server) -> Iterator[Server]:
    """Afterwards it is stopped, since even an idle server takes time from the others."""
    os.killpg(server.process.pid, signal.SIGCONT)
    try:
        yield server
    finally:
        os.killpg(server.process.pid, signal.SIGSTOP)


def cpu_seconds(server: Server) -> float:
    family = [server.process, *server.process.children(recursive=True)]
    return float(sum(sum(process.cpu_times()[:2]) for process in family))


def wait_until_idle(server: Server) -> None:
    """Servers go on loading after they say that they are ready."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        before = cpu_seconds(server)
        time.sleep(0.5)
        if cpu_seconds(server) - before < 0.2:  # not zero: LitServe polls its queue
            return


def largest_process_mb(server: Server) -> float:
    """Resident memory. While no job runs, the largest process is an API process."""
    return float(max(child.memory_info().rss for child in server.process.children()) / 1e6)


def machine() -> str:
    name = platform.machine()
    with suppress(OSError, StopIteration), Path("/proc/cpuinfo").open() as facts:
        name = next(line for line in facts if line.startswith("model name")).split(":")[1].strip()
    return f"{len(psutil.Process().cpu_affinity())} cores of {name}"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _answers(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(url).status_code == 200
    except httpx.TransportError:
        return False
