"""MNIST (LeCun, Cortes and Burges): from a folder, from public mirrors, or the bundled sample."""

import gzip
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from model.arrays import FRAME_SIZE
from model.data.digits import Digits
from model.digests import digest_of
from model.errors import MissingData
from model.progress import Work, Working

MIRRORS = (
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
)
# Of the unpacked bytes, because copies have been gzipped in different ways.
SHA256 = {
    "train-images-idx3-ubyte": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "train-labels-idx1-ubyte": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "t10k-images-idx3-ubyte": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    "t10k-labels-idx1-ubyte": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
}
ADVICE = (
    "Put its four files (train-images-idx3-ubyte.gz and the rest) in a folder, and set "
    "INKDIGIT_MNIST_DIR to it. The `quick` recipe needs no download."
)
CREDIT = "MNIST's training split (LeCun, Cortes and Burges)"
SAMPLE_CREDIT = f"the first 2,000 images of {CREDIT}"
_MAX_DOWNLOAD = 64 << 20


def is_present(folder: Path) -> bool:
    return all(_find(folder, name) for name in SHA256)


def load(folder: Path, split: Literal["train", "test"]) -> Digits:
    prefix = {"train": "train", "test": "t10k"}[split]
    images = _read(folder, f"{prefix}-images-idx3-ubyte")
    labels = _read(folder, f"{prefix}-labels-idx1-ubyte")
    frames = np.frombuffer(images, np.uint8, offset=16).reshape(-1, FRAME_SIZE, FRAME_SIZE)
    return Digits(frames, np.frombuffer(labels, np.uint8, offset=8).astype(np.int32))


def sample() -> Digits:
    with np.load(Path(__file__).with_name("mnist_sample.npz")) as arrays:
        return Digits(arrays["frames"], arrays["labels"].astype(np.int32))


def download(folder: Path, mirrors: Sequence[str] = MIRRORS) -> Work[None]:
    """Fetch whichever files the folder lacks. A file appears only once it is whole and verified."""
    import httpx  # late, since every process reads this module's names as it starts

    for name in SHA256:
        if _find(folder, name):
            continue
        failures = []
        for mirror in mirrors:
            try:
                packed = yield from _fetch(f"{mirror.rstrip('/')}/{name}.gz", name)
                _verified(packed, name)
            except (httpx.HTTPError, ValueError) as error:
                [cause, *_] = str(error).splitlines() or ["no answer"]
                failures.append(f"{mirror}: {cause}")
            else:
                _write_atomically(folder / f"{name}.gz", packed)
                break
        else:
            causes = "; ".join(failures) or "downloading is off"
            raise MissingData(f"MNIST could not be downloaded ({causes}). {ADVICE}")


def _fetch(url: str, name: str) -> Work[bytes]:
    import httpx

    received = bytearray()
    with httpx.stream("GET", url, follow_redirects=True, timeout=20) as response:
        response.raise_for_status()
        total = int(response.headers.get("Content-Length", 0))
        for chunk in response.iter_raw(1 << 18):
            received += chunk
            if len(received) > _MAX_DOWNLOAD:
                raise ValueError("the file is too large")
            yield Working(f"downloading {name}", len(received), total)
    return bytes(received)


def _write_atomically(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch, path.name)
            partial.write_bytes(content)
            partial.replace(path)
    except OSError as error:
        raise MissingData(f"MNIST cannot be saved in {path.parent}: {error.strerror}.") from error


def _find(folder: Path, name: str) -> Path | None:
    spellings = (f"{name}.gz", name, name.replace("-idx", ".idx"))
    return next((folder / each for each in spellings if (folder / each).is_file()), None)


def _read(folder: Path, name: str) -> bytes:
    path = _find(folder, name)
    if path is None:
        raise MissingData(f"MNIST's {name} is not in {folder}. {ADVICE}")
    try:
        return _verified(path.read_bytes(), name)
    except ValueError as error:
        raise MissingData(f"{path} is damaged: {error}. Delete it and try again.") from error


def _verified(content: bytes, name: str) -> bytes:
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError("it does not unpack") from error
    if digest_of(content) != SHA256[name]:
        raise ValueError("its checksum is wrong")
    return content
