"""Runs bodies in the process that marks, where that process can be replaced. Only on Linux.

Passing every call through a check process makes marking a third slower. So a worker of `grade`
runs bodies itself, and has the kernel end it if one reaches a limit. Its student is then marked
again by a worker that has a check process, and only that verdict counts.
"""

import contextlib
import resource
import signal
import sys
from collections.abc import Iterator
from typing import Self

from autograder.course.settings import Limits
from autograder.live.bodies import Bodies, memory_for_a_body
from autograder.live.link import LacksLibrary
from autograder.live.tasks import BodyRunner, Children, Pass, Remember, Task, Verdict
from autograder.protocol.live import Acted, Answer, Question
from autograder.runtimes.connection import Answerer

assert sys.platform == "linux"

# A timer that is set to 0 is switched off.
SHORTEST_TIMER = 1e-6


class InPlace(BodyRunner):
    """For the main thread alone. The process ends by SIGALRM."""

    def __init__(self) -> None:
        super().__init__()
        self.bodies = Bodies()
        self.memory: dict[tuple[Limits, int], tuple[int, int]] = {}
        signal.signal(signal.SIGALRM, signal.SIG_DFL)

    @contextlib.contextmanager
    def lent(self) -> Iterator[Self]:
        yield self

    def close(self) -> None:
        """There is nothing to end."""

    def remember(self, request: Remember) -> None:
        self.bodies.remember(request)

    def run(self, task: Task, children: Children) -> Verdict:
        # What the process holds changes little, but for an import.
        if (terms := (task.limits, len(sys.modules))) not in self.memory:
            self.memory[terms] = memory_for_a_body(task.limits)
        fuse = Fuse(children, task.limits, self.memory[terms])
        try:
            fuse.light()
            verdict = self.bodies.run(task, fuse)
        except (MemoryError, LacksLibrary):
            signal.raise_signal(signal.SIGALRM)
            raise
        finally:
            fuse.put_out()
        # The memory may have gone on importing a library, which only a check process can tell.
        if verdict.problem and verdict.problem.kind == "memory_limit":
            signal.raise_signal(signal.SIGALRM)
        return verdict


class Fuse:
    """A task's `Children`. The limits hold while the body runs, and not while a child does."""

    def __init__(self, children: Children, limits: Limits, memory: tuple[int, int]) -> None:
        self.children, self.memory = children, memory
        self.seconds = min(limits.cpu_seconds, limits.wall_seconds)
        self.usual_memory = resource.getrlimit(resource.RLIMIT_AS)

    def light(self) -> None:
        resource.setrlimit(resource.RLIMIT_AS, self.memory)
        signal.setitimer(signal.ITIMER_REAL, max(self.seconds, SHORTEST_TIMER))

    def put_out(self) -> None:
        self.seconds = signal.setitimer(signal.ITIMER_REAL, 0)[0]
        resource.setrlimit(resource.RLIMIT_AS, self.usual_memory)

    def ask(self, request: Pass, answer: Answerer) -> Acted:
        def within_limits(question: Question) -> Answer:
            self.light()
            try:
                return answer(question)
            finally:
                self.put_out()

        self.put_out()
        try:
            return self.children.ask(request, within_limits)
        finally:
            self.light()

    def begin_references(self) -> None:
        self.put_out()
        try:
            self.children.begin_references()
        finally:
            self.light()
