"""Runs one live check on one child. The check starts as failed, and passes only by ending well."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from autograder.course.datasets import Datasets
from autograder.live.checks_file import checks_file, generator_of
from autograder.live.files import CheckFiles
from autograder.live.fixtures import Fixtures
from autograder.live.link import Broken, Channel, Link
from autograder.live.transcribing import Transcriber
from autograder.live.turn import OutOfTime, Turn
from autograder.marking.live_key import LiveKey, Transcript
from autograder.protocol.live import Begin, Definition
from autograder.protocol.problems import Problem
from autograder.protocol.raising import RaisedElsewhere
from autograder.protocol.value_types import Handle
from autograder.wording import _

MAX_PICTURE_BYTES = 400_000
MAX_PICTURE_PIXELS = 2000
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

# Gives the right helper that a child asks for by a folded name, for a check with these files.
HelperNamed = Callable[[str, CheckFiles], Callable[..., Any]]


@dataclass(frozen=True)
class Target:
    """What `student` offers. The exercise is loaded in the child already."""

    exercise: str
    # The hand-in's own helpers, which the check may call too.
    own_helpers: Mapping[str, Definition]
    # Those for which a right helper stands in.
    right_helpers: tuple[str, ...]
    helper_named: HelperNamed


@dataclass(frozen=True)
class Body:
    """One check of a key."""

    key: LiveKey
    name: str
    hidden: bool
    seed: bytes
    data: Datasets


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
        """What ended the child or the body, whatever the body made of that."""
        limit = self.link.channel.session.limits.cpu_seconds
        if isinstance(self.link.end, Problem):
            return self.link.end
        return Problem(kind="cpu_limit", limit=limit) if self.link.turn.is_over else None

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

    @property
    def transcript(self) -> Transcript:
        return Transcript(self.passed, self.transcriber.results)

    def picture(self) -> bytes:
        """A PNG of the last figure, if there is one and the child can draw it.

        Ask for it last, since the child may not survive it.
        """
        figures = self.transcriber.figures
        if figures and not self.stopped_by:
            self.link.observe = lambda step: None
            with contextlib.suppress(Exception, Broken, OutOfTime):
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
            return target.helper_named(name, run.link.files)
        loaded = [target.exercise, *target.own_helpers]
        if name not in loaded:
            raise NoSuchExercise(_("No exercise called {name} was found.", name=name))
        run.used.append(name)
        return run.link.remote(Handle(name, loaded.index(name), is_callable=True))


class NoSuchExercise(AttributeError):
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


def run_check(body: Body, target: Target, channel: Channel, files: CheckFiles) -> CheckRun:
    """Raises only for a fault of the grader's own. What the body raises is in the result."""
    file, session = checks_file(body.key.source, body.key.path), channel.session
    turn = Turn(body.seed, session.limits.cpu_seconds, shares_generators=file.uses_generators)
    link = Link(channel, files, turn, lambda name: target.helper_named(name, files))
    run = CheckRun(link, Transcriber(len(target.own_helpers)))
    link.observe = run.transcriber.observe
    built_in: dict[str, Callable[[], object]] = {
        "student": lambda: Student(run, target),
        "rng": lambda: generator_of(body.seed),
        "data": lambda: body.data,
        "tmp_path": files.tmp_path,
        "capsys": lambda: Prints(run.transcriber),
    }
    session.send(Begin(tuple(target.own_helpers.values())), secret=channel.secret)
    earlier, session.answer = session.answer, link.answer
    try:
        with turn.running(), np.errstate(all="ignore"):
            case = file.case(body.name, turn, files.checks_file, hidden=body.hidden)
            Fixtures(case, built_in).run_the_check()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        run.error = error
    finally:
        session.answer = earlier
    if isinstance(link.end, Exception):
        raise link.end
    return run
