"""Records live checks: what the reference and each known mistake give to them, call by call."""

import ast
import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.live.cases import Case
from autograder.live.checks_file import checks_file
from autograder.live.files import CheckFiles
from autograder.live.fixtures import NoSuchFixture
from autograder.live.harness import Body, Harness, HelperLog
from autograder.live.helpers import table_of
from autograder.live.running import NoSuchExercise
from autograder.live.seeds import Seeds, seed_of
from autograder.live.tasks import Verdict
from autograder.marking.key import Check
from autograder.marking.live_key import HelperAnswers, LiveCheck, LiveKey, Transcript
from autograder.marking.reasons import Said
from autograder.protocol.problems import describe
from autograder.publishing.catalogue import Implementation, reference_sources
from autograder.publishing.checks import (
    BadCheck,
    Recorder,
    bad_check,
    nearest_expectation,
    points_of,
    secret_of,
    sentence_of,
)
from autograder.publishing.rehearsal import Rehearsal
from autograder.publishing.texts import saved_text
from autograder.publishing.versions import Version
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
            live_check = LiveCheck(each.body.seed, right, differing, draws, each.body.helpers)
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
        helpers = {name: self._table(name, hidden) for name in self.helper_logs[hidden]}
        key = structs.replace(self.keys[hidden], helpers=helpers)
        # Marking answers for a failed helper only where the key has a live part.
        return key if key.checks or self.asks_for_helpers else None

    def _table(self, name: str, hidden: bool) -> HelperAnswers:
        version = self.version(self.by_exercise[name][0])
        with version.harness() as harness:
            return table_of(self.helper_logs[hidden][name], harness.right_helper(name))

    def _note_helper_calls(
        self, reference: Implementation, planned: list[Planned], draws: bool
    ) -> None:
        version = self.version(reference)
        setup = structs.replace(version.setup(asks=True), draws=draws)
        with version.harness(self.helper_log(hidden=planned[0].check.hidden)) as harness:
            for each in planned:
                verdict = harness.run(version.exercise, setup, each.body, version.allowance())
                if verdict.failure:
                    raise version.helpers_at_fault(_cause(verdict))

    def _plan(self, file: Recorder) -> Iterator[Planned]:
        self.rehearsal.check_processes.prepare()
        path, hidden = self.assignment.checks_file(hidden=file.hidden), file.hidden
        key = self.keys[hidden] = _key_holding(self.assignment, path)
        secret = secret_of(self.assignment, hidden=hidden)
        for name, case in _cases(key, self.assignment, hidden).items():
            try:
                points, sentence = points_of(case.mark("points")), sentence_of(case.test.function)
                body = Body(key, name, hidden, seed_of(name, secret))
                yield self._tried(Check(name, sentence, points, hidden, [], live=True), body, file)
            except BadCheck as error:
                raise bad_check(path, name, error) from error

    def _tried(self, check: Check, body: Body, file: Recorder) -> Planned:
        """Run it with every reference at hand, to see which exercise it checks."""
        settings = self.assignment.settings
        names = [exercise.name for exercise in settings.exercises]
        version = self.version(self.by_exercise[names[-1]][0])
        may_draw = any(map(MAY_DRAW.search, reference_sources(self.assignment).values()))
        setup = structs.replace(version.setup(), draws=may_draw)
        with version.harness() as harness:
            with_all = replace(body, helpers=tuple(names[:-1]))
            verdict = harness.run(version.exercise, setup, with_all, version.allowance())
        if harness.loaded.problem:
            raise version.cannot_record(harness.loaded.problem)
        _require_usable(verdict, check)
        file.datasets.used |= verdict.data_files
        *helpers, name = (name for name in names if name in verdict.used)
        if unlisted := set(helpers) - set(settings.exercise(name).helpers):
            raise BadCheck(
                _(
                    "It checks {exercise}, and calls {other} too. List {other} in the `helpers` "
                    "of {exercise} in assignment.toml.",
                    exercise=name,
                    other=min(unlisted),
                )
            )
        return Planned(check, replace(body, helpers=tuple(helpers)), name, verdict.draws)


def _transcript(version: Version, harness: Harness, planned: Planned, draws: bool) -> Transcript:
    setup = structs.replace(version.setup(), draws=draws)
    verdict = harness.run(version.exercise, setup, planned.body, version.allowance())
    if verdict.was_stopped:
        raise version.cannot_record(_cause(verdict))
    return verdict.transcript


def _require_usable(verdict: Verdict, check: Check) -> None:
    error = verdict.error
    if error and error.type_name in (NoSuchFixture.__name__, NoSuchExercise.__name__):
        raise BadCheck(_cause(verdict))
    absent = error and re.search(r"has no attribute '(\w+)'", error.text)
    if absent and (expectation := nearest_expectation(absent[1])):
        raise BadCheck(
            _(
                "It is marked live, so it gets the real result, which has no .{name}(). Use "
                "`assert`, or take @pytest.mark.live away and write .{expectation}().",
                name=absent[1],
                expectation=expectation,
            )
        )
    if error and error.type_name == FileNotFoundError.__name__:
        raise BadCheck(
            _(
                "It needs a file that is not there: {cause}. Put the file beside this file of "
                "checks, or in data/, and spell its whole name out in the check.",
                cause=error.text,
            )
        )
    if verdict.failure:
        raise Unsound(
            _(
                "The reference fails the live check {name}, at line {line}: {cause}",
                name=check.name,
                line=error.line,
                cause=_cause(verdict),
            )
            if error
            else _(
                "The reference fails the live check {name}: {cause}",
                name=check.name,
                cause=_cause(verdict),
            )
        )
    if not verdict.used:
        raise BadCheck(_("It calls none of the student's exercises, so it cannot fail."))


def _cause(verdict: Verdict) -> str:
    error, reason = verdict.error, verdict.failure and verdict.failure.reason
    if isinstance(reason, Said) and (error is None or error.is_refusal):
        return str(reason.text)
    if verdict.problem:
        return str(describe(verdict.problem))
    assert error
    return " ".join(f"{error.type_name}: {error.text}".split())


def _cases(key: LiveKey, assignment: Assignment, hidden: bool) -> dict[str, Case]:
    file = checks_file(key.source, key.path)
    with contextlib.closing(CheckFiles(key, assignment.course.data)) as files:
        try:
            cases = file.cases(Seeds(b""), files.checks_file, hidden=hidden)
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
    course, source = assignment.course, saved_text(path)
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
