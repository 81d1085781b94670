"""Carries out tasks, in whichever process runs the bodies."""

import contextlib
import functools
import sys
from dataclasses import dataclass
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.settings import Limits
from autograder.live.files import CheckFiles, WatchedDatasets
from autograder.live.helpers import References, RightHelpers
from autograder.live.running import run_check
from autograder.live.tasks import Children, Pass, Remember, Side, Task, Verdict
from autograder.live.verdicts import verdict_of
from autograder.marking.live_key import LiveKey
from autograder.protocol.live import Act, Acted
from autograder.runtimes.connection import Answerer

if sys.platform == "linux":
    import resource

    from autograder.runtimes.native.own_limits import mapped_bytes, within

# A course may give its students less than one library needs in order to load.
LEAST_MEMORY_MB = 256


@dataclass(frozen=True)
class ToChild:
    """A `Channel` to one of a task's children."""

    children: Children
    to: Side
    limits: Limits

    def ask(self, request: Act, answer: Answerer) -> Acted:
        return self.children.ask(Pass(self.to, request), answer)


class Bodies:
    def __init__(self) -> None:
        self.keys: list[tuple[LiveKey, WatchedDatasets]] = []

    def remember(self, request: Remember) -> None:
        self.keys.append((request.key, WatchedDatasets(Course(Path(request.course)))))

    def run(self, task: Task, children: Children) -> Verdict:
        key, data = self.keys[task.key]
        references = None
        if names := task.helpers.references:
            connect = functools.partial(_to_references, children, task.limits)
            references = References(connect, names, is_logged=task.helpers.are_logged)
        keys = [self.keys[number][0] for number in task.helpers.keys]
        helpers = RightHelpers(task.helpers.answerable, references, keys)
        with contextlib.closing(CheckFiles(key, data.folder)) as files:
            run = run_check(task, ToChild(children, "student", task.limits), helpers, files, data)
            verdict = verdict_of(run, task)
        verdict.unanswered, verdict.data_files = frozenset(helpers.unanswered), frozenset(data.used)
        verdict.helper_calls = references.log if references else {}
        return verdict


def _to_references(children: Children, limits: Limits) -> ToChild:
    children.begin_references()
    return ToChild(children, "references", limits)


if sys.platform == "linux":

    def memory_for_a_body(limits: Limits) -> tuple[int, int]:
        """The RLIMIT_AS that allows a body its share, on top of what the process holds now."""
        wanted = mapped_bytes() + int(max(limits.memory_mb, LEAST_MEMORY_MB) * 2**20)
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        return within(hard, wanted), hard
