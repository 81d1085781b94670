"""Keeps the bodies of different students' checks apart in one process, and bounds each in time."""

import contextlib
import random
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

LOOK_EVERY_SECONDS = 0.02
LONGEST_RANGE = 5_000_000

# `random` and `np.random` are shared by all threads, so one body at a time may use them.
_global_generators = threading.Lock()


class OutOfTime(BaseException):
    """No `except Exception` in a check may swallow this."""


class Turn:
    """One run of one body. If it `shares_generators`, it finds them as it alone left them."""

    def __init__(self, seed: bytes, cpu_seconds: float, *, shares_generators: bool) -> None:
        self.call_seeds = random.Random(seed)
        self.chosen_seed: int | None = None
        self.seeds_each_call = True
        self.seconds_left, self.next_look = cpu_seconds, 0.0
        self.cpu_at_last_look, self.modules_at_last_look = time.thread_time(), len(sys.modules)
        self.is_over = self.is_running = False
        self.states: tuple[Any, Any] | None = None
        if shares_generators:
            own = np.random.RandomState(self.call_seeds.getrandbits(32))
            self.states = random.Random(own.bytes(16)).getstate(), own.get_state()

    def keep_time(self) -> bool:
        """Called in each loop and function of the checks, and at each call of the student's."""
        if not self.is_over and time.monotonic() > self.next_look:
            self._look_at_the_clock()
        if self.is_over:
            raise OutOfTime
        return True

    def _look_at_the_clock(self) -> None:
        cpu, modules = time.thread_time(), len(sys.modules)
        # The first student's check imports the libraries for all, and must not pay for that.
        if modules == self.modules_at_last_look:
            self.seconds_left -= cpu - self.cpu_at_last_look
        self.cpu_at_last_look, self.modules_at_last_look = cpu, modules
        self.is_over = self.seconds_left < 0
        self.next_look = time.monotonic() + LOOK_EVERY_SECONDS

    def bound_range(self, numbers: range) -> range:
        """A range whose length came from a student could take all of the parent's memory."""
        self.is_over = self.is_over or bool(numbers[LONGEST_RANGE:])
        self.keep_time()
        return numbers

    def note_seed(self, seed: object) -> object:
        """The check seeds the global generators, so the student's start there too, and go on."""
        if isinstance(seed, int | np.integer) and 0 <= seed < 2**32:
            self.chosen_seed, self.seeds_each_call = int(seed), False
        return seed

    def next_seed(self) -> int | None:
        if self.seeds_each_call:
            return self.call_seeds.getrandbits(32)
        seed, self.chosen_seed = self.chosen_seed, None
        return seed

    @contextlib.contextmanager
    def _set_running(self, running: bool) -> Iterator[None]:
        if self.states is None or running == self.is_running:
            yield
            return
        self._switch()
        try:
            yield
        finally:
            self._switch()

    def running(self) -> contextlib.AbstractContextManager[None]:
        return self._set_running(True)

    def waiting(self) -> contextlib.AbstractContextManager[None]:
        """Other students' checks may run while this one waits for its child."""
        return self._set_running(False)

    def _switch(self) -> None:
        assert self.states
        if not self.is_running:
            _global_generators.acquire()
        mine, self.states = self.states, (random.getstate(), np.random.get_state())
        random.setstate(mine[0])
        np.random.set_state(mine[1])
        self.is_running = not self.is_running
        if not self.is_running:
            _global_generators.release()
