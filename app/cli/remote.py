"""Reading through a running service, which logs the files as one batch."""

import json
import time
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from typing import Any
from urllib.parse import quote

import httpx

from app.admin_key import find_admin_key
from app.cli.output import tell
from app.errors import Unavailable
from app.exports.downloads import Style
from app.exports.summary import BatchSummary
from app.serving.requests import PredictOptions, ReadOptions, Submission, UploadOptions
from app.settings import load_settings
from model.digests import digest_of
from model.errors import BadInput, InkdigitError
from model.pages.files import File
from model.pages.templates.template import Template
from model.progress import Work, Working
from model.schema import UNREAD

BUSY_RETRIES = 60
POLL_SECONDS = 0.5
TIMEOUT = httpx.Timeout(120, connect=10)
DOWNLOAD_TIMEOUT = httpx.Timeout(3600, connect=10)  # a workbook is silent until it is whole
LOOPBACK = ("localhost", "127.0.0.1", "::1")
FILE_AT_FAULT = (413, 415, 422)
EVERY_FILE_WOULD_FAIL = ("wrong_task", "bad_weights", "invalid_request")


class RemoteService(ExitStack):
    def __init__(self, url: str, key: str | None) -> None:
        super().__init__()
        base, key = _parse(url), (key or "").strip()
        if not key and base.host in LOOPBACK:
            key = find_admin_key(load_settings()) or ""
        if not (key.isascii() and key.isprintable()):
            raise BadInput("The key must be printable ASCII. Copy it again.")
        client = httpx.Client(
            base_url=base,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=TIMEOUT,
            trust_env=base.host not in LOOPBACK,  # a proxy has a loopback of its own
        )
        self._client = self.enter_context(client)
        self._upload_id = ""  # of one that `read` has sent

    def invitation(self, batch: str) -> str:
        page = f"{str(self._client.base_url).rstrip('/')}/#history/review"
        return f"Review and export this batch at {page}?batch={quote(batch, safe='')}"

    def answer(self, options: PredictOptions | ReadOptions, sent: Submission) -> dict[str, Any]:
        """Under a key made of the request, so that running the command again logs nothing twice."""
        route = "read" if isinstance(options, ReadOptions) else "predict"
        fields = options.model_dump(mode="json", exclude_unset=True)
        fields["reference"] = str(sent.reference)[-255:]
        headers = {"Idempotency-Key": digest_of(route, fields, sent.content)}
        return _holding(self._upload(route, sent.content, fields, headers), "verdict")

    def add_template(self, template: Template) -> str:
        """A file that the service has already makes no new version."""
        name, file = template.name, template.to_bytes()
        digests = template.digest, digest_of(file)
        for known in self._get("templates", "items")["items"]:
            if known["name"] == name and known["digest"] in digests:
                return str(known["id"])
        return str(_holding(self._upload("templates", file, {"name": name}), "id")["id"])

    def read(self, files: Iterable[File], options: UploadOptions, batch: str) -> Work[list[str]]:
        """Returns the names of the files that the batch had already."""
        fields, duplicates = options.model_dump(mode="json", exclude_unset=True), []
        totals: dict[str, int] = {}  # each upload's count of pages
        for file in files:  # one at a time, so that the batch is in their order
            yield Working("sending the files", 0, 0)
            named = fields | {"batch": batch, "reference": str(file.name)[-255:]}
            try:
                upload = _holding(self._upload("documents", file.load(), named), "total")
            except BadInput as error:
                named["unreadable"] = " ".join(str(error).split())[:1000]
                upload = _holding(self._upload("documents", b"", named), "total")
            self._upload_id, totals[upload["id"]] = upload["id"], upload["total"]
            duplicates += upload["duplicates"]
            if differs := upload["differs_in"]:
                tell(
                    f"These files are read with other options than the batch's earlier pages: "
                    f"{', '.join(differs)}. To read files as those were, give --as-before."
                )
        before, total = 0, sum(totals.values())
        for id, pages in totals.items():
            while (now := self._get(f"documents/{id}", "state", pages=False))["state"] != "done":
                yield Working("a worker is reading pages", before + now["done"], total)
                time.sleep(POLL_SECONDS)
            before += pages
        while self._summary().pages.keys() & UNREAD:  # pages that an earlier run sent
            yield Working("a worker is reading pages", 0, 0)
            time.sleep(4 * POLL_SECONDS)
        return duplicates

    def reread(self, batch: str, options: dict[str, Any]) -> Work[dict[str, Any]]:
        """Returns the service's account of it, once it is done."""
        path = f"batches/{quote(batch, safe='')}/reread"
        now = _holding(self._send("POST", path, json=options), "state")
        while now["state"] != "done":
            yield Working("a worker is reading pages", now["done"], now["total"])
            time.sleep(POLL_SECONDS)
            now = self._get(path, "state")
        return now

    def download(
        self, style: Style, batch: str | None = None
    ) -> Generator[bytes, None, BatchSummary]:
        """Of that batch, or of the one that `read` has just sent."""
        if batch:
            found = self._get("piles", "items", batch=batch)["items"]
            self._upload_id = found[0]["document"] if found else ""
        yield self._sheets(style, batch)
        return self._summary(batch)

    def _summary(self, batch: str | None = None) -> BatchSummary:
        return BatchSummary.model_validate_json(self._sheets(Style(format="summary"), batch))

    def _sheets(self, style: Style, batch: str | None) -> bytes:
        # By way of an upload, a client's key may have what it sent. All else takes a reviewer's.
        path = f"documents/{self._upload_id}/sheets" if self._upload_id else "sheets"
        query = style.model_dump(exclude_none=True) | ({} if self._upload_id else {"batch": batch})
        response = self._send("GET", path, params=query, timeout=DOWNLOAD_TIMEOUT)
        if not response.is_success or "html" in response.headers.get("Content-Type", ""):
            raise _refusal(response)
        return response.content

    def _get(self, path: str, key: str, **query: Any) -> dict[str, Any]:
        return _holding(self._send("GET", path, params=query), key)

    def _upload(
        self, path: str, file: bytes, options: dict[str, Any], headers: dict[str, str] | None = None
    ) -> httpx.Response:
        form = {"options": json.dumps(options)}
        return self._send("POST", path, data=form, files={"file": file}, headers=headers)

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        """A busy service is waited for."""
        for _ in range(BUSY_RETRIES):
            try:
                response = self._client.request(method, f"/api/v1/{path}", **request)
            except httpx.HTTPError as error:
                raise Unavailable(
                    f"{self._client.base_url.netloc.decode()} did not answer ({error}). "
                    "Check --url, and that the service is running."
                ) from None
            pause = response.headers.get("Retry-After", "")
            if response.status_code not in (429, 503) or not pause.isdecimal():
                break
            time.sleep(min(int(pause), 5))
        return response


def _parse(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise BadInput(f"{url} is not a service's URL. Give one such as http://localhost:8000.")
    return parsed.copy_with(query=None, fragment=None)


def _holding(response: httpx.Response, key: str) -> dict[str, Any]:
    """The reply, if it is one of inkdigit's."""
    if response.is_success and key in (body := _json(response)):
        return body
    raise _refusal(response)


def _json(response: httpx.Response) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        return {}


def _refusal(response: httpx.Response) -> InkdigitError:
    status = response.status_code
    match _json(response):
        case {"code": "key_required"}:
            return InkdigitError("The service needs a valid key. Set INKDIGIT_KEY, or pass --key.")
        case {"code": "internal_error"}:
            request = response.headers.get("X-Request-ID")
            return InkdigitError(f"The service failed. Its log has the details, under {request}.")
        case {"code": code, "detail": detail}:
            is_the_files = status in FILE_AT_FAULT and code not in EVERY_FILE_WOULD_FAIL
            return (BadInput if is_the_files else InkdigitError)(detail, code=code)
    if status == 413:
        return BadInput("The file is too large for the service's proxy.", code="too_large")
    return InkdigitError(
        f"{response.url.netloc.decode()} answered {status} {response.reason_phrase}, and not as "
        "inkdigit does. Give --url the address of the service's page."
    )
