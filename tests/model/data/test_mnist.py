import gzip
import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from model.data import mnist
from model.errors import MissingData
from model.progress import finish

DIGITS = mnist.sample()[:50]
CONTENT = {
    name: bytes(16) + DIGITS.frames.tobytes()
    if "images" in name
    else bytes(8) + DIGITS.labels.astype(np.uint8).tobytes()
    for name in mnist.SHA256
}


@pytest.fixture(autouse=True)
def small_mnist(monkeypatch):
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in CONTENT.items()}
    monkeypatch.setattr(mnist, "SHA256", checksums)


@pytest.fixture(scope="module")
def mirrors(tmp_path_factory):
    """A local server whose /good is whole, /wrong holds other bytes, and /cut is truncated."""
    root = tmp_path_factory.mktemp("mirrors")
    for name, data in CONTENT.items():
        packed = gzip.compress(data)
        for kind, body in {
            "good": packed,
            "wrong": gzip.compress(b"x"),
            "cut": packed[:30],
        }.items():
            (root / kind).mkdir(exist_ok=True)
            (root / kind / f"{name}.gz").write_bytes(body)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_download_passes_over_bad_mirrors_and_reports_progress(tmp_path, mirrors):
    urls = [f"{mirrors}/{kind}" for kind in ("absent", "wrong", "cut", "good")]
    progress = list(mnist.download(tmp_path / "new", urls))
    loaded = mnist.load(tmp_path / "new", "test")
    assert (loaded.frames == DIGITS.frames).all() and (loaded.labels == DIGITS.labels).all()
    assert progress[-1].done == progress[-1].total > 0
    assert len(list((tmp_path / "new").iterdir())) == 4


def test_a_wrong_checksum_leaves_no_file(tmp_path, mirrors):
    with pytest.raises(MissingData, match="checksum is wrong"):
        finish(mnist.download(tmp_path, [f"{mirrors}/wrong"]))
    assert not list(tmp_path.iterdir())


def test_a_cancelled_download_leaves_no_file(tmp_path, mirrors):
    download = mnist.download(tmp_path, [f"{mirrors}/good"])
    next(download)
    download.close()
    assert not list(tmp_path.iterdir())


def test_offline_says_what_to_do(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(MissingData, match=r"could not be downloaded.*INKDIGIT_MNIST_DIR"):
            finish(mnist.download(tmp_path, [url]))


def test_unpacked_files_are_used_without_a_download(tmp_path):
    for name, data in CONTENT.items():
        (tmp_path / name).write_bytes(data)
    assert list(mnist.download(tmp_path, [])) == []
    assert len(mnist.load(tmp_path, "train")) == 50


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(b"oops")
    with pytest.raises(MissingData, match="train-images-idx3-ubyte is damaged"):
        mnist.load(tmp_path, "train")
