"""Records live checks: what the reference and each known mistake give to them, call by call."""

import ast
import contextlib
import math
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.live.cases import Case
from autograder.live.checks_file import checks_file, seed_of
from autograder.live.failures import text_of
from autograder.live.files import CheckFiles
from autograder.live.fixtures import NoSuchFixture
from autograder.live.harness import Harness
from autograder.live.helpers import table_of
from autograder.live.remote import Refused
from autograder.live.running import Body, CheckRun, NoSuchExercise
from autograder.live.turn import Turn
from autograder.marking.key import Check
from autograder.marking.live_key import HelperAnswers, LiveCheck, LiveKey, Transcript
from autograder.protocol.problems import Problem, describe
from autograder.publishing.catalogue import Implementation, reference_sources
from autograder.publishing.checks import (
    BadCheck,
    Recorder,
    bad_check,
    points_of,
    secret_of,
    sentence_of,
)
from autograder.publishing.rehearsal import Rehearsal
from autograder.publishing.versions import HelperLog, Version
from autograder.wording import _

MAY_DRAW = re.compile(r"matplotlib|pylab|seaborn|\.(plot|hist|boxplot)\b")
# What a file of checks may name without its becoming a file that the checks use.
NOT_DATA = re.compile(r".*\.(py|pyc|m|ipynb)|key\.json|seed\.txt|assignment\.toml|mistakes|\..*")
MAX_FILES_MB = 8


class Unsound(Exception):
    """A fault that leaves nothing further to prove."""


@dataclass(frozen=True)
class Planned:
    """A live check, with what its first run on the references showed."""

    check: Check
    body: Body
    exercise: str
    helpers: tuple[str, ...]
    draws: bool


class LiveRecording:
    """`files` and each list of two here hold the public file's share, and then the hidden one's."""

    def __init__(
        self,
        assignment: Assignment,
        by_exercise: dict[str, list[Implementation]],
        version: Callable[[Implementation], Version],
        rehearsal: Rehearsal,
        files: Sequence[Recorder],
    ) -> None:
        self.assignment, self.by_exercise = assignment, by_exercise
        self.version, self.rehearsal = version, rehearsal
        self.keys = [LiveKey(), LiveKey()]
        self.helper_logs: list[HelperLog] = [{}, {}]
        self.asks_for_helpers = False
        self.planned = [each for file in files if file.has_live_checks for each in self._plan(file)]
        _require_distinct_names(self.planned)

    def record(self, exercise: Exercise, *, hidden: bool) -> list[Check]:
        """Put one file's live checks of an exercise in its key, and return them."""
        own = [each for each in self.planned if each.exercise == exercise.name]
        planned = [each for each in own if each.check.hidden == hidden]
        if not planned:
            return []
        draws = any(each.draws for each in own)

        def transcripts(implementation: Implementation) -> list[Transcript]:
            version = self.version(implementation)
            with version.harness() as harness:
                return [_transcript(version, harness, each, draws) for each in planned]

        reference, *others = self.by_exercise[exercise.name]
        recorded = [reference, *(each for each in others if each.mistake)]
        by_check = zip(*self.rehearsal.map(transcripts, recorded), strict=True)
        for each, (right, *mistaken) in zip(planned, by_check, strict=True):
            differing = [None if transcript == right else transcript for transcript in mistaken]
            live_check = LiveCheck(each.body.seed, right, differing, draws, each.helpers)
            self.keys[hidden].checks[each.check.name] = live_check
        if exercise.helpers:
            self._note_helper_calls(reference, planned, draws)
        return [each.check for each in planned]

    def helper_log(self, *, hidden: bool) -> HelperLog:
        """Where to note the helper calls of an exercise whose helpers are asked for."""
        self.asks_for_helpers = True
        return self.helper_logs[hidden]

    def key(self, *, hidden: bool) -> LiveKey | None:
        """None if there is nothing to keep, as in an assignment of recorded checks alone."""
        key = self.keys[hidden]
        key.helpers = {name: self._table(name, hidden) for name in self.helper_logs[hidden]}
        # Marking answers for a failed helper only where the key has a live part.
        return key if key.checks or self.asks_for_helpers else None

    def _table(self, name: str, hidden: bool) -> HelperAnswers:
        version = self.version(self.by_exercise[name][0])
        files = CheckFiles(LiveKey(), self.assignment.course.data)
        with version.harness() as harness:
            return table_of(self.helper_logs[hidden][name], harness.helpers.function(name, files))

    def _note_helper_calls(
        self, reference: Implementation, planned: list[Planned], draws: bool
    ) -> None:
        version = self.version(reference)
        setup = structs.replace(version.setup(asks=True), draws=draws)
        with version.harness(self.helper_log(hidden=planned[0].check.hidden)) as harness:
            for each in planned:
                terms = version.exercise, setup, each.body, each.helpers, version.allowance()
                with harness.run(*terms) as run:
                    if isinstance(run, Problem) or not run.passed:
                        raise version.helpers_at_fault(_cause(run))

    def _plan(self, file: Recorder) -> Iterator[Planned]:
        path, hidden = self.assignment.checks_file(hidden=file.hidden), file.hidden
        key = self.keys[hidden] = _key_holding(self.assignment, path)
        secret = secret_of(self.assignment, hidden=hidden)
        for name, case in _cases(key, self.assignment, hidden).items():
            try:
                points, sentence = points_of(case.mark("points")), sentence_of(case.test.function)
                body = Body(key, name, hidden, seed_of(name, secret), file.datasets)
                yield self._tried(Check(name, sentence, points, hidden, [], live=True), body)
            except BadCheck as error:
                raise bad_check(path, name, error) from error

    def _tried(self, check: Check, body: Body) -> Planned:
        """Run it with every reference at hand, to see which exercise it checks."""
        settings = self.assignment.settings
        names = [exercise.name for exercise in settings.exercises]
        version = self.version(self.by_exercise[names[-1]][0])
        may_draw = any(map(MAY_DRAW.search, reference_sources(self.assignment).values()))
        setup = structs.replace(version.setup(), draws=may_draw)
        terms = version.exercise, setup, body, tuple(names[:-1]), version.allowance()
        with version.harness() as harness, harness.run(*terms) as run:
            if isinstance(run, Problem):
                raise version.cannot_record(run)
            _require_usable(run, check)
        *helpers, name = (name for name in names if name in run.used)
        if unlisted := set(helpers) - set(settings.exercise(name).helpers):
            raise BadCheck(
                _(
                    "It checks {exercise}, and calls {other} too. List {other} in the `helpers` "
                    "of {exercise} in assignment.toml.",
                    exercise=name,
                    other=min(unlisted),
                )
            )
        return Planned(check, body, name, tuple(helpers), bool(run.transcriber.figures))


def _transcript(version: Version, harness: Harness, planned: Planned, draws: bool) -> Transcript:
    setup = structs.replace(version.setup(), draws=draws)
    with harness.run(
        version.exercise, setup, planned.body, planned.helpers, version.allowance()
    ) as run:
        if isinstance(run, Problem):
            raise version.cannot_record(run)
        if run.stopped_by:
            raise version.cannot_record(run.stopped_by)
        return run.transcript


def _require_usable(run: CheckRun, check: Check) -> None:
    error = run.error
    if isinstance(error, NoSuchFixture | NoSuchExercise):
        raise BadCheck(error)
    if isinstance(error, AttributeError) and re.search(
        r"'(matches_key|keeps_its_\w+)'", str(error)
    ):
        raise BadCheck(
            _("A live check gets the real result, and has no .matches_key(). Use `assert`.")
        )
    if not run.passed:
        raise Unsound(
            _(
                "The reference fails the live check {name}, at line {line}: {cause}",
                name=check.name,
                line=_line_in_checks(run),
                cause=_cause(run),
            )
        )
    if run.transcriber.last_step is None:
        raise BadCheck(_("It calls none of the student's exercises, so it cannot fail."))


def _line_in_checks(run: CheckRun) -> int:
    frames = traceback.walk_tb(run.error.__traceback__ if run.error else None)
    path = run.link.files.key.path
    return next((n for frame, n in reversed(list(frames)) if frame.f_code.co_filename == path), 0)


def _cause(run: CheckRun | Problem) -> str:
    if problem := run if isinstance(run, Problem) else run.problem:
        return str(describe(problem))
    assert isinstance(run, CheckRun)
    if isinstance(run.error, Refused):
        return str(run.error.reason)
    return " ".join(f"{type(run.error).__name__}: {text_of(run.error)}".split())


def _cases(key: LiveKey, assignment: Assignment, hidden: bool) -> dict[str, Case]:
    file, turn = checks_file(key.source, key.path), Turn(b"", math.inf, shares_generators=False)
    with contextlib.closing(CheckFiles(key, assignment.course.data)) as files:
        try:
            cases = file.cases(turn, files.checks_file, hidden=hidden)
        except Exception as error:
            raise UserError(
                _(
                    "{path} does not run apart from the course, as live checks must: {cause}",
                    path=assignment.checks_file(hidden=hidden),
                    cause=f"{type(error).__name__}: {error}",
                )
            ) from error
    return {name: case for name, case in cases.items() if not _is_skipped(case)}


def _is_skipped(case: Case) -> bool:
    condition = case.mark("skipif")
    return bool(case.mark("skip") or (condition and any(condition.args)))


def _key_holding(assignment: Assignment, path: Path) -> LiveKey:
    """A key with the file of checks, and each file beside it or in data/ that it names."""
    course, source = assignment.course, decode(path.read_bytes()).replace("\r\n", "\n")
    key = LiveKey(path.relative_to(course.root).as_posix(), source)
    nodes = list(ast.walk(ast.parse(source)))
    _refuse_solutions(nodes, path)
    texts = {each.value for each in nodes if isinstance(each, ast.Constant)}
    named = {part for text in texts if isinstance(text, str) for part in text.split("/")}
    for entry in sorted([*path.parent.glob("*"), *course.data.glob("*")]):
        if entry.name in named and not NOT_DATA.fullmatch(entry.name):
            for file in filter(Path.is_file, [entry, *sorted(entry.rglob("*"))]):
                key.files[file.relative_to(course.root).as_posix()] = file.read_bytes()
    if sum(map(len, key.files.values())) > MAX_FILES_MB << 20:
        raise UserError(
            _(
                "The files that {path} names hold more than {limit} MB. Use smaller ones.",
                path=path,
                limit=MAX_FILES_MB,
            )
        )
    return key


def _refuse_solutions(nodes: list[ast.AST], path: Path) -> None:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and re.match(
            r"(from|import) solutions\b", ast.unparse(node)
        ):
            raise UserError(
                _(
                    "Line {line} of {path} imports a solution, which no release has. Work the "
                    "expected value out in the check, or use a recorded check.",
                    line=node.lineno,
                    path=path,
                )
            )


def _require_distinct_names(planned: list[Planned]) -> None:
    names = [each.check.name for each in planned]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise UserError(
            _(
                "A public and a hidden live check are both called {name}. Rename one.",
                name=min(repeated),
            )
        )
