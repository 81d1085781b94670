"""Calls on a student's functions. Those of slow code are shared between two children."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from autograder.checking.functions import Functions
from autograder.checking.runner import Children

# Code that has taken this long so far repays the start of a second child.
SLOW_SECONDS = 0.5


class Caller:
    """One student's loops can outlast the rest of a class, which would leave a core idle."""

    def __init__(self, functions: Functions) -> None:
        self.functions = functions
        # By the clock, in all calls so far.
        self.seconds = 0.0
        children = Children(functions.children.provider, functions.children.handin)
        # Its child starts with its first call.
        self._second = Functions(functions.scorecard, functions.marking, children)

    @property
    def lacks(self) -> list[str]:
        """What the code asked for, and the runtime did not have."""
        lacks = self.functions.children.lacks + self._second.children.lacks
        return list(dict.fromkeys(map(str, lacks)))

    def call_each(self, name: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """For each row of arguments, its result or a CallFailed."""
        started = time.monotonic()
        if len(rows) > 1 and self._is_worth_sharing(name):
            outcomes = self._shared(name, rows)
        else:
            outcomes = self.functions.call_many(name, rows)
        self.seconds += time.monotonic() - started
        return outcomes

    def close(self) -> None:
        self._second.children.close()

    def _is_worth_sharing(self, name: str) -> bool:
        # A wrong function may keep state between calls, and its numbers must not vary by run.
        is_right = self.functions.status[name] == "passed"
        return is_right and self.seconds > SLOW_SECONDS and (os.cpu_count() or 1) > 1

    def _shared(self, name: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
        thread = ThreadPoolExecutor(1)
        odd_rows = thread.submit(self._second.call_many, name, rows[1::2])
        # After Ctrl-C nobody waits for the thread, which ends when its child is closed.
        thread.shutdown(wait=False)
        outcomes: list[Any] = [None] * len(rows)
        outcomes[::2] = self.functions.call_many(name, rows[::2])
        outcomes[1::2] = odd_rows.result()
        return outcomes
