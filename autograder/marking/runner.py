"""All that the core asks of the world outside it. checking/runner.py answers with child processes.

A test can answer with plain functions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from autograder.marking.findings import Finding, Worthless
from autograder.marking.key import Check, ExerciseKey, Mistake
from autograder.marking.scorecard import Failure
from autograder.protocol.messages import Candidate, Found, Loaded, Returned, Setup
from autograder.protocol.problems import Location, Problem
from autograder.protocol.value_types import Numbers


@dataclass(frozen=True)
class Replies:
    """What came of some calls. `returned` stops short if loading failed or the code was stopped."""

    loaded: Loaded = field(default_factory=Loaded)
    returned: Sequence[Returned] = ()
    stopped: Problem | None = None


@dataclass
class LiveOutcome:
    """What came of some live checks."""

    # By the check's name. A check that is not here passed.
    failures: dict[str, Failure] = field(default_factory=dict)
    # Every mistake whose results equal the student's, and the one to name on that evidence alone.
    mistakes: list[Mistake] = field(default_factory=list)
    named: Mistake | None = None
    is_unwritten: bool = False
    timed_out: bool = False
    earns_nothing: Worthless | None = None
    forbidden: tuple[str, ...] = ()
    # What the code raised or was stopped by in the public checks.
    problems: list[Problem] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)


class Runner(Protocol):
    """Runs one exercise of one hand-in, within the limits."""

    def has_time(self, candidate: Candidate) -> bool:
        """Each definition has its own, so that a draft cannot use up the answer's."""

    def find(self) -> Found | Problem:
        """The definitions that may be the answer, or what stopped the search for them."""

    def key_for(self, candidate: Candidate | None) -> ExerciseKey:
        """The key, with the advice that suits the candidate's programming language."""

    def has_conventions(self, candidate: Candidate) -> bool:
        """False if its language has only one way to shape an argument."""

    def run(self, setup: Setup, calls: list[list[Numbers]], *, secret: bool) -> Replies:
        """Code that has seen `secret` calls must be kept from telling of them in a later reply."""

    def run_live(self, setup: Setup, checks: list[Check]) -> LiveOutcome: ...

    def unanswered_helpers(self) -> tuple[str, ...]:
        """The helpers whose right value was asked for and not known, since this was last asked."""

    def renew(self) -> None:
        """Leave behind whatever the code has done to its surroundings."""

    def lines(self, start: Location, last_line: int) -> str:
        """Part of the hand-in's text."""
