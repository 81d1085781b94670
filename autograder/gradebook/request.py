"""What `grade` is asked to do."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.layout import Assignment
from autograder.gradebook.runners import RunOptions
from autograder.wording import language

if TYPE_CHECKING:
    from autograder.runtimes.sandbox import Choice

# Called with the number of students done, and the number to do.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Request:
    assignment: Assignment
    handins: Path
    out: Path
    roster: Path | None = None
    jobs: int | None = None
    reports: bool = False
    scheduler: str | None = None
    allow_unsandboxed: bool = False
    sandbox: "Choice" = "auto"
    replace: bool = False

    @property
    def options(self) -> RunOptions:
        secret = (self.handins.resolve(), self.out.resolve())
        return RunOptions(self.assignment, self.allow_unsandboxed, self.sandbox, language(), secret)
