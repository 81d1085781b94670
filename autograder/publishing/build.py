"""Regenerating an assignment's stubs, notebook, answers file and keys, and proving it sound."""

import contextlib
import re
import secrets
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import decode, write_atomically
from autograder.course.layout import Assignment
from autograder.languages.handin import read_handin
from autograder.marking.comparison import same
from autograder.marking.key import Key, Values, read_key
from autograder.protocol.messages import Numbers
from autograder.publishing.catalogue import implementations, stub_sources
from autograder.publishing.notebook import notebook_text
from autograder.publishing.recording import Recording
from autograder.publishing.soundness import faults_of, marking_faults
from autograder.publishing.stubs import is_untouched
from autograder.report.answers import ANSWERS_FILE, blank_answers
from autograder.runtimes.launcher import Launcher

# Far below the checks' tolerance, and above the differences between machines.
SAME_RECORDING_RTOL = 1e-7
# Headings, each with one quoted question and nothing more, whatever the questions were.
UNANSWERED = re.compile(r"(#.*\n+(>.*\n)+\n*)*")


def build(assignment: Assignment, *, check: bool = False) -> list[str]:
    """Returns the faults found. With `check`, writes nothing and counts a stale file as one."""
    stubs = stub_sources(assignment)
    generated = {assignment.folder / f"{name}.py": text for name, text in stubs.items()}
    generated[assignment.folder / f"{assignment.name}.ipynb"] = notebook_text(assignment)
    if assignment.settings.questions:
        generated[assignment.folder / ANSWERS_FILE] = blank_answers(assignment)
    stale = {path: text for path, text in generated.items() if _text(path) != text}
    for path in () if check else stale:
        if path.exists() and _holds_work(path, stubs):
            raise UserError(
                f"{path} has been filled in, and `build` would overwrite it. "
                "Move it out of the way, and run again."
            )
    versions = implementations(assignment)
    with contextlib.closing(Launcher(guarded=False)) as launcher:
        recording = Recording(assignment, versions, launcher)
        public, hidden = recording.key(hidden=False), recording.key(hidden=True)
    for key, path in (
        (public, assignment.key_file(hidden=False)),
        (hidden, assignment.key_file(hidden=True)),
    ):
        if not _is_recorded(key, path):
            stale[path] = _encoded(key)
    faults = faults_of(assignment, public, hidden, versions)
    if check:
        return [f"{path} is not current. Run `autograder build`." for path in stale] + faults
    for path, text in stale.items():
        # An unsound key must not grade, so the old one stays and is refused as stale.
        if not (faults and path.suffix == ".json"):
            write_atomically(path, text)
    return faults


def reseed(assignment: Assignment) -> list[str]:
    """Draw new hidden inputs for a sound assignment. Returns the faults that they bring."""
    public = read_key(assignment, hidden=False)
    assignment.seed_file.write_bytes(f"{secrets.token_hex(16)}\n".encode())
    versions = implementations(assignment)
    with contextlib.closing(Launcher(guarded=False)) as launcher:
        hidden = Recording(assignment, versions, launcher).key(hidden=True)
    write_atomically(assignment.key_file(hidden=True), _encoded(hidden))
    return list(marking_faults(assignment, public, hidden, versions))


def _encoded(key: Key) -> str:
    return msgspec.json.encode(key).decode() + "\n"


def _text(path: Path) -> str | None:
    return decode(path.read_bytes()).replace("\r\n", "\n") if path.is_file() else None


def _holds_work(path: Path, stubs: dict[str, str]) -> bool:
    if path.name == ANSWERS_FILE:
        return not UNANSWERED.fullmatch(_text(path) or "")
    source = read_handin(path).sources[0]
    if source.notebook:
        answers = [c for c in source.cells if any(f"def {name}(" in c for name in stubs)]
        was_run = '"output_type"' in (_text(path) or "")
        return bool(source.problem) or was_run or not all(map(is_untouched, answers))
    return not all(map(is_untouched, source.cells))


def _is_recorded(key: Key, path: Path) -> bool:
    try:
        return _alike(key, msgspec.json.decode(path.read_bytes(), type=Key))
    except (OSError, msgspec.DecodeError):
        return False


def _alike(new: Any, old: Any) -> bool:
    """Equal, but for the last bits of the numbers."""
    if new == old:
        return True
    if type(new) is not type(old):
        return False
    if isinstance(new, Values | Numbers):
        one, other = Values(new.shape, new.data), Values(old.shape, old.data)
        same_type = getattr(new, "kind", None) == getattr(old, "kind", None)
        return same_type and same(one, other, SAME_RECORDING_RTOL)
    if isinstance(new, msgspec.Struct):
        return _alike(msgspec.structs.astuple(new), msgspec.structs.astuple(old))
    if isinstance(new, dict):
        return new.keys() == old.keys() and all(_alike(new[name], old[name]) for name in new)
    return isinstance(new, list | tuple) and len(new) == len(old) and all(map(_alike, new, old))
