import socket
import time

PATIENCE = 180  # seconds; only a failing test waits this long


def until(condition, what="the condition", patience=PATIENCE):
    """Poll until `condition()` is truthy, and return it."""
    deadline, pause = time.monotonic() + patience, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause := min(1.5 * pause, 0.2))
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
