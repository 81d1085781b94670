"""The same jobs on Dask's workers, which share no files with this machine."""

import logging
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.gradebook.bench import Report, Setup, make_report
from autograder.gradebook.stamps import engine_stamp, files_under
from autograder.languages.handin import walk
from autograder.marking.scorecard import Scorecard

T = TypeVar("T")
Parcel = dict[str, bytes]

MAX_PARCEL_BYTES = 256 * 2**20
MAX_WIDTH = 256
WAIT_SECONDS = 60


class ClusterError(UserError):
    """The cluster cannot grade anyone, so the run stops."""


def pack(root: Path, files: list[Path]) -> Parcel:
    if sum(path.stat().st_size for path in files) > MAX_PARCEL_BYTES:
        raise UserError(f"Over {MAX_PARCEL_BYTES >> 20} MB is too much to send to a worker.")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


@contextmanager
def unpacked(parcel: Parcel) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        for name, content in parcel.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(folder).resolve()


class Kit:
    """The assignment as a worker holds it: sent once, and opened by the first job to need it.

    Dask drops it when the grader leaves, even by a crash, and its files and markers go with it.
    """

    def __init__(self, course: Parcel, name: str, allow_unsandboxed: bool, engine: str) -> None:
        self._given = course, name, allow_unsandboxed, engine
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._markers: dict[bool, Marker] = {}
        weakref.finalize(self, self._stack.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kit, self._given

    def marker(self, *, hidden: bool) -> Marker:
        course, name, allow_unsandboxed, engine = self._given
        if engine != engine_stamp():
            raise ClusterError("A worker has another version of autograder. Install this one.")
        with self._lock, ExitStack() as stack:
            if hidden not in self._markers:
                root = stack.enter_context(unpacked(course))
                try:
                    setup = Setup(Course(root).assignment(name), allow_unsandboxed)
                    self._markers[hidden] = stack.enter_context(setup.marker(hidden=hidden))
                except UserError as error:
                    raise ClusterError(f"A worker cannot grade: {error}") from error
                self._stack.push(stack.pop_all())
            return self._markers[hidden]


def _mark(kit: Kit, handin: Parcel) -> Scorecard:
    with unpacked(handin) as work:
        return kit.marker(hidden=True).mark(work)


def _report(kit: Kit, handin: Parcel, student_id: str, name: str) -> Report:
    with unpacked(handin) as work:
        return make_report(kit.marker(hidden=False), work, student_id, name)


def _course_files(setup: Setup) -> Iterable[Path]:
    """No reference solution and no seed: the recorded keys are enough."""
    assignment = setup.assignment
    yield assignment.key_file(hidden=True)
    for folder in (assignment.folder, assignment.course.data, assignment.course.report_template):
        yield from files_under(folder)


class ClusterBench:
    def __init__(self, client: Any, setup: Setup, width: int | None) -> None:
        self._client = client
        course = pack(setup.assignment.course.root, list(_course_files(setup)))
        given = course, setup.assignment.name, setup.allow_unsandboxed, engine_stamp()
        # A task and not scattered data, so that it is made again if its workers are lost.
        self._kit = client.submit(Kit, *given, pure=False)
        # Twice the threads keeps the next hand-in waiting at each worker.
        self.width = width or min(MAX_WIDTH, 2 * sum(client.nthreads().values()))

    def mark(self, work: Path) -> Scorecard:
        return self._run(_mark, work)

    def report(self, work: Path, student_id: str, name: str) -> Report:
        return self._run(_report, work, student_id, name)

    def _run(self, job: Callable[..., T], work: Path, *rest: str) -> T:
        handin = pack(work, walk(work))
        try:
            future = self._client.submit(job, self._kit, handin, *rest, pure=False)
            alone = 0
            while alone < WAIT_SECONDS:
                try:
                    answer: T = future.result(timeout=5)
                    return answer
                except TimeoutError:
                    alone = 0 if self._client.nthreads() else alone + 5
        except ImportError as error:
            raise ClusterError(f"A worker lacks a package ({error}). Install it there.") from error
        except (Exception, CancelledError) as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise ClusterError("The scheduler has gone. Run again to resume.") from error
            raise
        raise ClusterError("The cluster has no workers left. Start some, and run again to resume.")


@contextmanager
def connect(address: str, setup: Setup, width: int | None) -> Iterator[ClusterBench]:
    try:
        import distributed
    except ImportError as error:
        raise UserError("--scheduler needs Dask: run `pip install distributed`.") from error
    # Its log repeats, with tracebacks, what is reported here in a line.
    for name in ("distributed", "distributed.client", "distributed.utils", "tornado", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or check the address."
        ) from error
    try:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise UserError(f"{address} has no workers. Run `dask worker {address}`.") from error
        yield ClusterBench(client, setup, width)
    finally:
        client.close()
