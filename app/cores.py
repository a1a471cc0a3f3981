"""Sharing the processor. Work is spread by whole pages and images, and not by the libraries."""

import math
import os
from contextlib import suppress
from pathlib import Path

NICENESS = 10
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # what `docker run --cpus` sets


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):  # there is no quota
        quota, period = map(int, CPU_QUOTA.read_text().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def compute_on_the_calling_thread() -> None:
    """Call it before any network runs.

    The sums here take less time than the trip to a library's thread pool and back.
    """
    os.environ.setdefault("PJRT_NPROC", "1")  # the size of XLA's pool
    import cv2
    import jax
    import numpy as np

    # This flag, unlike most of JAX's, has no environment variable.
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call]
    cv2.setNumThreads(1)
    # Once glibc has freed a block of this size, it keeps smaller ones for reuse. Until then, each
    # pass of a network gets its scratch memory from the kernel, page by page.
    np.empty(2**23, np.uint8)


def lower_priority() -> None:
    """For work in the background, so that a person who is drawing comes first."""
    if hasattr(os, "nice"):
        os.nice(max(NICENESS - os.nice(0), 0))
