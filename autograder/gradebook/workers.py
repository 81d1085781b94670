"""Worker processes on this machine, each of which does one job at a time.

The coordinator starts no thread, so on Linux it can fork its workers, which saves their imports.
"""

import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any, Protocol

from autograder.course.errors import UserError
from autograder.gradebook.runners import LocalRunner, RunOptions
from autograder.wording import _

if TYPE_CHECKING:
    from autograder.gradebook.jobs import Done, Job, Plan

# Windows cannot wait on more pipes than this at once.
MAX_WORKERS_ON_WINDOWS = 60
# A worker costs about as much to start as this many students cost to mark.
STUDENTS_WORTH_A_WORKER = 4
SECONDS_TO_END = 10


class Pool(Protocol):
    """Whatever does a run's jobs: these workers, or a cluster."""

    def prepare(self, jobs: int, *, slow: bool) -> None:
        """Get ready for so many jobs. Raise if none could be done, as with no sandbox."""

    def run(self, plan: "Plan", jobs: "list[Job]") -> "Iterator[Done | Job]":
        """The jobs as they finish. One that its worker did not survive comes back undone."""

    def close(self) -> None: ...


@dataclass
class Worker:
    process: BaseProcess
    # It sends None once it is ready, and then a `Done` for each job. An exception ends the run.
    pipe: Connection
    is_ready: bool = False
    job: "Job | None" = None
    # Its first job, if a live check of that job ended the worker before it.
    retry: "Job | None" = None
    core: int | None = None


class Workers:
    """The first worker starts at once, and proves the sandbox while the download is read."""

    def __init__(self, options: RunOptions, most: int) -> None:
        self._options = options
        self._most = min(most, MAX_WORKERS_ON_WINDOWS) if sys.platform == "win32" else most
        # Nothing is ever sent on this pipe. It closes when this process ends, however it ends.
        self._lifeline, self._our_end = multiprocessing.Pipe(duplex=False)
        self._workers: dict[Any, Worker] = {}
        # One for each worker to keep to, if they do.
        self._cores: set[int] = set()
        self._start()

    def _start(self, retry: "Job | None" = None) -> None:
        """The worker for a `retry` runs the bodies of live checks in a process of their own."""
        options = replace(self._options, replaceable=retry is None)
        forks = _can_fork()
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        ours, theirs = context.Pipe()
        inherited = [self._our_end, ours, *self._workers] if forks else []
        process = context.Process(target=_serve, args=(options, theirs, self._lifeline, inherited))
        process.start()
        theirs.close()
        self._workers[ours] = Worker(process, ours, retry=retry)
        self._deal_cores()

    def _deal_cores(self) -> None:
        """A worker and its child take turns, which is quickest on one core and its caches."""
        if sys.platform != "linux":
            return
        workers = self._workers.values()
        free = self._cores - {worker.core for worker in workers}
        for worker, core in zip((w for w in workers if w.core is None), free, strict=False):
            worker.core = core
            with suppress(OSError):
                os.sched_setaffinity(worker.process.pid or 0, {core})

    def prepare(self, jobs: int, *, slow: bool) -> None:
        wanted = jobs if slow else math.ceil(jobs / STUDENTS_WORTH_A_WORKER)
        if min(wanted, self._most) > 1 and _can_fork():
            # This process needs most of these at the end, and forked workers get them for nothing.
            import autograder.checking.functions
            import autograder.gradebook.feedback_page  # noqa: F401
        # A report may use two cores, and a run that leaves some idle cannot know which are free.
        if sys.platform == "linux" and not slow:
            cores = os.sched_getaffinity(0)
            self._cores = cores if len(cores) == min(wanted, self._most) else set()
        while len(self._workers) < min(wanted, self._most):
            self._start()
        first = next(iter(self._workers.values()))
        if not first.is_ready:
            self._receive(first)

    def run(self, plan: "Plan", jobs: "list[Job]") -> "Iterator[Done | Job]":
        waiting, unfinished = deque(jobs), len(jobs)
        for worker in self._workers.values():
            if worker.is_ready:
                _give(worker, plan, waiting)
        while unfinished:
            for pipe in wait(list(self._workers)):
                worker = self._workers[pipe]
                is_new = not worker.is_ready
                outcome = self._receive(worker)
                if pipe in self._workers:
                    _give(worker, plan if is_new else None, waiting)
                elif sys.platform == "linux" and worker.process.exitcode == -signal.SIGALRM:
                    self._retry_after(worker)
                    continue
                elif waiting:
                    self._start()
                if outcome:
                    unfinished -= 1
                    yield outcome
        # They end while the class's pages are written.
        self._our_end.close()

    def _retry_after(self, ended: Worker) -> None:
        """The body of a live check reached a limit there. See live/in_place.py."""
        from autograder.live.files import remove_files_left_by

        remove_files_left_by(ended.process.pid)
        self._start(retry=ended.job)

    def _receive(self, worker: Worker) -> "Done | Job | None":
        try:
            reply: Done | Exception | None = worker.pipe.recv()
        except (EOFError, OSError) as error:
            del self._workers[worker.pipe]
            worker.pipe.close()
            worker.process.join()
            if not worker.is_ready:
                raise UserError(
                    _(
                        "A worker process ended as it started, with status {status}. "
                        "Free some memory, or lower --jobs.",
                        status=worker.process.exitcode,
                    )
                ) from error
            return worker.job
        if isinstance(reply, Exception):
            raise reply
        worker.is_ready, worker.job = True, None
        return reply

    def close(self) -> None:
        self._our_end.close()
        for worker in self._workers.values():
            worker.pipe.close()
        for worker in self._workers.values():
            worker.process.join(SECONDS_TO_END)
            worker.process.kill()
            worker.process.join()
        self._lifeline.close()


def _can_fork() -> bool:
    """A fork copies one thread only, and would inherit the locks that any other thread holds."""
    allowed = sys.platform == "linux" and not os.environ.get("AUTOGRADER_SPAWN")
    return allowed and threading.active_count() == 1


def _give(worker: Worker, plan: "Plan | None", waiting: "deque[Job]") -> None:
    worker.job = worker.retry or (waiting.popleft() if waiting else None)
    worker.retry = None
    # A worker that has ended is noticed when its pipe is read.
    with suppress(OSError):
        for message in filter(None, (plan, worker.job)):
            worker.pipe.send(message)


def _serve(
    options: RunOptions, pipe: Connection, lifeline: Connection, inherited: list[Connection]
) -> None:
    """A worker's whole life. Ctrl-C is left to the coordinator."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for connection in inherited:
        connection.close()
    _take_long_turns()
    with _errors_sent_to(pipe):
        runner = LocalRunner(options)
        follower = threading.Thread(target=_end_with_coordinator, args=(lifeline, runner))
        follower.start()
        with _errors_sent_to(pipe):
            _do_jobs(pipe, runner)
        follower.join()


def _take_long_turns() -> None:
    """Keep each reply from interrupting the child that sent it, so that many are read at once."""
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _do_jobs(pipe: Connection, runner: LocalRunner) -> None:
    pipe.send(None)
    from autograder.gradebook.jobs import JobDoer

    plan = pipe.recv()
    runner.shared_folder = plan.scratch
    do = JobDoer(plan, runner)
    # What was loaded so far lasts, so the collector need not walk through it again and again.
    gc.freeze()
    while True:
        pipe.send(do(pipe.recv()))


def _end_with_coordinator(lifeline: Connection, runner: LocalRunner) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    try:
        runner.close()
    finally:
        os._exit(0)


@contextmanager
def _errors_sent_to(pipe: Connection) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        expected = isinstance(error, UserError | OSError | UnicodeError)
        # This fails if the error was that the coordinator has gone.
        with suppress(OSError):
            pipe.send(error if expected else RuntimeError(traceback.format_exc()))
