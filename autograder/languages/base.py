"""What the grader needs from a programming language.

Finding, loading and calling happen in a child, in the language's worker.
The rest happens in the parent, which never parses or runs a student's code.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from autograder.course.errors import UserError
from autograder.protocol.messages import Setup
from autograder.protocol.problems import Problem
from autograder.protocol.value_types import Numbers
from autograder.runtimes.wire import WorkerSpec
from autograder.wording import Message


class Language(Protocol):
    # As in `Source.language` and `release --code`.
    name: str
    # Of the files that hold its code, in lower case. Stubs and references have the first.
    suffixes: tuple[str, ...]
    # The index of a vector's first entry.
    first_index: int
    # Whether it writes an array as [1, 2; 3, 4], with a vector as a column and one type of number.
    writes_matrices: bool
    # Whether its functions may want their arguments in other forms than the documented ones.
    has_conventions: bool
    # Mistakes that only this language allows. By id: a pattern of its error, and the advice.
    own_mistakes: Mapping[str, tuple[str, str]]
    # Enough to find its functions, also on a machine that cannot run them.
    finder: WorkerSpec

    @property
    def worker(self) -> WorkerSpec:
        """What finds, loads and calls its functions. Raises CannotMarkHere if that is absent."""

    def cannot_guard(self) -> UserError:
        """What to raise where its worker is here, and no runtime can guard it."""

    def text_of(self, suffix: str, data: bytes) -> str:
        """The text in one of its files. Raises ValueError if the file is damaged."""

    def stub_marks(self, stub: str) -> tuple[str, ...]:
        """Short digests of what is distinctive in a stub, by which work done in it is known."""

    def explain(self, problem: Problem) -> Message | None:
        """What an error means to a beginner, if it is one that they often meet."""

    def describe_form(self, parameter: str, form: str) -> Message:
        """An argument in one of the forms of `Setup.forms`, as in "y as a column"."""

    def snippet(self, setup: Setup, parameters: Sequence[str], arguments: Sequence[Numbers]) -> str:
        """Code that repeats one call, for a person to run in the hand-in's folder.

        `parameters` names the arguments in the order that they were sent, with any globals.
        """
