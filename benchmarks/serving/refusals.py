"""How long a request past each stated limit takes to be refused, and the memory that it costs.

python benchmarks/serving/refusals.py. It fails if one is answered, is slow, or costs too much.
"""

import io
import json
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import httpx
import numpy as np
import pypdfium2
from harness import inkdigit, largest_process_mb, machine, table, wait_until_idle
from PIL import Image

from model.data import mnist

MIB = 2**20
MOST_SECONDS, MOST_MB = 5, 200


def png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def pdf(pages: int) -> bytes:
    document = pypdfium2.PdfDocument.new()
    for _ in range(pages):
        document.new_page(595, 842)
    document.save(file := io.BytesIO())
    return file.getvalue()


def requests() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """What is past its limit, the route, and the request's parts."""

    def upload(data: bytes, **options: str) -> dict[str, Any]:
        return {"files": {"file": data}, "data": options}

    digit = png(Image.fromarray(mnist.sample().frames[0]))
    pile = {"batch": "refused", "tables": "true"}
    regions = json.dumps({str(n): {"box": [0, 0, 9, 9]} for n in range(201)})
    long_row = png(Image.fromarray(~np.hstack(mnist.sample().frames[:800])))
    yield "100 MiB of headers", "predict", {"headers": {"padding": "x" * 100 * MIB}}
    yield "A body of 300 MiB", "predict", {"content": (bytes(MIB) for _ in range(300))}
    yield "An image of 41 MB", "predict", upload(digit + bytes(41_000_000))
    yield "400 megapixels", "read", upload(png(Image.new("1", (20_000, 20_000))))
    yield "10 million JSON values", "predict", {"json": {"pixels": [[]] * 10_000_000}}
    yield "200,000 points", "read", {"json": {"strokes": [[[1, 2]] * 200_000]}}
    yield "201 regions", "read", upload(digit, regions=regions)
    yield "A row of 800 digits", "read", upload(long_row)
    yield (
        "39 million lines of labels",
        "datasets",
        upload(zipped({"labels.csv": b"\n" * 39_000_000})),
    )
    yield (
        "A set that unpacks to 600 MB",
        "datasets",
        upload(zipped({"7/a.png": bytes(600_000_000)})),
    )
    yield "A PDF of 5,001 pages", "documents", upload(pdf(5001), **pile)
    yield (
        "A zip of 5,001 files",
        "documents",
        upload(zipped({f"{n}.png": digit for n in range(5001)}), **pile),
    )


def outcome(http: httpx.Client, request: httpx.Request) -> str | None:
    """The refusal, or None for an answer."""
    try:
        reply = http.send(request)
    except (httpx.WriteError, httpx.ReadError):
        return "closed"
    if reply.status_code == httpx.codes.ACCEPTED and reply.json()["failed"]:
        return "a failed row"
    return str(reply.status_code) if reply.is_client_error else None


def main() -> None:
    rows = []
    for name, route, parts in requests():
        # A server each, since memory that an earlier request left would hide a later one's.
        with inkdigit() as server, ThreadPoolExecutor() as pool, httpx.Client(timeout=60) as http:
            http.headers.update(server.admin)
            request = http.build_request("POST", f"{server.url}/api/v1/{route}", **parts)
            wait_until_idle(server)
            before = peak = largest_process_mb(server)
            started, refusal = time.monotonic(), pool.submit(outcome, http, request)
            while wait([refusal], 0.01).not_done:
                peak = max(peak, largest_process_mb(server))
            seconds = round(time.monotonic() - started, 2)
            rows.append((name, refusal.result(), seconds, round(peak - before)))
    print(machine(), table(("Request", "Refusal", "Seconds", "Extra MB"), rows), sep="\n")
    if not all(why and took <= MOST_SECONDS and mb <= MOST_MB for _, why, took, mb in rows):
        raise SystemExit("A request was answered, or its refusal cost too much.")


if __name__ == "__main__":
    main()
