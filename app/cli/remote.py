"""Answers from a running service, which logs them as one batch."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from app.cli.results import Answerer, Reply
from app.errors import Unavailable
from app.serving.requests import Options
from model.errors import BadInput, InkdigitError

BUSY_RETRIES = 60
TIMEOUT = httpx.Timeout(120, connect=10)
LOOPBACK = ("localhost", "127.0.0.1", "::1")
FILE_AT_FAULT = (413, 415, 422)
EVERY_FILE_WOULD_FAIL = ("wrong_task", "bad_weights", "invalid_request")


@contextmanager
def connect(url: str, key: str | None, route: str, options: Options) -> Iterator[Answerer]:
    base = _parse(url)
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput("The key must be printable ASCII. Copy it again.")
    fields = options.model_dump(mode="json", exclude_unset=True)

    def answer(image: bytes, name: str) -> Reply:
        # One at a time, so that the batch exports in the order of the files.
        form = {"options": json.dumps(fields | {"reference": name[-255:]})}
        return _reply(_post(client, f"/api/v1/{route}", form, image))

    with httpx.Client(
        base_url=base,
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=TIMEOUT,
        trust_env=base.host not in LOOPBACK,  # a proxy has a loopback of its own
    ) as client:
        yield answer


def _parse(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise BadInput(f"{url} is not a service's URL. Give one such as http://localhost:8000.")
    return parsed.copy_with(query=None, fragment=None)


def _post(client: httpx.Client, path: str, form: dict[str, str], image: bytes) -> httpx.Response:
    """A busy service is waited for."""
    for _ in range(BUSY_RETRIES):
        try:
            response = client.post(path, data=form, files={"file": image})
        except httpx.HTTPError as error:
            raise Unavailable(
                f"{client.base_url.netloc.decode()} did not answer ({error}). "
                "Check --url, and that the service is running."
            ) from None
        pause = response.headers.get("Retry-After", "")
        if response.status_code != 503 or not pause.isdecimal():
            break
        time.sleep(min(int(pause), 5))
    return response


def _reply(response: httpx.Response) -> Reply:
    try:
        body = response.json()
    except ValueError:
        body = None
    status = response.status_code
    match body:
        case {"verdict": _} | {"regions": _} if response.is_success:
            return dict(body)
        case {"code": "key_required"}:
            raise InkdigitError("The service needs a valid key. Set INKDIGIT_KEY, or pass --key.")
        case {"code": "internal_error"}:
            request = response.headers.get("X-Request-ID")
            raise InkdigitError(f"The service failed. Its log has the details, under {request}.")
        case {"code": code, "detail": detail}:
            if status in FILE_AT_FAULT and code not in EVERY_FILE_WOULD_FAIL:
                raise BadInput(detail, code=code)
            raise InkdigitError(detail, code=code)
    if status == 413:
        raise BadInput("The file is too large for the service's proxy.", code="too_large")
    raise InkdigitError(
        f"{response.url.netloc.decode()} answered {status} {response.reason_phrase}, and not as "
        "inkdigit does. Give --url the address of the service's page."
    )
