"""Python as the parent sees it. The child's side starts in worker.py."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.languages.python.explanations import explanation_of
from autograder.languages.python.marks import marks_of
from autograder.languages.python.snippets import snippet_of
from autograder.protocol.errors import SandboxUnavailable
from autograder.protocol.messages import Setup
from autograder.protocol.problems import Problem
from autograder.protocol.value_types import Numbers
from autograder.runtimes.wire import WorkerSpec
from autograder.wording import N_, Message, _, message

FORMS = {
    "column": N_("{parameter} as a column"),
    "row": N_("{parameter} as a row"),
    "matrix": N_("{parameter} as an np.matrix"),
    "matrix-column": N_("{parameter} as an np.matrix column"),
    "matrix-row": N_("{parameter} as an np.matrix row"),
    "table": N_("{parameter} as a pandas table"),
}


class Python:
    name = "python"
    suffixes: tuple[str, ...] = (".py", ".ipynb")
    first_index = 0
    writes_matrices = False
    has_conventions = True
    own_mistakes: Mapping[str, tuple[str, str]] = MappingProxyType({})
    worker = finder = WorkerSpec("autograder.languages.python.worker")

    def cannot_guard(self) -> UserError:
        return SandboxUnavailable(_("No sandbox on this machine can guard Python code."))

    def text_of(self, suffix: str, data: bytes) -> str:
        return decode(data)

    def stub_marks(self, stub: str) -> tuple[str, ...]:
        return marks_of(stub)

    def explain(self, problem: Problem) -> Message | None:
        return explanation_of(problem)

    def describe_form(self, parameter: str, form: str) -> Message:
        return message(FORMS[form], parameter=parameter)

    def snippet(self, setup: Setup, parameters: Sequence[str], arguments: Sequence[Numbers]) -> str:
        return snippet_of(setup, parameters, arguments)
