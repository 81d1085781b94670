"""Asking the system what a child's processes have used, and how they ended."""

import signal
import sys
from collections.abc import Iterable

from msgspec import Struct

from autograder.runtimes.runtime import Ended

CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE)


class Reading(Struct):
    cpu_seconds: float = 0
    threads: int = 0
    resident_mb: float = 0
    wants_cpu: bool = False


def measure(pids: Iterable[int]) -> Reading | None:
    """The sum over some processes, or None if one of them has gone."""
    # Most calls answer before they are first measured, so `check` seldom needs this import.
    import psutil

    total = Reading()
    try:
        for process in map(psutil.Process, pids):
            with process.oneshot():
                total.cpu_seconds += sum(process.cpu_times()[:2])
                total.threads += process.num_threads()
                total.resident_mb += process.memory_info().rss / 2**20
                # Only Linux tells a process that wants the CPU from one that sleeps.
                if sys.platform == "linux" and process.status() in ("running", "disk-sleep"):
                    total.wants_cpu = True
    except psutil.Error:
        return None
    return total


def ending(status: int) -> Ended:
    """What an exit status says. It is minus the signal, where one ended the process."""
    if -status in CRASHES:
        return Ended("crashed", signal.Signals(-status).name)
    if sys.platform != "win32" and -status in (signal.SIGKILL, signal.SIGTERM):
        return Ended("killed")
    return Ended()
