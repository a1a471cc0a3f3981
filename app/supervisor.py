"""`inkdigit serve`: the listening sockets, and the processes that share them.

Children are spawned, never forked, since JAX does not survive a fork. This process imports no
JAX. It replaces a child that dies, and its children stop if it dies.
"""

import errno
import gc
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from multiprocessing.process import BaseProcess
from typing import get_args

from app.admin_key import LOCAL_HOSTS, ensure_admin_key, local_url, sign_in_link
from app.bootstrap import open_store
from app.cores import compute_on_the_calling_thread, lower_priority, usable_cores
from app.errors import BadSettings, NotFound
from app.logs import configure_logging
from app.settings import Settings
from app.signals import stop_on_signals
from app.store import Store
from app.store.jobs import Kind
from model.errors import BadInput

logger = logging.getLogger(__name__)

DRAIN_SECONDS = 20
RESTART_SECONDS = 1.0
BACKLOG = 2048
MOST_PAGE_WORKERS = 8  # by default, since each may take half a gigabyte
OTHER_LOOPBACK: dict[int, tuple[int, str]] = {
    socket.AF_INET: (socket.AF_INET6, "::1"),
    socket.AF_INET6: (socket.AF_INET, "127.0.0.1"),
}


def serve(settings: Settings, *, worker: bool = True) -> None:
    """Migrate, register the shipped models, and serve until SIGTERM or Ctrl-C."""
    configure_logging(settings)
    with ExitStack() as stack:
        listener, *_ = listeners = [stack.enter_context(each) for each in _listen(settings)]
        metrics = stack.enter_context(tempfile.TemporaryDirectory(prefix="inkdigit-"))
        with closing(open_store(settings)) as store:
            _check_default_model(settings, store)
            if settings.keyless and not any(key.locks_service for key in store.keys.all()):
                _check_keyless(settings, listener)
        admin_key = ensure_admin_key(settings)

        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # or glibc hoards freed photos per thread
        roles: list[Callable[[], None]] = [
            partial(_run_api, settings, listeners)
        ] * settings.workers
        if worker:
            roles += _worker_roles(settings)
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        logger.info("Listening on http://%s:%d", host, listener.getsockname()[1])
        if not settings.admin_key:
            _offer_sign_in(admin_key, listener)
        _supervise(roles, listeners)


def _listen(settings: Settings) -> Iterator[socket.socket]:
    """`localhost` is two addresses. Left free, one could be another account's, and get the key."""
    host, port = settings.host, settings.port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda candidate: candidate[0] != socket.AF_INET)
        yield (first := socket.create_server(address, family=family, backlog=BACKLOG))
        if address[0] in LOCAL_HOSTS:
            (other, host), port = OTHER_LOOPBACK[family], first.getsockname()[1]
            yield socket.create_server((host, port), family=other, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        if host != settings.host and getattr(error, "errno", None) != errno.EADDRINUSE:
            return  # this computer lacks the other address
        raise BadSettings(
            f"Cannot listen on {host!r}, port {port}: "
            f"{getattr(error, 'strerror', error)}. Choose another with --host or --port."
        ) from None


def _check_default_model(settings: Settings, store: Store) -> None:
    try:
        version = store.models.named(settings.default_model)
    except (BadInput, NotFound) as error:
        raise BadSettings(f"INKDIGIT_DEFAULT_MODEL: {error}") from None
    if version.task != "digit":
        raise BadSettings(
            f"INKDIGIT_DEFAULT_MODEL is for `predict`, and {version} is no digit model. "
            "Name one such as lenet5."
        )


def _check_keyless(settings: Settings, listener: socket.socket) -> None:
    if not _is_loopback(listener) and not settings.allow_keyless_bind:
        raise BadSettings(
            f"Listening on {settings.host}:{settings.port} with no key set would let the whole "
            "network use the service and fill its log. Set INKDIGIT_ADMIN_KEY or "
            "INKDIGIT_API_KEYS, or INKDIGIT_ALLOW_KEYLESS_BIND=true if that is what you want."
        )


def _offer_sign_in(admin_key: str, listener: socket.socket) -> None:
    # Docker logs even a terminal's output, and in a container the service is never on loopback.
    if sys.stdout.isatty() and _is_loopback(listener):
        link = sign_in_link(local_url(*listener.getsockname()[:2]), admin_key)
        print(f"\nOpen this link to sign in. It holds the admin's key.\n\n    {link}\n", flush=True)
    else:
        logger.info(
            "To sign in, run `inkdigit keys link` (under Compose, after `docker compose exec api`)."
        )


def _is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def _supervise(roles: Sequence[Callable[[], None]], listeners: list[socket.socket]) -> None:
    stop = stop_on_signals()
    children = [_spawn(role) for role in roles]
    while not stop.wait(RESTART_SECONDS):
        for index, child in enumerate(children):
            if not child.is_alive():
                logger.error("Process %s ended with %s; replacing it.", child.pid, child.exitcode)
                children[index] = _spawn(roles[index])

    logger.info("Stopping, once the requests in hand are answered.")
    for listener in listeners:
        listener.close()  # so that a late caller is refused, not left waiting
    for child in children:
        child.terminate()
    deadline = time.monotonic() + DRAIN_SECONDS + 5
    for child in children:
        child.join(max(deadline - time.monotonic(), 0))
        child.kill()


def _spawn(role: Callable[[], None]) -> BaseProcess:
    child = multiprocessing.get_context("spawn").Process(target=_run_child, args=(role,))
    child.start()
    return child


def _run_child(role: Callable[[], None]) -> None:
    gc.set_threshold(50_000)  # more objects than a request of 1,000 frames has alive
    for name in {"SIGINT", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.SIG_IGN)  # the parent acts on the terminal's
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    role()


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _run_api(settings: Settings, listeners: list[socket.socket]) -> None:
    compute_on_the_calling_thread()
    from app.api.factory import create_app
    from app.api.server import server_for
    from app.compilation_cache import keep_compiled_networks

    configure_logging(settings)
    keep_compiled_networks(settings)
    server = server_for(create_app(settings), DRAIN_SECONDS, settings.trusted_proxies)
    # The imports leave so many objects that each full collection would be a noticeable pause.
    gc.freeze()
    server.run(listeners)


def _worker_roles(settings: Settings) -> list[Callable[[], None]]:
    """Reading a page is mostly Python, so each core needs a process. Training spreads itself."""
    readers = settings.page_workers or min(usable_cores(), MOST_PAGE_WORKERS)
    if readers == 1:
        return [partial(_run_worker, settings, get_args(Kind))]
    reader = partial(_run_worker, settings, ["page"])
    return [partial(_run_worker, settings, ["training"]), *[reader] * readers]


def _run_worker(settings: Settings, kinds: Collection[Kind]) -> None:
    lower_priority()  # before the slow imports, so that the API is ready first
    if "training" not in kinds:
        compute_on_the_calling_thread()
    from app.jobs.worker import run_worker

    run_worker(settings, kinds)
