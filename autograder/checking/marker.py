"""Marks hand-ins against the recorded key. Every command and platform grades through this."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import structs

from autograder.checking.dialect import in_dialect
from autograder.checking.keys import Keys, load_keys, stub_marks
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.languages.handin import HandIn, read_handin
from autograder.languages.table import LANGUAGES
from autograder.marking.key import ExerciseKey, Key
from autograder.marking.scorecard import Scorecard
from autograder.protocol.errors import CannotMarkHere, SandboxUnavailable
from autograder.protocol.errors import GraderFault as GraderFault
from autograder.protocol.messages import Candidate
from autograder.runtimes.runtime import WorkerSpec
from autograder.runtimes.sandbox import Choice, Guarding, Sandbox
from autograder.runtimes.session import Session
from autograder.wording import _

if TYPE_CHECKING:
    from autograder.checking.functions import Functions
    from autograder.checking.live_checks import LiveChecks
    from autograder.live.tasks import BodyRunners

# Checks and references are written in it, and the sandbox is proven with it.
HOME_LANGUAGE = "python"


class Marker:
    """Making one starts its runtime. Entering it waits until the guards are proven.

    Any number of threads may mark at once. `secret` names more that student code must not read.
    Given `keys`, the public one first, it applies none of the instructor's rulings. A ready
    `Sandbox` stays its caller's to close. A `replaceable` process is one that may end by SIGALRM:
    see live/in_place.py.
    """

    def __init__(
        self,
        assignment: Assignment,
        *,
        hidden: bool = False,
        sandbox: Guarding | Sandbox = "off",
        choice: Choice = "auto",
        secret: Sequence[Path] = (),
        keys: Sequence[Key] = (),
        replaceable: bool = False,
    ) -> None:
        course = assignment.course
        self.assignment = _without_prices(assignment) if keys else assignment
        self._owns_sandbox = not isinstance(sandbox, Sandbox)
        if not isinstance(sandbox, Sandbox):
            sandbox = Sandbox(
                sandbox,
                choice,
                readable=[course.data],
                secrets=[course.solutions, course.assignments, *secret],
                secret_files=[assignment.key_file(hidden=True)] if hidden else [],
            )
        self.sandbox = sandbox
        self._dialects: dict[str, dict[str, ExerciseKey]] = {}
        self._stub_marks: dict[str, tuple[str, ...]] = {}
        self.body_runners: BodyRunners | None = None
        with self._closed_on_error():
            self.sandbox.prepare(LANGUAGES[HOME_LANGUAGE].worker)
            self.keys = Keys.as_recorded(*keys) if keys else load_keys(assignment, hidden=hidden)
            if any(key.live for key in self.keys.recorded):
                self.body_runners = self.start_body_runners(replaceable=replaceable)

    def __enter__(self) -> Self:
        with self._closed_on_error():
            # NumPy loads here while the runtime loads its own.
            import autograder.checking.functions  # noqa: F401

            self.isolation = self.sandbox.runtime_for(LANGUAGES[HOME_LANGUAGE].worker).isolation
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_sandbox:
            self.sandbox.close()
        if self.body_runners:
            self.body_runners.close()

    def start_body_runners(self, *, replaceable: bool) -> "BodyRunners":
        if replaceable and sys.platform == "linux":
            from autograder.live.in_place import InPlace

            return InPlace()
        from autograder.live.process import CheckProcesses

        processes = CheckProcesses()
        if any(key.live and key.live.checks for key in self.keys.recorded):
            processes.prepare()
        return processes

    def mark(self, work: Path | HandIn, only: str | None = None) -> Scorecard:
        with self.open(work, only) as functions:
            return functions.scorecard

    @contextlib.contextmanager
    def open(self, work: Path | HandIn, only: str | None = None) -> Iterator["Functions"]:
        """Mark a hand-in, and keep its functions ready to be called."""
        from autograder.checking.functions import mark_functions
        from autograder.checking.runner import Children

        if only is not None and only not in self.keys.exercises:
            raise UserError(
                _(
                    "There is no exercise {name!r}. Choose from: {names}.",
                    name=only,
                    names=", ".join(self.keys.exercises),
                )
            )
        handin = work if isinstance(work, HandIn) else read_handin(work)
        hidden = self.keys.hidden is not None
        with contextlib.closing(Children(self, handin)) as children:
            try:
                functions = mark_functions(children, self.isolation, hidden=hidden, only=only)
            except UserError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise GraderFault(_("The grader failed: {cause}", cause=cause)) from error
            yield functions

    def keys_in(self, language: str) -> dict[str, ExerciseKey]:
        if language not in self._dialects:
            self._dialects[language] = in_dialect(self.keys.exercises, self.assignment, language)
        return self._dialects[language]

    def stub_marks(self, language: str) -> tuple[str, ...]:
        if language not in self._stub_marks:
            self._stub_marks[language] = stub_marks(self.assignment, self.keys.public, language)
        return self._stub_marks[language]

    def session(self, handin: HandIn, language: str = HOME_LANGUAGE) -> Session:
        try:
            return self._session(handin, LANGUAGES[language].worker)
        except SandboxUnavailable as error:
            raise LANGUAGES[language].cannot_guard() from error
        except CannotMarkHere as error:
            # Installing the missing program is no remedy where it could not be guarded.
            if self.sandbox.can_start_programs():
                raise
            raise LANGUAGES[language].cannot_guard() from error

    def reading_session(self, handin: HandIn, language: str) -> Session:
        return self._session(handin, LANGUAGES[language].finder)

    def live_checks(
        self, session: Session, graded: Callable[[str], Candidate | None]
    ) -> "LiveChecks | None":
        if self.body_runners is None:
            return None
        # Most assignments never need this import.
        from autograder.checking.live_checks import LiveChecks

        keys, runners = self.keys, self.body_runners
        return LiveChecks(
            self.assignment, keys.recorded, keys.exercises, session, self.session, graded, runners
        )

    def _session(self, handin: HandIn, worker: WorkerSpec) -> Session:
        limits = self.assignment.settings.limits
        return Session(self.sandbox.runtime_for(worker), worker, limits, handin)

    @contextlib.contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise


def _without_prices(assignment: Assignment) -> Assignment:
    settings = assignment.settings
    unruled = structs.replace(settings, marks=structs.replace(settings.marks, prices={}))
    return Assignment(assignment.course, assignment.name, unruled)
