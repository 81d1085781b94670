"""The two jobs that run a student's code: marking it, and building its report."""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.languages.handin import HandIn
from autograder.marking.scorecard import Scorecard
from autograder.wording import SOURCE_LANGUAGE, _

if TYPE_CHECKING:
    from autograder.checking.marker import Marker
    from autograder.runtimes.sandbox import Choice, Guarding


class RunnerLost(UserError):
    """Nobody can be graded any more, so the run stops."""


@dataclass(frozen=True)
class RunOptions:
    """All that a process needs in order to run students' code."""

    assignment: Assignment
    allow_unsandboxed: bool = False
    sandbox: "Choice" = "auto"
    language: str = SOURCE_LANGUAGE
    # What students' code must not read, besides the solutions.
    secret: tuple[Path, ...] = ()

    @property
    def guarding(self) -> "Guarding":
        return "preferred" if self.allow_unsandboxed else "required"

    def marker(self, *, hidden: bool) -> "Marker":
        """Reports get a marker with no hidden key, so that no hidden input can reach one."""
        from autograder.checking.marker import Marker

        return Marker(
            self.assignment,
            hidden=hidden,
            sandbox=self.guarding,
            choice=self.sandbox,
            secret=[self.assignment.course.solutions, *self.secret],
        )


@dataclass(frozen=True)
class BuiltReport:
    files: dict[str, bytes]
    pdf_problem: str | None
    # A font or a library was lacking, and may be there on the next run.
    is_provisional: bool


class Runner(Protocol):
    """Somewhere to run the jobs: this process, or a cluster. Each call waits for its answer."""

    def mark(self, handin: HandIn) -> Scorecard: ...

    def report(self, work: Path, student_id: str, name: str) -> BuiltReport: ...


class LocalRunner:
    """Runs the jobs in children of this process. Making one proves the keys and the sandbox."""

    def __init__(self, options: RunOptions) -> None:
        options.assignment.course.use_wording(options.language)
        self._options, self._stack = options, ExitStack()
        self._marker = self._stack.enter_context(options.marker(hidden=True))
        self._report_marker: Marker | None = None
        self._closed = False

    def mark(self, handin: HandIn) -> Scorecard:
        try:
            return self._marker.mark(handin)
        finally:
            self._check_open()

    def _check_open(self) -> None:
        """Closing ends the children, which must pass neither for a crash nor for a held student."""
        if self._closed:
            raise RunnerLost(_("The grader was stopped."))

    def report(self, work: Path, student_id: str, name: str) -> BuiltReport:
        from autograder.report.build import build_report

        if self._report_marker is None:
            self._report_marker = self._stack.enter_context(self._options.marker(hidden=False))
        with tempfile.TemporaryDirectory() as out:
            built = build_report(
                self._report_marker,
                work,
                Path(out),
                student_id=student_id,
                name=name or None,
                forgiving=True,
            )
            self._check_open()
            # The figures are inside both documents.
            files = {path.name: path.read_bytes() for path in built.files if path.stem == "report"}
            return BuiltReport(
                files, built.pdf_problem, built.is_provisional or bool(built.pdf_problem)
            )

    def close(self) -> None:
        self._closed = True
        self._stack.close()
