"""What a function returned on some of the key's calls, set beside the right answers."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from autograder.marking.approach import Approach
from autograder.marking.comparison import flat, same, sampled
from autograder.marking.key import (
    MAIN,
    Behaviour,
    Check,
    ExerciseKey,
    Expectation,
    Output,
    Part,
    Values,
)
from autograder.marking.layout import layout_of, parts_of
from autograder.marking.runner import Replies
from autograder.protocol.messages import Candidate, Returned
from autograder.protocol.problems import Problem

NEARLY_RIGHT = 0.002


class Attempt:
    """`replies` answers the key's first calls, in order."""

    def __init__(self, key: ExerciseKey, approach: Approach, replies: Replies) -> None:
        self.key, self.approach, self.replies = key, approach, replies
        self.returned = replies.returned
        self.calls = range(len(self.returned))
        self.size = len(key.dimensions)
        # The returned values that hold a stand-in's numbers.
        self.stood_in = {part for reply in self.returned for part in reply.stood_in or ()}
        self.answers = (self.stood_in and key.answers_with_stand_ins) or key.answers
        # The calls that raised an error which their check accepts.
        self.excused = set(filter(self._is_excused, self.calls))
        given = list(map(self._given, self.calls))
        self.layout = layout_of(given, key, self.answers)
        self.outputs: list[Output] = [
            None if parts is None else self.layout.arranged(parts) for parts in given
        ]
        # `wrong` holds, for each returned value, the calls on which it differs from `right`.
        self.right, self.wrong = self._nearest_right_answer()
        self.right_calls = set(self.calls) - self.wrong[MAIN] - self.excused

    @property
    def public_calls(self) -> range:
        """Those of its calls of which the student may be told."""
        return self.calls[: self.key.public_calls]

    @cached_property
    def changed(self) -> set[int]:
        """The arguments that it changed, on the calls where a check looks for that."""
        watched = {each.call for each in self._expectations if each.of == "arguments"}
        return {position for call in watched for position in self.returned[call].changed}

    @cached_property
    def problems(self) -> list[Problem]:
        """Every error, in loading or in a call."""
        raised = (self.returned[call].problem for call in self.calls if call not in self.excused)
        return list(filter(None, (self.replies.loaded.problem, *raised)))

    @property
    def first_public_error(self) -> Problem | None:
        """What it raised on the first public call that is wrong, if it raised."""
        call = min(self.wrong[MAIN].intersection(self.public_calls), default=None)
        return None if call is None else self.returned[call].problem

    @property
    def outside_variables(self) -> tuple[str, ...]:
        """What it reads from outside itself, apart from the sizes that it was given."""
        given = {size.name for size in self.approach.globals}
        return tuple(name for name in self.replies.loaded.variables if name not in given)

    @property
    def forbidden(self) -> set[str]:
        """Those of the exercise's forbidden names that it called."""
        called = {name for reply in self.returned for name in reply.forbidden}
        return called.intersection(self.approach.forbid)

    @property
    def is_cut_short(self) -> bool:
        return bool(self.replies.stopped or self.replies.loaded.problem)

    @cached_property
    def is_flawless(self) -> bool:
        """True if nothing is amiss on the calls made so far."""
        return not self.is_cut_short and self._met.issuperset(self._expectations)

    def is_nearly_right(self, call: int) -> bool:
        """True if the main value is off only as far as rounding or single precision puts it."""
        return call not in self.wrong[MAIN] or same(
            self.part(call, MAIN), self.expected(call, MAIN), NEARLY_RIGHT
        )

    def passes(self, check: Check) -> bool:
        """False of a live check, which is judged elsewhere."""
        return not check.live and self._met.issuperset(check.expectations)

    def meets(self, expectation: Expectation) -> bool:
        return expectation in self._met

    @cached_property
    def _expectations(self) -> list[Expectation]:
        """Those on the calls made so far."""
        return [each for each in self.key.expectations if each.call in self.calls]

    @cached_property
    def _met(self) -> set[Expectation]:
        return set(filter(self._is_met, self._expectations))

    def _is_met(self, expectation: Expectation) -> bool:
        call = expectation.call
        # An accepted error earns nothing for a function that is never right.
        if call in self.excused and not self.right_calls:
            return False
        if expectation.of == "values":
            return not any(call in self.wrong[part] for part in expectation.parts)
        # The contract earns only once the value is right.
        if call in self.wrong[MAIN]:
            return False
        if expectation.of == "arguments":
            return not self.returned[call].changed
        return self.layout.is_documented and self.approach.keeps_contract

    def part(self, call: int, part: int) -> Part:
        output = self.outputs[call]
        return None if output is None else output[part]

    def expected(self, call: int, part: int) -> Values:
        values = (self.right.outputs[call] or [])[part]
        assert isinstance(values, Values)
        return values

    def agrees(self, behaviour: Behaviour, call: int, part: int) -> bool:
        given, recorded = self.outputs[call], behaviour.outputs[call]
        if call in self.excused:
            return True
        if given is None or recorded is None:
            return False
        return same(given[part], recorded[part], self.key.calls[call].rtol)

    def _is_excused(self, call: int) -> bool:
        problem, excuse = self.returned[call].problem, self.key.calls[call].excuse
        return bool(problem and excuse and re.search(excuse, problem.message))

    def _given(self, call: int) -> list[Part] | None:
        right_main = (self.answers.right[0].outputs[call] or [])[MAIN]
        return parts_of(self.returned[call], self.key, right_main)

    def _nearest_right_answer(self) -> tuple[Behaviour, list[set[int]]]:
        """Where several answers are right, one of them must serve for every call and part."""
        if not self.calls:
            return Behaviour([]), [set() for _ in range(max(self.size, 1))]
        judged = []
        for right in self.answers.right:
            wrong = [
                {call for call in self.calls if not self.agrees(right, call, part)}
                for part in range(self.size)
            ]
            if not any(wrong):
                return right, wrong
            judged.append((right, wrong))
        return min(judged, key=lambda pair: (len(pair[1][MAIN]), sum(map(len, pair[1]))))


def behaviour_of(key: ExerciseKey, candidate: Candidate, returned: Sequence[Returned]) -> Behaviour:
    """A known mistake's replies to all of the key's calls, as the key records them."""
    attempt = Attempt(key, Approach(candidate), Replies(returned=returned))
    outputs = list(map(_worth_recording, attempt.outputs))
    wrong = list(map(sorted, attempt.wrong[: attempt.size]))
    return Behaviour(outputs, wrong, attempt.layout.recorded, tuple(sorted(attempt.changed)))


def _worth_recording(output: Output) -> Output:
    if not output:
        return None
    # How an overflow ends depends on the spelling, so it says nothing about the mistake.
    if isinstance(main := output[MAIN], Values) and not np.isfinite(flat(main)).all():
        return None
    return list(map(sampled, output))
