"""Pages for the soak: a form, a table, and a document for the worker, in turn."""

import time
from itertools import count
from threading import Event
from typing import Any

import httpx

from model.synthesis.pages import form_page, table_page
from model.synthesis.sample_files import as_pdf, sample_template


class Paperwork:
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self.pages = self.fields = 0
        self.errors: list[str] = []
        self._http = httpx.Client(
            base_url=f"{url}/api/v1", headers=headers, timeout=300, trust_env=False
        )
        self._form, self._table = form_page(1).encoded(".jpg"), table_page().encoded(".jpg")
        self._scans = as_pdf([form_page(2), form_page(3)])
        self._post("templates", sample_template().to_bytes(), name="soak")

    def send_until(self, stop: Event) -> None:
        """The worker runs at low priority, so its document is awaited only at the end."""
        document = None
        for turn in count():
            try:
                self._read_pages(f"pages {turn}")
                if document is None or self._has_finished(document):
                    pile = {"template": "soak", "batch": f"pile {turn}"}
                    document = self._post("documents", self._scans, **pile)["id"]
            except httpx.HTTPError as error:
                self.errors.append(repr(error))
            if stop.is_set():
                break
        while document and not self._has_finished(document):
            time.sleep(0.5)

    def _read_pages(self, batch: str) -> None:
        regions = self._post("read", self._form, template="soak", batch=batch)["regions"]
        tables = self._post("tables", self._table, batch=batch)["tables"]
        cells = [cell for table in tables for row in table["rows"] for cell in row]
        self.fields += len(regions) + sum(not cell.get("covered") for cell in cells)
        self.pages += 2

    def _has_finished(self, id: str) -> bool:
        document = self._http.get(f"documents/{id}").raise_for_status().json()
        if document["state"] != "done":
            return False
        self.pages += document["total"]
        self.errors += [page["error"] for page in document["pages"] if page["state"] != "read"]
        self._http.get(f"documents/{id}/sheets", params={"format": "xlsx"}).raise_for_status()
        return True

    def _post(self, route: str, file: bytes, **options: str) -> Any:
        return self._http.post(route, content=file, params=options).raise_for_status().json()
