"""MATLAB as the parent sees it. The child's side starts in worker.py."""

from collections.abc import Mapping, Sequence

from autograder.course.files import decode
from autograder.languages.octave.explanations import MISTAKES, explanation_of
from autograder.languages.octave.snippets import snippet_of
from autograder.protocol.errors import CannotMarkHere
from autograder.protocol.messages import Setup
from autograder.protocol.problems import Problem
from autograder.protocol.value_types import Numbers
from autograder.runtimes.runtime import WorkerSpec
from autograder.wording import Message, _, message


class Matlab:
    name = "matlab"
    suffixes: tuple[str, ...] = (".m", ".mlx")
    first_index = 1
    has_conventions = True
    writes_matrices = True
    own_mistakes: Mapping[str, tuple[str, str]] = MISTAKES
    # Enough to find functions, on a machine that cannot run them.
    finder = WorkerSpec("autograder.languages.octave.worker")

    @property
    def worker(self) -> WorkerSpec:
        """Raises CannotMarkHere if this machine has no Octave."""
        from autograder.languages.octave.installation import octave_program

        return WorkerSpec(self.finder.module, octave_program())

    def cannot_guard(self) -> CannotMarkHere:
        """What to raise where `worker` is here, and no runtime can guard it."""
        return CannotMarkHere(
            _(
                "MATLAB files are run by GNU Octave, which only the native sandbox can guard. "
                "Grade them on Linux 6.2 or later (WSL2 will do) with Octave installed, and "
                "without `--sandbox wasm`."
            )
        )

    def text_of(self, suffix: str, data: bytes) -> str:
        if suffix != ".mlx":
            return decode(data)
        from autograder.languages.octave.live_script import code_of

        return code_of(data)

    def stub_marks(self, stub: str) -> tuple[str, ...]:
        """None are needed, since all of our stubs end their help with the same words."""
        return ()

    def explain(self, problem: Problem) -> Message | None:
        return explanation_of(problem)

    def describe_form(self, parameter: str, form: str) -> Message:
        if form.endswith("row"):
            return message("{parameter} as a row", parameter=parameter)
        return message("{parameter} as a column", parameter=parameter)

    def snippet(self, setup: Setup, parameters: Sequence[str], arguments: Sequence[Numbers]) -> str:
        return snippet_of(setup, parameters, arguments)
