"""The two jobs that run a student's code: marking it, and building its report."""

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
    from autograder.report.reporter import Reporter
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
    # Whether another process takes over the job if this one ends by SIGALRM.
    replaceable: bool = False

    @property
    def guarding(self) -> "Guarding":
        return "preferred" if self.allow_unsandboxed else "required"

    def marker(self) -> "Marker":
        from autograder.checking.marker import Marker

        return Marker(
            self.assignment,
            hidden=True,
            sandbox=self.guarding,
            choice=self.sandbox,
            secret=[self.assignment.course.solutions, *self.secret],
            replaceable=self.replaceable,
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
        self._marker = self._stack.enter_context(options.marker())
        self._reporter: Reporter | None = None
        # A folder that lasts for the run, and that its other workers use too.
        self.shared_folder: Path | None = None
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
        from autograder.checking.marker import Marker
        from autograder.gradebook.machine_paths import PathScrubber
        from autograder.report.reporter import Reporter

        if self._reporter is None:
            # It has no hidden key, so that no hidden input can reach a report.
            public = Marker(self._options.assignment, sandbox=self._marker.sandbox)
            self._stack.enter_context(public)
            scrubber = PathScrubber([public.assignment.course.root, *self._options.secret])
            self._reporter = Reporter(public, scrubber.text, self.shared_folder)
        try:
            report = self._reporter.report(work, student_id, name)
        finally:
            self._check_open()
        # The figures are inside both documents.
        return BuiltReport(report.documents, report.pdf_problem, report.is_provisional)

    def close(self) -> None:
        self._closed = True
        self._stack.close()
