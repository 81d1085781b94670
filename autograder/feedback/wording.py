"""From what marking found to sentences, in the reader's language."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce

from msgspec import Struct, structs

from autograder.feedback.numbers import excerpt_text, shape_name
from autograder.feedback.sentences import EARNS_NOTHING, FAILURES, SENTENCES, STATUSES
from autograder.languages.base import Language
from autograder.languages.table import LANGUAGES, language_of
from autograder.marking import findings as found
from autograder.marking import reasons
from autograder.marking.scorecard import (
    CheckResult,
    ExerciseResult,
    Failure,
    FailureKind,
    Scorecard,
    Status,
)
from autograder.protocol.problems import Location, Problem, describe
from autograder.wording import Message, _, course_text, message

__all__ = [
    "doubts",
    "failure_name",
    "hold_reasons",
    "place",
    "sentence_of",
    "status_name",
    "worded",
    "worded_exercise",
]

POWERS_OF_M = {1: "m", -1: "1/m", 2: "m^2", -2: "1/m^2", 0.5: "sqrt(m)", -0.5: "1/sqrt(m)"}


def worded(card: Scorecard) -> Scorecard:
    """The same result with its findings turned into text. One that is text already is unchanged."""
    return structs.replace(card, exercises=list(map(worded_exercise, card.exercises)))


def worded_exercise(exercise: ExerciseResult) -> ExerciseResult:
    def texts(*kinds: type) -> list[str]:
        return list(map(str, _sentences(exercise, kinds)))

    return structs.replace(
        exercise,
        mistakes=[structs.replace(m, advice=course_text(m.advice)) for m in exercise.mistakes],
        observations=exercise.observations + texts(found.Observation),
        notes=exercise.notes + texts(found.Note),
        for_instructor=exercise.for_instructor + texts(found.Flag, found.Doubt),
        checks=[_worded_check(check, exercise.language) for check in exercise.checks],
        findings=[],
    )


def hold_reasons(card: Scorecard) -> list[Message]:
    """Why this score must not count yet. The student may read them."""
    return list(dict.fromkeys(filter(None, map(_hold_reason, card.holds))))


def doubts(card: Scorecard) -> list[Message]:
    """What the instructor should know about a score that counts."""
    return [
        message("{exercise}: {doubt}", exercise=exercise.name, doubt=doubt)
        for exercise in card.exercises
        for doubt in (*exercise.for_instructor, *_sentences(exercise, (found.Flag, found.Doubt)))
    ]


def status_name(status: Status) -> str:
    return _(STATUSES[status])


def failure_name(kind: FailureKind) -> str:
    return _(FAILURES[kind])


def place(location: Location | None) -> str:
    return str(location or "")


def sentence_of(finding: Struct, language_name: str = "python") -> Message | None:
    """None for an error that the programming language has nothing to say about."""
    language = LANGUAGES[language_name]
    if isinstance(finding, found.ErrorMeaning):
        return language.explain(finding.problem)
    if (problem := _about_the_installation(finding)) and (own := language.explain(problem)):
        return own
    if isinstance(finding, found.EarnsNothing):
        return Message(EARNS_NOTHING[finding.because])
    fields = structs.asdict(finding) | _derived_fields(finding, language)
    values = {name: _shown(value, language) for name, value in fields.items()}
    return Message(SENTENCES[type(finding)], values)


def _about_the_installation(finding: Struct) -> Problem | None:
    """A language may have words of its own for these flags."""
    match finding:
        case found.MissingLibrary(library):
            return Problem(kind="missing_library", subject=library)
        case found.OtherLibraryVersion():
            return Problem(kind="library_version")
    return None


def _hold_reason(hold: found.AnyHold) -> Message | None:
    """With the remedy, where the language of the file knows one."""
    reason = sentence_of(hold)
    if isinstance(hold, found.CannotJudge) and hold.problem.location:
        language = language_of(hold.problem.location.file)
        if hold.problem.kind == "unsupported" and language:
            remedy = language.explain(hold.problem)
            return message("{reason} {remedy}", reason=reason, remedy=remedy) if remedy else reason
    return reason


def _sentences(exercise: ExerciseResult, kinds: tuple[type, ...]) -> Iterator[Message]:
    chosen = (finding for finding in exercise.findings if isinstance(finding, kinds))
    return filter(None, (sentence_of(finding, exercise.language) for finding in chosen))


def _derived_fields(finding: Struct, language: Language) -> dict[str, object]:
    match finding:
        case found.FirstDifference(index=index):
            return {"index": index + language.first_index}
        case found.FactorOfRows(factor=factor, power=power):
            number = f"{factor:.4g}"
            return {"formula": ("" if number == "1" else f"{number} * ") + POWERS_OF_M[power]}
        case (
            found.Skipped(problem)
            | found.RaisesAsDocumented(problem)
            | reasons.PrintingRaises(problem)
        ):
            return {"place": problem.location or message("an unknown line")}
    return {}


def _shown(value: object, language: Language) -> str | int | float | Message:
    """A finding's field, as a value for its sentence."""
    match value:
        case str() | int() | float() | Message():
            return value
        case Location():
            return value.worded()
        case Problem():
            return describe(value)
        case reasons.Shape(lengths):
            return shape_name(lengths)
        case found.Shaping(forms):
            return _listed(language.describe_form(*pair) for pair in forms)
        case reasons.Returns(names):
            return _returns(names)
    assert isinstance(value, tuple)
    return _listed(_shown(item, language) for item in value)


def _listed(items: Iterable[str | int | float | Message]) -> str | int | float | Message:
    def joined(first: object, rest: object) -> str | Message:
        if isinstance(first, str) and isinstance(rest, str):
            return f"{first}, {rest}"
        return message("{first}, {rest}", first=first, rest=rest)

    listed = list(items)
    return reduce(joined, listed) if listed else ""


def _returns(names: tuple[str | None, ...]) -> Message:
    values = _listed(name or message("something else") for name in names)
    if len(names) == 1:
        return message("{value} alone", value=values)
    return Message("({values})", {"values": values})


def _worded_check(check: CheckResult, language: str) -> CheckResult:
    failure = check.failure and _worded_failure(check.failure, language)
    return structs.replace(check, sentence=course_text(check.sentence), failure=failure)


def _worded_failure(failure: Failure, language: str) -> Failure:
    if failure.kind == "assertion":
        return structs.replace(failure, message=course_text(failure.message))
    text = partial(excerpt_text, language=LANGUAGES[language])
    inputs = {name: text(value) for name, value in failure.arguments.items()}
    return structs.replace(
        failure,
        message=str(sentence_of(failure.reason, language)) if failure.reason else failure.message,
        inputs=inputs or failure.inputs,
        expected=text(failure.right) if failure.right else failure.expected,
        actual=text(failure.given) if failure.given else failure.actual,
        reason=None,
        arguments={},
        right=None,
        given=None,
    )
