"""The answer key: each call that the checks make, and what right and mistaken code returns."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Share
from autograder.marking.live_key import LiveKey
from autograder.protocol.messages import Numbers

DEFAULT_RTOL = 1e-5
# A key records the numbers that a stand-in for a helper makes. Change this only when those numbers
# change, since every course with helpers must then be built again.
STAND_IN_EDITION = "fe99b9a82f33c611"


class Values(Struct, frozen=True, array_like=True):
    """An array without its axes of length one. A mistake's long output keeps only a sample."""

    shape: tuple[int, ...]
    data: bytes


# Numbers, or the name of a type that holds none, or None for a part that was not returned.
Part = Values | str | None
# One call's parts in the documented order, or None if it raised.
Output = list[Part] | None


class Call(Struct, omit_defaults=True):
    arguments: list[Numbers]
    rtol: float = DEFAULT_RTOL
    # An exception that matches this pattern is as good as the right answer.
    excuse: str = ""


class Expectation(Struct, omit_defaults=True):
    call: int
    of: Literal["values", "arguments", "form"]
    parts: tuple[int, ...] = ()


class Check(Struct, omit_defaults=True):
    name: str
    sentence: str
    points: float
    hidden: bool
    expectations: list[Expectation]
    # Its body runs at marking time, and it has no expectations.
    live: bool = False


class Mistake(Struct, frozen=True, omit_defaults=True):
    id: str
    advice: str
    kind: Literal["wrong", "slip", "placeholder"] = "wrong"
    match: Literal["values", "cases", "shape", "constant", "symptom"] = "values"
    raises: str = ""
    reads: str = ""
    # The least share of its exercise that it keeps. Without one, only its checks earn points.
    price: Share | None = None


class Behaviour(Struct, omit_defaults=True):
    """What one implementation does on every call."""

    outputs: list[Output]
    # For each part, the calls on which it is not right.
    wrong: list[list[int]] = []
    # How many values it returns, then where each documented part stands among them.
    form: tuple[int, ...] = ()
    changed: tuple[int, ...] = ()


class Answers(Struct):
    right: list[Behaviour]
    mistaken: list[Behaviour]


class ExerciseKey(Struct):
    # The number of axes of each documented part.
    dimensions: tuple[int, ...]
    calls: list[Call]
    checks: list[Check]
    # One for each of `Answers.mistaken`. Several implementations may share a mistake.
    mistakes: list[Mistake]
    answers: Answers
    answers_with_stand_ins: Answers | None = None

    @property
    def public_calls(self) -> int:
        public = (check for check in self.checks if not check.hidden)
        return max(each.call for check in public for each in check.expectations) + 1


class Key(Struct, omit_defaults=True):
    format: Literal[1]
    # Digests of what it was recorded from.
    sources: dict[str, str]
    exercises: dict[str, ExerciseKey]
    live: LiveKey | None = None
    # For each programming language, the marks by which work in our stubs is known.
    stub_marks: dict[str, tuple[str, ...]] = {}


def source_digests(assignment: Assignment, datafiles: list[str], *, hidden: bool) -> dict[str, str]:
    """A digest of each thing that a key depends on, as far as this copy of the course has it."""
    exercises = assignment.settings.exercises
    references = [assignment.solutions / f"{exercise.name}.py" for exercise in exercises]
    groups = {
        assignment.checks_file(hidden=hidden).name: [assignment.checks_file(hidden=hidden)],
        "the solutions": [*references, *sorted(assignment.solutions.glob("mistakes/*.py"))],
        **{f"data/{name}": [assignment.course.data / name] for name in datafiles},
        **({"seed.txt": [assignment.seed_file]} if hidden else {}),
    }
    shape = [(e.name, e.points, e.parameters, e.returns, e.helpers) for e in exercises]
    digests = {"assignment.toml": _digest(msgspec.json.encode(shape))}
    for label, paths in groups.items():
        if all(map(Path.is_file, paths)):
            digests[label] = _digest(b"".join(path.read_bytes() for path in paths))
    if any(exercise.helpers for exercise in exercises):
        digests["the grader"] = STAND_IN_EDITION
    return digests


def read_key(assignment: Assignment, *, hidden: bool) -> Key:
    """The recorded key. A stale one never grades."""
    path = assignment.key_file(hidden=hidden)
    remedy = f"run `autograder build --assignment {assignment.name}`"
    if not assignment.solutions.is_dir():
        if hidden:
            raise UserError(
                f"{assignment.course.root} has no solutions/{assignment.name}, so it cannot run "
                "hidden checks. Give the instructor's course with --course."
            )
        remedy = f"restore it from your course's release (an instructor can {remedy})"
    try:
        key = msgspec.json.decode(path.read_bytes(), type=Key)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(f"The key {path} is missing or damaged: {remedy}.") from error
    datafiles = [label.removeprefix("data/") for label in key.sources if label.startswith("data/")]
    for label, digest in source_digests(assignment, datafiles, hidden=hidden).items():
        if key.sources.get(label) != digest:
            raise UserError(f"The key is stale, since {label} changed: {remedy}.")
    return key


def joined(public: Key, hidden: Key | None) -> dict[str, ExerciseKey]:
    """Each exercise's public calls and checks, followed by its hidden ones."""
    if hidden is None:
        return public.exercises
    if any(public.sources[k] != hidden.sources[k] for k in ("assignment.toml", "the solutions")):
        raise UserError(
            "The public and hidden keys do not belong together: run `autograder build`."
        )
    return {name: _join(key, hidden.exercises[name]) for name, key in public.exercises.items()}


def _join(first: ExerciseKey, second: ExerciseKey) -> ExerciseKey:
    offset = len(first.calls)

    def behaviour(a: Behaviour, b: Behaviour) -> Behaviour:
        wrong = [x + [call + offset for call in y] for x, y in zip(a.wrong, b.wrong, strict=True)]
        return structs.replace(a, outputs=a.outputs + b.outputs, wrong=wrong)

    def answers(a: Answers, b: Answers) -> Answers:
        return Answers(
            list(map(behaviour, a.right, b.right)), list(map(behaviour, a.mistaken, b.mistaken))
        )

    def moved(check: Check) -> Check:
        expectations = [structs.replace(e, call=e.call + offset) for e in check.expectations]
        return structs.replace(check, expectations=expectations)

    one, other = first.answers_with_stand_ins, second.answers_with_stand_ins
    return ExerciseKey(
        first.dimensions,
        first.calls + second.calls,
        first.checks + list(map(moved, second.checks)),
        first.mistakes,
        answers(first.answers, second.answers),
        answers(one, other) if one and other else None,
    )


def _digest(content: bytes) -> str:
    # Git and editors change line endings without changing the meaning.
    return hashlib.sha256(b"\n".join(content.splitlines())).hexdigest()[:16]
