"""Counting a WebAssembly child's time so that code which is quick enough natively is so here."""

import time

from autograder.runtimes.measuring import measure
from autograder.runtimes.runtime import Usage

# How many of its seconds count as one. Loops run about 4 times slower than natively, and large
# matrix products about 15 times, since this NumPy has no optimised BLAS.
INTERPRETER_HANDICAP, NUMERICAL_HANDICAP = 6, 20
# A child that is interpreting says so several times in this many seconds.
PULSE_GAP_SECONDS = 0.6
# Importing a library is slow too, so each one brings this much time that is not counted.
IMPORT_CPU_SECONDS = 20


class Clock:
    """Measures a Deno process, leaving out what is Deno's doing and not the code's."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.own_threads: int | None = None
        self.last_cpu = self.counted_cpu = self.credit = 0.0
        self.imported: set[str] = set()
        self.was_fetching = False
        self.interpreting_until = 0.0

    def start(self) -> None:
        if reading := measure([self.pid]):
            self.own_threads, self.last_cpu = reading.threads, reading.cpu_seconds

    def note_interpreting(self) -> None:
        self.interpreting_until = time.monotonic() + PULSE_GAP_SECONDS

    def excuse_import(self, module: str) -> None:
        self.was_fetching = True
        if module not in self.imported:
            self.imported.add(module)
            self.credit += IMPORT_CPU_SECONDS

    def usage(self, allowed_mb: float) -> Usage | None:
        if (reading := measure([self.pid])) is None:
            return None
        spent, self.last_cpu = reading.cpu_seconds - self.last_cpu, reading.cpu_seconds
        excused = min(spent, self.credit)
        self.credit -= excused
        self.counted_cpu += spent - excused
        is_held_up = reading.wants_cpu or self.was_fetching or excused > spent / 2
        self.was_fetching = False
        threads = 1 + reading.threads - (self.own_threads or reading.threads)
        is_over = reading.resident_mb > allowed_mb
        is_interpreting = time.monotonic() < self.interpreting_until
        handicap = INTERPRETER_HANDICAP if is_interpreting else NUMERICAL_HANDICAP
        return Usage(self.counted_cpu, threads, is_held_up, is_over, handicap)
