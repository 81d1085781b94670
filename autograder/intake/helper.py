"""A process for the libraries that a bad file can crash, stall or swell."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from autograder.intake.refusals import OverLimit, Refused, Shortage, refusing
from autograder.wording import N_

T = TypeVar("T")

MAX_MEMORY = 2**30
TOO_COSTLY = N_("{name} takes more time or memory to unpack than the limit.")


class Helper:
    """Starts when it is first needed, and again after it was stopped."""

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None

    def run(self, seconds: float, job: Callable[..., T], *arguments: object) -> T:
        """What `job` returns. Raises `Refused` if it fails, or passes a limit."""
        with refusing():
            try:
                outcome = self._ask(seconds, job, arguments)
            except BaseException:
                self.close()
                raise
        if isinstance(outcome, Exception):
            raise outcome
        return cast(T, outcome)

    def _ask(self, seconds: float, job: Callable[..., T], arguments: tuple[object, ...]) -> object:
        import psutil

        if self._process is None:
            self._start()
        deadline = time.monotonic() + seconds
        self._pipe.send((job, arguments))
        while not self._pipe.poll(0.05):
            memory = psutil.Process(self._process.pid).memory_info().rss
            if memory > MAX_MEMORY or time.monotonic() > deadline:
                raise OverLimit(TOO_COSTLY)
        return self._pipe.recv()

    def _start(self) -> None:
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
        self._process = process
        theirs.close()

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(pipe: Any) -> None:
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            job, arguments = pipe.recv()
            try:
                with refusing():
                    outcome = job(*arguments)
            except (Refused, Shortage, UnicodeEncodeError) as error:
                outcome = error
            pipe.send(outcome)
