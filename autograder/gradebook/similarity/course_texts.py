"""The course's own texts: what every student was given, and the solutions."""

from collections.abc import Iterator
from pathlib import Path

from autograder.course.files import decode
from autograder.course.layout import SETTINGS_FILE, Assignment, carried_course
from autograder.gradebook.similarity.fingerprints import fingerprint, passages_by_file
from autograder.gradebook.similarity.passages import Passage, answer_passages
from autograder.languages.handin import read_handin

SOLUTION_SUFFIXES = (".py", ".m")


def code_in(folder: Path) -> list[tuple[str, str]]:
    """Each code file's name and text, as `fingerprint` takes them."""
    return [(source.file, "\n".join(source.cells)) for source in read_handin(folder).sources]


def given_keys(assignment: Assignment) -> set[int]:
    """The keys of the stubs, notebooks, handout and questions, which are evidence of nothing."""
    keys: set[int] = set()
    for passage in _given_passages(assignment):
        keys.add(passage.whole)
        keys.update(passage.pieces)
    return keys


def _given_passages(assignment: Assignment) -> Iterator[Passage]:
    # A student may hand in a folder that holds the course's other assignments too.
    for settings in assignment.course.assignments.glob(f"*/{SETTINGS_FILE}"):
        for passages in passages_by_file(code_in(settings.parent), set()).values():
            yield from passages
    for page in assignment.folder.glob("*.md"):
        yield from answer_passages(decode(page.read_bytes()))
    for question in assignment.settings.questions:
        yield from answer_passages(f"{question.text}\n\n{question.text_zh}")


def solutions(assignment: Assignment) -> list[list[tuple[str, str]]]:
    """The solutions in each language: the course's, and those published with this package."""
    found = []
    for folder in (assignment.solutions, carried_course().solutions / assignment.name):
        for suffix in SOLUTION_SUFFIXES:
            paths = [folder / f"{each.name}{suffix}" for each in assignment.settings.exercises]
            code = [(path.name, _text(path)) for path in paths if path.is_file()]
            if code and code not in found:
                found.append(code)
    return found


def solution_fingerprints(assignment: Assignment) -> list[bytes]:
    return [fingerprint(code, {}, None) for code in solutions(assignment)]


def _text(path: Path) -> str:
    return "\n".join(decode(path.read_bytes()).splitlines())
