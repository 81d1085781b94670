"""Runs one live check on one child. The check starts as failed, and passes only by ending well."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from autograder.course.datasets import Datasets
from autograder.live.checks_file import checks_file
from autograder.live.files import CheckFiles
from autograder.live.fixtures import Fixtures
from autograder.live.helpers import RightHelpers
from autograder.live.link import Broken, Channel, Link
from autograder.live.remote import Refused
from autograder.live.seeds import Seeds, generator_of
from autograder.live.tasks import Target, Task
from autograder.live.transcribing import Transcriber
from autograder.protocol.problems import Problem
from autograder.protocol.raising import RaisedElsewhere
from autograder.protocol.value_types import Handle
from autograder.wording import message

MAX_PICTURE_BYTES = 400_000
MAX_PICTURE_PIXELS = 2000
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

# Seeding a generator takes a tenth of the time that making one does.
_rng = np.random.RandomState(0)


@dataclass
class CheckRun:
    link: Link
    transcriber: Transcriber
    # What the body raised.
    error: BaseException | None = None
    # The exercises that it took from `student`.
    used: list[str] = field(default_factory=list)

    @property
    def stopped_by(self) -> Problem | None:
        """What ended the child, whatever the body made of that."""
        return self.link.end if isinstance(self.link.end, Problem) else None

    @property
    def problem(self) -> Problem | None:
        """What went wrong in the student's code, if that is why the check failed."""
        raised = (
            vars(self.error).get("problem") if isinstance(self.error, RaisedElsewhere) else None
        )
        return self.stopped_by or raised

    @property
    def passed(self) -> bool:
        return self.error is None and self.stopped_by is None

    def picture(self) -> bytes:
        """A PNG of the last figure, if there is one and the child can draw it.

        Ask for it last, since the child may not survive it.
        """
        figures = self.transcriber.figures
        if figures and not self.stopped_by:
            self.link.observe = lambda step: None
            with contextlib.suppress(Exception, Broken):
                picture = self.link.operate("picture", (figures[-1],), {})
                return picture if is_small_png(picture) else b""
        return b""


def is_small_png(content: object) -> bool:
    if not (isinstance(content, bytes) and content.startswith(PNG_START)):
        return False
    width, height = int.from_bytes(content[16:20]), int.from_bytes(content[20:24])
    return len(content) <= MAX_PICTURE_BYTES and max(width, height) <= MAX_PICTURE_PIXELS


class Student:
    """The `student` fixture: `student.f` is the student's f, for each exercise f."""

    def __init__(self, run: CheckRun, target: Target) -> None:
        self._run, self._target = run, target

    def __getattr__(self, name: str) -> Any:
        run, target = self._run, self._target
        if name in target.right_helpers:
            return run.link.helper_named(name)
        loaded = [target.exercise, *target.own_helpers]
        if name not in loaded:
            raise NoSuchExercise(message("No exercise called {name} was found.", name=name))
        run.used.append(name)
        return run.link.remote(Handle(name, loaded.index(name), is_callable=True))


class NoSuchExercise(Refused, AttributeError):
    """The check names what is no exercise, or a helper that the hand-in lacks."""


class Captured(NamedTuple):
    out: str
    err: str = ""


class Prints:
    """The `capsys` fixture: what the student's code printed."""

    def __init__(self, transcriber: Transcriber) -> None:
        self._transcriber = transcriber

    def readouterr(self) -> Captured:
        return Captured(self._transcriber.take_printed())


def run_check(
    task: Task, channel: Channel, helpers: RightHelpers, files: CheckFiles, data: Datasets
) -> CheckRun:
    """Raises only for a fault of the grader's own. What the body raises is in the result."""
    file, seeds = checks_file(files.key.source, files.key.path), Seeds(task.seed)
    link = Link(channel, files, seeds, lambda name: helpers.function(name, files))
    run = CheckRun(link, Transcriber(len(task.target.own_helpers)))
    link.observe = run.transcriber.observe
    built_in: dict[str, Callable[[], object]] = {
        "student": lambda: Student(run, task.target),
        "rng": lambda: generator_of(task.seed, _rng),
        "data": lambda: data,
        "tmp_path": files.tmp_path,
        "capsys": lambda: Prints(run.transcriber),
    }
    if file.uses_generators:
        seeds.seed_the_global_generators()
    try:
        with np.errstate(all="ignore"), files.as_working_folder():
            case = file.case(task.name, seeds, files.checks_file, hidden=task.hidden)
            Fixtures(case, built_in).run_the_check()
    except BaseException as error:
        run.error = error
    if isinstance(link.end, Exception):
        raise link.end
    return run
