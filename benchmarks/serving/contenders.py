"""The three servers: how to start each, what to send it, and which settings to try."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness import Server, free_port, inkdigit, running

HERE = Path(__file__).resolve().parent
PEER_RELEASES = {"litserve": "0.2.19", "mlserver": "1.7.1"}
SHARED_PACKAGES = ("onnxruntime", "jax", "jaxtyping", "opencv-python-headless", "pillow")
FASTER_EXTRAS = ("httptools", "orjson", "safetensors", "scipy")

# Under a later uvloop, MLServer's parallel workers die as they start.
UVLOOP = {"litserve": "uvloop", "mlserver": "uvloop==0.21.0"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Contender:
    name: str
    settings: list[Json]
    start: Callable[[Json], AbstractContextManager[Server]]
    path: str
    body: Callable[[Json], Json] = lambda payload: payload
    digit: Callable[[Json], int] = lambda reply: reply["digit"]


def our_service() -> Contender:
    return Contender(
        "inkdigit",
        [{"workers": 1}, {"workers": 2}],
        lambda settings: inkdigit("--no-worker", **settings),
        "/api/v1/predict",
    )


def litserve(environments: Path, onnx_file: Path) -> Contender:
    python = _environment(environments, "litserve") / "python"

    def start(settings: Json) -> AbstractContextManager[Server]:
        port = free_port()
        command = [python, HERE / "peers/on_litserve.py", str(port), json.dumps(settings)]
        return running(command, _variables(onnx_file), onnx_file.parent, port, "/health")

    settings = [
        {"workers": 1, "api_servers": 1, "batch": 1},
        {"workers": 1, "api_servers": 1, "batch": 1, "fast_queue": True},
        {"workers": 1, "api_servers": 2, "batch": 32, "wait_ms": 2},
        {"workers": 1, "api_servers": 2, "batch": 32, "wait_ms": 2, "fast_queue": True},
        {"workers": 2, "api_servers": 2, "batch": 1, "fast_queue": True},
        {"workers": 2, "api_servers": 2, "batch": 32, "wait_ms": 10, "fast_queue": True},
    ]
    return Contender(f"LitServe {PEER_RELEASES['litserve']}", settings, start, "/predict")


def mlserver(environments: Path, onnx_file: Path) -> Contender:
    program = _environment(environments, "mlserver") / "mlserver"

    def start(settings: Json) -> AbstractContextManager[Server]:
        port, folder = free_port(), onnx_file.parent
        server = {
            "host": "127.0.0.1",
            "http_port": port,
            "grpc_port": free_port(),
            "metrics_endpoint": None,
            "debug": False,
            "gzip_enabled": False,
            "parallel_workers": settings["workers"],
        }
        model = {
            "name": "digits",
            "implementation": "on_mlserver.Digits",
            "max_batch_size": settings["batch"],
            "max_batch_time": settings.get("wait_ms", 0) / 1000,
        }
        (folder / "settings.json").write_text(json.dumps(server))
        (folder / "model-settings.json").write_text(json.dumps(model))
        ready = "/v2/models/digits/ready"
        return running([program, "start", "."], _variables(onnx_file), folder, port, ready)

    settings = [
        {"workers": 0, "batch": 0},
        {"workers": 0, "batch": 32, "wait_ms": 2},
        {"workers": 1, "batch": 32, "wait_ms": 5},
        {"workers": 2, "batch": 0},
        {"workers": 2, "batch": 16, "wait_ms": 5},
        {"workers": 2, "batch": 32, "wait_ms": 10},
    ]
    return Contender(
        f"MLServer {PEER_RELEASES['mlserver']}",
        settings,
        start,
        "/v2/models/digits/infer",
        body=_as_tensor,
        digit=lambda reply: reply["outputs"][0]["data"][0],
    )


def _as_tensor(payload: Json) -> Json:
    if "image" in payload:
        tensor = {"name": "image", "datatype": "BYTES", "shape": [1], "data": [payload["image"]]}
    else:
        flat = [value for row in payload["pixels"] for value in row]
        tensor = {"name": "pixels", "datatype": "UINT8", "shape": [1, 28, 28], "data": flat}
    return {"inputs": [tensor]}


def _variables(onnx_file: Path) -> dict[str, str]:
    return {"ONNX_FILE": str(onnx_file), "PYTHONPATH": f"{HERE / 'peers'}:{HERE.parents[1]}"}


def _environment(environments: Path, peer: str) -> Path:
    """The peer's programs. Each has an environment of its own, since their pins conflict."""
    folder = environments.absolute() / peer
    same_as_ours = [f"{package}=={version(package)}" for package in SHARED_PACKAGES]
    wanted = [f"{peer}=={PEER_RELEASES[peer]}", UVLOOP[peer], *same_as_ours, *FASTER_EXTRAS]
    installed = folder / "installed"
    if not installed.exists() or installed.read_text().split() != wanted:
        print(f"Installing {peer} in {folder}", file=sys.stderr)
        # The pip that comes with Python 3.11 cannot resolve MLServer's requirements.
        subprocess.run(
            [sys.executable, "-m", "venv", "--clear", "--upgrade-deps", folder], check=True
        )
        subprocess.run([folder / "bin/pip", "install", "--quiet", *wanted], check=True)
        installed.write_text("\n".join(wanted))
    return folder / "bin"
