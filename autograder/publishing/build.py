"""Regenerating an assignment's stubs, notebook, answers file and keys, and proving it sound."""

import contextlib
import re
import secrets
from pathlib import Path

import msgspec

from autograder.checking.keys import check_rulings
from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import Assignment
from autograder.languages.notebook import DamagedNotebook, read_notebook
from autograder.marking.key import Key, joined
from autograder.publishing.catalogue import stub_sources
from autograder.publishing.live_recording import Unsound
from autograder.publishing.matlab import matlab_faults
from autograder.publishing.notebook import notebook_text
from autograder.publishing.recording import HIDDEN, Recording
from autograder.publishing.same_key import is_recorded
from autograder.publishing.soundness import faults_of, new_seed_faults
from autograder.publishing.stubs import is_untouched
from autograder.publishing.texts import saved_text
from autograder.report.answers import ANSWERS_FILE, blank_answers
from autograder.wording import _

# Headings, each with one quoted question and nothing more, whatever the questions were.
UNANSWERED = re.compile(r"(#.*\n+(>.*\n)+\n*)*")
DOCSTRING = re.compile(r'^[ \t]*""".*?"""', re.MULTILINE | re.DOTALL)


def build(assignment: Assignment, *, check: bool = False) -> list[str]:
    """Returns the faults found. With `check`, writes nothing and counts a stale file as one."""
    stale = {path: text for path, text in _generated(assignment).items() if _text(path) != text}
    if not check:
        _refuse_to_overwrite_work(assignment, list(stale))
    keys, faults = _proven_keys(assignment)
    stale_keys = {path: _encoded(key) for path, key in keys.items() if not is_recorded(key, path)}
    if check:
        return [
            _("{path} is not current. Run `autograder build`.", path=path)
            for path in (*stale, *stale_keys)
        ] + faults
    # An unsound key must not grade, so the old one stays and is refused as stale.
    for path, text in (stale if faults else stale | stale_keys).items():
        write_atomically(path, text)
    return faults


def new_seed(assignment: Assignment) -> None:
    write_atomically(assignment.seed_file, f"{secrets.token_hex(16)}\n")


def reseed(assignment: Assignment) -> list[str]:
    """Draw new hidden inputs for a sound assignment. Returns the faults that they bring."""
    new_seed(assignment)
    with contextlib.closing(Recording(assignment)) as recording:
        try:
            public, hidden = recording.keys()
        except Unsound as fault:
            return [str(fault)]
        write_atomically(assignment.key_file(hidden=True), _encoded(hidden))
        return new_seed_faults(recording, public, hidden)


def _proven_keys(assignment: Assignment) -> tuple[dict[Path, Key], list[str]]:
    with contextlib.closing(Recording(assignment)) as recording:
        try:
            public, hidden = recording.keys()
        except Unsound as fault:
            return {}, [str(fault)]
        check_rulings(assignment, joined(public, hidden))
        in_matlab = recording.rehearsal.pool.submit(matlab_faults, assignment, [public, hidden])
        faults = faults_of(recording, public, hidden) + in_matlab.result()
    paths = (assignment.key_file(hidden=each) for each in HIDDEN)
    return dict(zip(paths, (public, hidden), strict=True)), faults


def _generated(assignment: Assignment) -> dict[Path, str]:
    folder = assignment.folder
    files = {folder / f"{name}.py": text for name, text in stub_sources(assignment).items()}
    files[folder / f"{assignment.name}.ipynb"] = notebook_text(assignment)
    if assignment.settings.questions:
        files[folder / ANSWERS_FILE] = blank_answers(assignment)
    return files


def _encoded(key: Key) -> str:
    return msgspec.json.encode(key).decode() + "\n"


def _text(path: Path) -> str | None:
    return saved_text(path) if path.is_file() else None


def _refuse_to_overwrite_work(assignment: Assignment, paths: list[Path]) -> None:
    for path in paths:
        if (text := _text(path)) is not None and _holds_work(assignment, path, text):
            raise UserError(
                _(
                    "{path} has been filled in, and `build` would overwrite it. "
                    "Move it out of the way, and run again.",
                    path=path,
                )
            )


def _holds_work(assignment: Assignment, path: Path, text: str) -> bool:
    if path.name == ANSWERS_FILE:
        return not UNANSWERED.fullmatch(text)
    # A stub may hold code that the author gives to students, such as a class's __init__.
    given = {line for stub in stub_sources(assignment).values() for line in _code_lines(stub)}
    answers = [text] if path.suffix == ".py" else _answer_cells(assignment, text)
    if answers is None:
        return True
    return not all(is_untouched(each) or _code_lines(each) <= given for each in answers)


def _answer_cells(assignment: Assignment, notebook: str) -> list[str] | None:
    """None if the notebook was run, or cannot be read."""
    try:
        cells = read_notebook(notebook)
    except DamagedNotebook:
        return None
    names = "|".join(exercise.name for exercise in assignment.settings.exercises)
    definition = re.compile(rf"^(def|class) ({names})\b", re.MULTILINE)
    answers = [cell.text for cell in cells if cell.kind == "code" and definition.search(cell.text)]
    return None if any(cell.outputs for cell in cells) else answers


def _code_lines(source: str) -> set[str]:
    """Its code and comments, without its docstrings."""
    return {line.strip() for line in DOCSTRING.sub("", source).splitlines()} - {""}
