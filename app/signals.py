"""What SIGTERM, SIGHUP and Ctrl-C do to a process."""

import signal
import sys
import threading


def stop_on_signals() -> threading.Event:
    """An event that Ctrl-C and the ending signals set, in place of ending the process."""
    stop = threading.Event()
    for number in (signal.SIGINT, *_ending_signals()):
        # From another thread: the interrupted one may be inside `wait`, holding the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


def interrupt_on_signals() -> list[int]:
    """Make the ending signals raise KeyboardInterrupt, so that `with` blocks clean up.

    Returns a list to which each signal is added as it arrives.
    """
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        # A closed terminal may send SIGHUP twice, and the second must not cut the cleaning short.
        if not isinstance(sys.exception(), KeyboardInterrupt):
            raise KeyboardInterrupt

    for number in _ending_signals():
        signal.signal(number, interrupt)
    return received


def _ending_signals() -> list[signal.Signals]:
    """SIGTERM, and SIGHUP where the system has it and `nohup` has not turned it off."""
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        return [signal.SIGTERM, signal.SIGHUP]
    return [signal.SIGTERM]
