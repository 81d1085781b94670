"""Running students' code on Dask's workers, which share no files with this machine."""

import logging
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from autograder.checking.keys import load_keys, read_key
from autograder.course.errors import UserError
from autograder.course.layout import TRANSLATIONS, Assignment, Course
from autograder.gradebook.digests import engine_digest, files_under
from autograder.gradebook.jobs import Done, Job, JobDoer, Plan
from autograder.gradebook.runners import BuiltReport, LocalRunner, RunnerLost, RunOptions
from autograder.languages.handin import HandIn, read_handin, walk
from autograder.marking.scorecard import Scorecard
from autograder.wording import _

T = TypeVar("T")
# Files' contents, by their paths.
Parcel = dict[str, bytes]

MAX_PARCEL_BYTES = 256 * 2**20
MAX_AT_ONCE = 256
WAIT_SECONDS = 60
POLL_SECONDS = 5
CONNECT_SECONDS = 10


def pack(root: Path, files: list[Path]) -> Parcel:
    if sum(path.stat().st_size for path in files) > MAX_PARCEL_BYTES:
        raise UserError(
            _("Over {size} MB is too much to send to a worker.", size=MAX_PARCEL_BYTES >> 20)
        )
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


@contextmanager
def unpacked(parcel: Parcel) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        for name, content in parcel.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(folder).resolve()


class WorkerCourse:
    """The course as a worker holds it: sent once, and opened by the first job to need it.

    Dask drops it when the grader leaves, even by a crash, and its files and runner go with it.
    """

    def __init__(
        self, files: Parcel, assignment: str, options: dict[str, Any], engine: str
    ) -> None:
        self._given = files, assignment, options, engine
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._runner: LocalRunner | None = None
        weakref.finalize(self, self._stack.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerCourse, self._given

    def runner(self) -> LocalRunner:
        files, name, options, engine = self._given
        if engine != engine_digest():
            raise RunnerLost(_("A worker has another version of autograder. Install this one."))
        with self._lock, ExitStack() as stack:
            if self._runner is None:
                root = stack.enter_context(unpacked(files))
                try:
                    runner = LocalRunner(RunOptions(Course(root).assignment(name), **options))
                except UserError as error:
                    raise RunnerLost(_("A worker cannot grade: {cause}", cause=error)) from error
                self._runner = stack.enter_context(closing(runner))
                self._stack.push(stack.pop_all())
            return self._runner


def _mark(course: WorkerCourse, handin: Parcel) -> Scorecard:
    with unpacked(handin) as work:
        return course.runner().mark(read_handin(work))


def _report(course: WorkerCourse, handin: Parcel, student_id: str, name: str) -> BuiltReport:
    with unpacked(handin) as work:
        return course.runner().report(work, student_id, name)


def _course_files(assignment: Assignment) -> Iterable[Path]:
    """The recorded keys are enough, unless a live check may need a reference helper."""
    yield assignment.key_file(hidden=True)
    course = assignment.course
    for folder in (assignment.folder, course.data, course.report_template):
        yield from files_under(folder)
    yield from files_under(assignment.solutions / TRANSLATIONS)
    exercises = assignment.settings.exercises
    if read_key(assignment, hidden=False).live and any(each.helpers for each in exercises):
        references = (assignment.solutions / f"{each.name}.py" for each in exercises)
        yield from filter(Path.is_file, references)
        yield from files_under(assignment.solutions / "mistakes")


class Cluster:
    """Threads here do the jobs, and send each hand-in away to be run."""

    def __init__(self, address: str, options: RunOptions, at_once: int | None) -> None:
        self._address, self._options, self._at_once = address, options, at_once
        self._stack = ExitStack()

    def prepare(self, jobs: int, *, slow: bool) -> None:
        options, assignment = self._options, self._options.assignment
        # A worker lacks the sources that would show a key to be stale.
        load_keys(assignment, hidden=True)
        self._client = self._stack.enter_context(_connect(self._address))
        files = pack(assignment.course.root, list(_course_files(assignment)))
        sent = {
            name: getattr(options, name) for name in ("allow_unsandboxed", "sandbox", "language")
        }
        # A task and not scattered data, so that it is made again if its workers are lost.
        self._course = self._client.submit(
            WorkerCourse, files, assignment.name, sent, engine_digest(), pure=False
        )

    def run(self, plan: Plan, jobs: list[Job]) -> Iterator[Done]:
        # Twice the cluster's threads keeps the next hand-in waiting at each worker.
        at_once = self._at_once or min(MAX_AT_ONCE, 2 * sum(self._client.nthreads().values()))
        do, threads = JobDoer(plan, self), ThreadPoolExecutor(at_once or 1)
        # The jobs that are running end once the client is closed.
        self._stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        for future in as_completed([threads.submit(do, job) for job in jobs]):
            yield future.result()

    def close(self) -> None:
        self._stack.close()

    def mark(self, handin: HandIn) -> Scorecard:
        assert handin.root
        return self._send(_mark, handin.root)

    def report(self, work: Path, student_id: str, name: str) -> BuiltReport:
        return self._send(_report, work, student_id, name)

    def _send(self, task: Callable[..., T], work: Path, *rest: str) -> T:
        handin = pack(work, walk(work))
        try:
            future = self._client.submit(task, self._course, handin, *rest, pure=False)
            seconds_alone = 0
            while seconds_alone < WAIT_SECONDS:
                try:
                    answer: T = future.result(timeout=POLL_SECONDS)
                    return answer
                except TimeoutError:
                    seconds_alone = 0 if self._client.nthreads() else seconds_alone + POLL_SECONDS
        except ImportError as error:
            raise RunnerLost(
                _("A worker lacks a package ({cause}). Install it there.", cause=error)
            ) from error
        except (Exception, CancelledError) as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise RunnerLost(_("The scheduler has gone. Run again to resume.")) from error
            raise
        raise RunnerLost(_("The cluster has no workers left. Start some, and run again to resume."))


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise UserError(_("--scheduler needs Dask: run `pip install distributed`.")) from error
    # Its log repeats, with tracebacks, what is reported here in a line.
    for name in ("distributed", "distributed.client", "distributed.utils", "tornado", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(
            _(
                "No Dask scheduler answers at {address} ({cause}). "
                "Start one, or check the address.",
                address=address,
                cause=error,
            )
        ) from error
    with closing(client):
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise UserError(
                _("{address} has no workers. Run `dask worker {address}`.", address=address)
            ) from error
        yield client
