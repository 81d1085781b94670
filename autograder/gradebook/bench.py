"""The two jobs that run a student's code: marking it, and building its report."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from autograder.checking.marker import Marker
from autograder.course.layout import Assignment
from autograder.marking.scorecard import Scorecard


@dataclass(frozen=True)
class Setup:
    assignment: Assignment
    allow_unsandboxed: bool
    secret: tuple[Path, ...] = ()

    def marker(self, *, hidden: bool) -> Marker:
        """Reports get a marker with no hidden key, so that no hidden input can reach one."""
        return Marker(
            self.assignment,
            hidden=hidden,
            sandbox="preferred" if self.allow_unsandboxed else "required",
            secret=[self.assignment.course.solutions, *self.secret],
        )


@dataclass(frozen=True)
class Report:
    files: dict[str, bytes]
    pdf_problem: str | None


class Bench(Protocol):
    """Somewhere to run the jobs. Each call waits for its answer; `width` may run at once."""

    width: int

    def mark(self, work: Path) -> Scorecard: ...

    def report(self, work: Path, student_id: str, name: str) -> Report: ...


def make_report(marker: Marker, work: Path, student_id: str, name: str) -> Report:
    from autograder.report.build import build_report

    with tempfile.TemporaryDirectory() as out:
        built = build_report(
            marker, work, Path(out), student_id=student_id, name=name or None, forgiving=True
        )
        # The figures are inside both documents.
        documents = [path for path in built.files if path.stem == "report"]
        return Report({path.name: path.read_bytes() for path in documents}, built.pdf_problem)


class LocalBench:
    """This machine. Drawing holds Python's lock for seconds, so reports get processes."""

    def __init__(self, setup: Setup, marker: Marker, width: int) -> None:
        self.width, self.mark = width, marker.mark
        self._setup = setup
        self._pool: ProcessPoolExecutor | None = None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        spawn = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(min(self.width, 61), spawn, _start_worker, (self._setup,))
        try:
            yield
        except BaseException:
            for process in multiprocessing.active_children():
                process.kill()
            raise
        finally:
            self._pool.shutdown(cancel_futures=True)

    def report(self, work: Path, student_id: str, name: str) -> Report:
        assert self._pool
        return self._pool.submit(_report_here, work, student_id, name).result()


_worker_setup: Setup


def _start_worker(setup: Setup) -> None:
    """Leave Ctrl-C to the grader, and end when it does, however it ends."""
    global _worker_setup
    _worker_setup = setup
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def follow() -> None:
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


@cache
def _report_marker() -> Marker:
    return ExitStack().enter_context(_worker_setup.marker(hidden=False))


def _report_here(work: Path, student_id: str, name: str) -> Report:
    return make_report(_report_marker(), work, student_id, name)
