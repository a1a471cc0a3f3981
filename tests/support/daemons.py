"""A real nginx or PgBouncer on loopback, for as long as a `with` lasts."""

import os
import re
import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import ROOT
from tests.support.requirements import program
from tests.support.waiting import free_port, until


@contextmanager
def nginx(upstream, folder):
    """The manual's own recipe. Yields its URL, and what a client needs to trust it."""
    port, key, certificate = free_port(), folder / "key", folder / "certificate"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = ("-keyout", key, "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1")
    subprocess.run([program("openssl"), *request.split(), *files], check=True, capture_output=True)

    [recipe] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    for theirs, ours in {
        "127.0.0.1:8000": upstream.removeprefix("http://"),
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/example.org.crt": certificate,
        "/etc/ssl/example.org.key": key,
    }.items():
        assert theirs in recipe
        recipe = recipe.replace(theirs, str(ours))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (configuration := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'pid'}; events {{}}"
        f"http {{ access_log off; {scratch}\n{recipe} }}"
    )
    with _listening([program("nginx"), "-e", "stderr", "-c", configuration], port):
        yield f"https://127.0.0.1:{port}/ink", ssl.create_default_context(cafile=certificate)


@contextmanager
def pgbouncer(postgres, url):
    """In transaction mode, with fewer sessions than clients. Yields `url` as it is through it."""
    port = free_port()
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        print(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
            "server_round_robin = 1",
            file=file,
            flush=True,
        )
        Path(file.name).chmod(0o644)
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        with _listening([program("pgbouncer"), "-q", file.name], port, user):
            yield url.replace(f":{postgres.port}/", f":{port}/")


@contextmanager
def _listening(command, port, user=None):
    def is_up():
        assert process.poll() is None, f"{command[0]} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, user=user) as process:
        try:
            until(is_up, f"{command[0]} to listen")
            yield
        finally:
            process.kill()
