"""`inkdigit.read` on threads, on processes, and on a cluster that loses a worker."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import inkdigit
from model.pages.dispatch import read_in_order
from model.synthesis.sample_files import as_pdf
from tests.support.forms import sheet, template_file
from tests.support.waiting import until

FILES = ["two.pdf", "third.jpg", "cut.jpg", "absent.png"]
LONG_BATCH = """
import inkdigit
print("started")
inkdigit.usable_cores = lambda: 2
inkdigit.PageReader.read = None  # so that only another process can read
rows = inkdigit.read(["sheet.jpg", *(b"%d" % n for n in range(24))], template="form.ink").rows()
print(len(rows), rows[0]["candidate"])
"""


def test_a_cluster_without_the_files_gives_the_same_rows_when_a_worker_dies(tmp_path, monkeypatch):
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        monkeypatch.chdir(tmp_path)  # only now, so that the names mean nothing to the workers
        Path("form.ink").write_bytes(template_file())
        Path("two.pdf").write_bytes(as_pdf([sheet(1), sheet(2)]))
        Path("third.jpg").write_bytes(sheet(3).encoded(".jpg"))
        Path("cut.jpg").write_bytes(sheet(3).encoded(".jpg")[:3000])
        assert not any(client.run(os.path.exists, "form.ink").values())
        pids = client.run(os.getpid)

        with ThreadPoolExecutor(1) as caller:
            executor = client.get_executor()
            reading = caller.submit(inkdigit.read, FILES, template="form.ink", executor=executor)
            busy = until(lambda: [w for w, tasks in client.processing().items() if tasks], "work")
            os.kill(pids[busy[0]], signal.SIGKILL)
            rows = reading.result().rows()
        assert pids[busy[0]] not in client.run(os.getpid).values()

    assert rows == inkdigit.read(FILES, template="form.ink").rows()
    assert [row["candidate"] for row in rows[:3]] == [
        sheet(n).fields["candidate"].text for n in (1, 2, 3)
    ]
    assert "damaged" in rows[3]["needs_review"] and "cannot be opened" in rows[4]["needs_review"]


def test_a_long_batch_is_read_by_processes_that_do_not_run_the_script_again(tmp_path):
    (tmp_path / "form.ink").write_bytes(template_file())
    (tmp_path / "sheet.jpg").write_bytes(sheet(1).encoded(".jpg"))
    (tmp_path / "script.py").write_text(LONG_BATCH)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    candidate = sheet(1).fields["candidate"].text
    assert done.stdout.splitlines() == ["started", f"25 {candidate}"], done.stderr


def test_only_a_few_pages_are_in_hand_at_once():
    taken = []
    pages = ((taken.append(number) or number, None) for number in range(100))
    with ThreadPoolExecutor(2) as threads:
        results = read_in_order(threads, lambda page, _: page, pages, ahead=3)
        assert (next(results), len(taken)) == (0, 3)
        assert list(results) == list(range(1, 100))


def test_what_is_no_executor_is_named():
    with pytest.raises(inkdigit.InkdigitError, match="get_executor"):
        inkdigit.read(b"", tables=True, executor=4)
