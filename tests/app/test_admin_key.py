import os
import pty
import select
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from app.admin_key import ensure_admin_key, find_admin_key
from app.api.factory import create_app
from app.errors import BadSettings
from app.settings import Settings
from tests.support.processes import ROOT, environment
from tests.support.waiting import PATIENCE, free_port


def test_starts_at_the_same_moment_agree_on_one_private_key(tmp_path):
    settings, together = Settings(home=tmp_path / "new"), Barrier(8)
    assert find_admin_key(settings) is None

    def start(_):
        together.wait()
        return ensure_admin_key(settings)

    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(start, range(8)))
    [file] = settings.home.iterdir()
    assert (file.name, file.read_text().strip()) == ("admin.key", key)
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("keys", "is_made"), [({}, True), ({"api_keys": "ann"}, True), ({"admin_key": "boss"}, False)]
)
def test_the_application_makes_it_unless_the_environment_gives_one(tmp_path, keys, is_made):
    create_app(Settings(home=tmp_path, **keys))
    assert (tmp_path / "admin.key").exists() == is_made


@pytest.mark.parametrize(
    ("text", "mode", "cause"), [(" \n", 0o600, "holds no key"), ("key", 0o644, "Every account")]
)
def test_a_file_that_would_let_others_in_is_refused(tmp_path, text, mode, cause):
    (file := tmp_path / "admin.key").write_text(text)
    file.chmod(mode)
    with pytest.raises(BadSettings, match=cause):
        ensure_admin_key(Settings(home=tmp_path))


def test_a_home_that_cannot_hold_it_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadSettings, match="INKDIGIT_ADMIN_KEY"):
        ensure_admin_key(Settings(home=tmp_path / "file"))


def test_the_link_is_in_no_log(service):
    assert "inkdigit keys link" in service.output
    assert service.key not in service.output


@pytest.mark.parametrize("in_a_container", [False, True])
def test_the_link_is_shown_on_a_terminal_unless_docker_would_log_it(tmp_path, in_a_container):
    exposed = {"host": "0.0.0.0", "allow_keyless_bind": True} if in_a_container else {}
    settings = environment(tmp_path, port=(port := free_port()), **exposed)
    program = "import app.supervisor as s; s._supervise = lambda *_: None; s.serve(s.Settings())"
    screen, terminal = pty.openpty()
    try:
        command = [sys.executable, "-c", program]
        log = subprocess.run(
            command, env=settings, cwd=ROOT, stdout=terminal, stderr=subprocess.PIPE, check=True
        ).stderr.decode()
        os.write(terminal, b"end")
        shown = ""
        while not shown.endswith("end") and select.select([screen], [], [], PATIENCE)[0]:
            shown += os.read(screen, 4096).decode()
    finally:
        os.close(screen)
        os.close(terminal)
    key = (tmp_path / "admin.key").read_text().strip()
    assert key not in log
    if in_a_container:
        assert shown == "end"
    else:
        assert f"http://localhost:{port}/#key={key}" in shown
