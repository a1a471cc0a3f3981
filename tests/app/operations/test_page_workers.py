"""Real workers share a document on PostgreSQL, and one of them is killed."""

from model.synthesis.pages import table_page
from model.synthesis.sample_files import as_pdf
from tests.support.forms import finished_document
from tests.support.in_process import LocalService
from tests.support.replies import ok
from tests.support.waiting import until

PAGES = 4


def test_each_page_is_there_once_and_in_order_after_kill_9(postgres, start_worker, tmp_path):
    url = postgres.create_database()
    pages = [table_page(seed, rows=3 + seed, columns=3) for seed in range(PAGES)]
    with LocalService(tmp_path, database_url=url) as service:
        http = service.http
        doomed, survivor = (start_worker(database_url=url, job_lease_seconds=3) for _ in range(2))
        until(lambda: all("waiting for jobs" in each.output for each in (doomed, survivor)))
        id = ok(http.post("/api/v1/documents?tables=true&batch=b", content=as_pdf(pages)), 202)[
            "id"
        ]
        until(lambda: "attempt 1 begins" in doomed.output, "it to take a page")
        doomed.kill()

        document = finished_document(http, id)
        assert [page["state"] for page in document["pages"]] == ["read"] * PAGES
        assert "attempt 2 begins" in survivor.output
        sheets = ok(http.get("/api/v1/sheets?batch=b&format=json"))["sheets"]
        cells = [len(page.fields) for page in pages]
        assert [sum(map(len, sheet["tables"][0])) for sheet in sheets] == cells
        assert ok(http.get("/api/v1/batches"))["items"][0]["total"] == sum(cells)
