import signal
import threading


def stop_on_signals() -> threading.Event:
    """An event that SIGTERM and Ctrl-C set, in place of ending the process."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From another thread: the interrupted one may be inside `wait`, holding the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
