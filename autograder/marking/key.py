"""The answer key: each call that the checks make, and what right and mistaken code returns."""

from functools import cached_property
from typing import Literal

from msgspec import Struct, structs

from autograder.course.settings import Share
from autograder.marking.live_key import LiveKey
from autograder.protocol.value_types import Numbers

DEFAULT_RTOL = 1e-5
# The position of the returned value that shows whether the mathematics is right.
MAIN = 0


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


class Expectation(Struct, frozen=True, omit_defaults=True):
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
    # It is named only if every returned value matches, and not the main one alone.
    needs_every_value: bool = False
    # It is named for code that is right only with arguments in this form, such as "matrix".
    right_as: str = ""
    # It is named for code that is right only when this parameter lacks its first column.
    right_without_first_column: str = ""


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


class ExerciseKey(Struct, omit_defaults=True, dict=True):
    # The number of axes of each documented part.
    dimensions: tuple[int, ...]
    calls: list[Call]
    checks: list[Check]
    # One for each of `Answers.mistaken`. Several implementations may share a mistake.
    mistakes: list[Mistake]
    answers: Answers
    answers_with_stand_ins: Answers | None = None
    # The points of the hidden checks, where this key has only the public ones.
    hidden_points: float | None = None

    @cached_property
    def public_calls(self) -> int:
        """They come before the hidden ones."""
        public = (check for check in self.checks if not check.hidden)
        return max((each.call + 1 for check in public for each in check.expectations), default=0)

    @cached_property
    def expectations(self) -> list[Expectation]:
        """Those of all its checks, each once."""
        return list(dict.fromkeys(each for check in self.checks for each in check.expectations))


class Key(Struct, omit_defaults=True):
    format: Literal[1]
    # Digests of what it was recorded from.
    sources: dict[str, str]
    exercises: dict[str, ExerciseKey]
    live: LiveKey | None = None
    # For each programming language, the marks by which work in our stubs is known.
    stub_marks: dict[str, tuple[str, ...]] = {}


def joined(public: Key, hidden: Key | None) -> dict[str, ExerciseKey]:
    """Each exercise's public calls and checks, followed by its hidden ones."""
    if hidden is None:
        return public.exercises
    return {name: _join(key, hidden.exercises[name]) for name, key in public.exercises.items()}


def _join(first: ExerciseKey, second: ExerciseKey) -> ExerciseKey:
    checks = first.checks + [_moved(check, len(first.calls)) for check in second.checks]
    if not (first.calls and second.calls):
        return structs.replace(first if first.calls else second, checks=checks, hidden_points=None)
    offset = len(first.calls)

    def behaviour(a: Behaviour, b: Behaviour) -> Behaviour:
        wrong = [x + [call + offset for call in y] for x, y in zip(a.wrong, b.wrong, strict=True)]
        return structs.replace(a, outputs=a.outputs + b.outputs, wrong=wrong)

    def answers(a: Answers, b: Answers) -> Answers:
        return Answers(
            list(map(behaviour, a.right, b.right)), list(map(behaviour, a.mistaken, b.mistaken))
        )

    one, other = first.answers_with_stand_ins, second.answers_with_stand_ins
    return ExerciseKey(
        first.dimensions,
        first.calls + second.calls,
        checks,
        first.mistakes,
        answers(first.answers, second.answers),
        answers(one, other) if one and other else None,
    )


def _moved(check: Check, offset: int) -> Check:
    expectations = [structs.replace(each, call=each.call + offset) for each in check.expectations]
    return structs.replace(check, expectations=expectations)
