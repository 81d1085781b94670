"""An assignment's handout and stubs, as its author wrote them and as students get them."""

import re
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment, Course
from autograder.publishing.stubs import PROMPT, stub_of
from autograder.publishing.translation import translated_docstrings
from autograder.wording import SOURCE_LANGUAGE, _, language

EXERCISE_MARK = re.compile(r"^<!--\s*exercise:\s*(\w+)\s*-->[ \t]*$", re.MULTILINE)
FILES_ONLY = re.compile(r"<!-- files-only -->.*?<!-- /files-only -->", re.DOTALL)
# These enclose a passage that a handout for another programming language replaces.
PYTHON_MARK = re.compile(r"^<!-- (python: [\w-]+|/python) -->\n", re.MULTILINE)


def handout_source(assignment: Assignment) -> str:
    return _read(assignment.folder / "README.md")


def python_handout(assignment: Assignment) -> str:
    return PYTHON_MARK.sub("", handout_source(assignment))


def python_reference(assignment: Assignment, exercise: str) -> str:
    return _read(assignment.solutions / f"{exercise}.py")


def python_stub(assignment: Assignment, exercise: str) -> str:
    """The stub, with its docstrings and its prompt in the current language."""
    stub = translated_docstrings(stub_of(python_reference(assignment, exercise)))
    if language() == SOURCE_LANGUAGE:
        return stub
    # The English prompt stays, since nbgrader and our marking know a stub by it.
    return stub.replace(PROMPT, f"{PROMPT}: " + _("Replace the next line with your code."))


def data_notes(course: Course) -> str:
    """The page about the datasets that a handout may link to, if the course has one."""
    path = course.data / "README.md"
    return _read(path) if path.is_file() else ""


def _read(path: Path) -> str:
    if not path.is_file():
        raise UserError(
            _("{path} is missing. Work in the instructor's course, or write that file.", path=path)
        )
    return saved_text(path)


def saved_text(path: Path) -> str:
    """A file of the author's, whatever encoding and line endings their editor gave it."""
    return re.sub(r"\r\n?", "\n", decode(path.read_bytes()))
