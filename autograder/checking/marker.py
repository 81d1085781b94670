"""Marks hand-ins against the recorded key. Every command and platform grades through this."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.languages.handin import HandIn, read_handin
from autograder.marking.key import ExerciseKey, joined, read_key
from autograder.marking.scorecard import Scorecard
from autograder.protocol.errors import GraderFault as GraderFault
from autograder.runtimes.launcher import Launcher
from autograder.runtimes.session import Sandbox, Session, proven_isolation

if TYPE_CHECKING:
    from autograder.checking.functions import Functions


class Marker:
    """Making one starts its server. Entering it waits until the guards are proven.

    Any number of threads may mark at once. `secret` names more that student code must not read.
    """

    def __init__(
        self,
        assignment: Assignment,
        *,
        hidden: bool = False,
        sandbox: Sandbox = "off",
        secret: Sequence[Path] = (),
        keys: dict[str, ExerciseKey] | None = None,
    ) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        course = assignment.course
        self.launcher = Launcher(
            guarded=sandbox != "off",
            readable=[course.data],
            secrets=[course.solutions, course.assignments, *secret],
        )
        self.key_files = [assignment.key_file(hidden=True)] if hidden else []
        try:
            self.keys = keys or joined(
                read_key(assignment, hidden=False),
                read_key(assignment, hidden=True) if hidden else None,
            )
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        try:
            # NumPy loads here while the server loads its own.
            import autograder.checking.functions  # noqa: F401

            self.isolation = proven_isolation(self.launcher, self.sandbox, self.key_files)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.launcher.close()

    def mark(self, work: Path | HandIn, only: str | None = None) -> Scorecard:
        with self.open(work, only) as functions:
            return functions.scorecard

    @contextlib.contextmanager
    def open(self, work: Path | HandIn, only: str | None = None) -> Iterator["Functions"]:
        """Mark a hand-in, and keep its functions ready to be called."""
        from autograder.checking.functions import Functions

        if only is not None and only not in self.keys:
            raise UserError(f"There is no exercise {only!r}. Choose from: {', '.join(self.keys)}.")
        handin = work if isinstance(work, HandIn) else read_handin(work)
        session = Session(self.launcher, self.assignment.settings.limits, self.isolation, handin)
        with contextlib.closing(session):
            try:
                functions = Functions(self.assignment, self.keys, session, only)
            except UserError:
                raise
            except Exception as error:
                raise GraderFault(f"The grader failed: {type(error).__name__}: {error}") from error
            yield functions
