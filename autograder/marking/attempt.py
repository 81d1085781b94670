"""What a function returned on some of the key's calls, set beside the right answers."""

import itertools
import re

from autograder.marking.comparison import part_of, same
from autograder.marking.key import Behaviour, Check, ExerciseKey, Expectation, Output, Part, Values
from autograder.protocol.messages import Problem, Setup
from autograder.runtimes.session import Round

MAIN = 0
CALLS_THAT_SETTLE_FORM = 3
NEARLY_RIGHT = 0.002


class Attempt:
    """`result` answers the key's first calls, in order."""

    def __init__(self, key: ExerciseKey, setup: Setup, result: Round) -> None:
        self.key, self.setup, self.result = key, setup, result
        self.returned = result.returned
        self.calls = range(len(self.returned))
        self.stood_in = {part for reply in self.returned for part in reply.stood_in or ()}
        self.answers = (self.stood_in and key.answers_with_stand_ins) or key.answers
        self.size = len(key.dimensions)
        self.documented_form = (self.size, *range(self.size))
        given = list(map(self._parts, self.calls))
        self.form = self._form(given)
        self.excused = {call for call in self.calls if self._is_excused(call)}
        self.outputs: list[Output] = [
            None
            if parts is None
            else [parts[i] if 0 <= i < len(parts) else None for i in self.form[1:]]
            for parts in given
        ]
        self.right, self.wrong = self._nearest_right_answer()
        self.right_calls = set(self.calls) - self.wrong[MAIN] - self.excused
        self.changed = {
            position
            for check in key.checks
            for each in check.expectations
            if each.of == "arguments" and each.call in self.calls
            for position in self.returned[each.call].changed
        }

    @property
    def problems(self) -> list[Problem]:
        """Every exception, in loading or in a call."""
        raised = (self.returned[call].problem for call in self.calls if call not in self.excused)
        return list(filter(None, (self.result.loaded.problem, *raised)))

    @property
    def is_cut_short(self) -> bool:
        return bool(self.result.stopped or self.result.loaded.problem)

    @property
    def is_flawless(self) -> bool:
        """True if nothing is amiss on the calls made so far."""
        return not self.is_cut_short and all(
            self.meets(each)
            for check in self.key.checks
            for each in check.expectations
            if each.call in self.calls
        )

    def is_nearly_right(self, call: int) -> bool:
        """True if the main value is off only as far as rounding or single precision puts it."""
        return call not in self.wrong[MAIN] or same(
            self.part(call, MAIN), self.expected(call, MAIN), NEARLY_RIGHT
        )

    def passes(self, check: Check) -> bool:
        return all(map(self.meets, check.expectations))

    def meets(self, expectation: Expectation) -> bool:
        call = expectation.call
        if call not in self.calls:
            return False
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
        return self.form == self.documented_form and not self.setup.order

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

    def _parts(self, call: int) -> list[Part] | None:
        reply = self.returned[call]
        if reply.problem:
            return None
        parts = list(map(part_of, reply.parts))
        # Several single numbers may come as one list or array.
        if len(parts) == 1 < self.size and not any(self.key.dimensions):
            only = parts[0]
            if isinstance(only, Values) and only.shape == (self.size,):
                return [Values((), only.data[8 * i : 8 * i + 8]) for i in range(self.size)]
        # The main value alone, as a short list of its rows, looks like several values.
        main = (self.answers.right[0].outputs[call] or [])[MAIN]
        if isinstance(main, Values) and main.shape[:1] == (len(parts),):
            rows = [p.data for p in parts if isinstance(p, Values) and p.shape == main.shape[1:]]
            if len(rows) == len(parts):
                return [Values(main.shape, b"".join(rows))]
        return parts

    def _form(self, given: list[list[Part] | None]) -> tuple[int, ...]:
        """Which returned value is which documented part, judged by values and then by shapes."""
        ran = [(call, parts) for call, parts in enumerate(given) if parts is not None]
        ran = ran[:CALLS_THAT_SETTLE_FORM]
        count = len(ran[0][1]) if ran else self.size
        if not ran or count == self.size == 1:
            return self.documented_form

        def likeness(part: int, place: int) -> float:
            total = 0.1 * (part == place) + 0.01 * (part == MAIN and place < count)
            for call, parts in ran:
                value = parts[place] if place < len(parts) else None
                right = [(each.outputs[call] or [])[part] for each in self.answers.right]
                if isinstance(value, Values) and isinstance(right[0], Values):
                    total += value.shape == right[0].shape
                    total += 2 * any(same(value, r, self.key.calls[call].rtol) for r in right)
            return total

        if count == self.size and all(likeness(i, i) > 3 * len(ran) for i in range(count)):
            return self.documented_form
        places = range(max(count, self.size))
        table = [[likeness(part, place) for place in places] for part in range(self.size)]
        best = max(
            itertools.permutations(places, self.size),
            key=lambda order: sum(row[place] for row, place in zip(table, order, strict=True)),
        )
        return (count, *(place if place < count else -1 for place in best))

    def _nearest_right_answer(self) -> tuple[Behaviour, list[set[int]]]:
        """Where several answers are right, one of them must serve for every call and part."""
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
