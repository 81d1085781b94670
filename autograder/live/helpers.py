"""Right values for a helper that failed its own exercise, so that one bug is charged once.

No solution enters the student's child: it asks, and the parent answers. Where the course has its
solutions, the reference runs in a child of its own. A release has only what the key recorded.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from autograder.live.files import CheckFiles
from autograder.live.link import Broken, Channel, Link
from autograder.live.remote import Array
from autograder.live.sketches import sketch
from autograder.live.turn import Turn
from autograder.marking.live_key import HelperAnswers, Sketch
from autograder.protocol.live import Begin, Definition
from autograder.protocol.messages import Candidate, Find, Found, Run, Setup
from autograder.protocol.objects import Packer, unpack
from autograder.protocol.value_types import Handle, Value
from autograder.protocol.values import TooLarge
from autograder.runtimes.connection import Allowance
from autograder.runtimes.session import Session

# Arguments that two right programs work out differ only in their last bits.
SAME_ARGUMENT = 1e-9
MAX_RECORDED_BYTES = 1 << 20


class Unanswered(Exception):
    """Nothing here knows what the right helper gives for these arguments."""


@dataclass(frozen=True)
class HelperCall:
    arguments: Sketch
    # The one array or number that it was given, if that was all.
    only_argument: Array | None
    result: object


def definition_of(candidate: Candidate) -> Definition:
    return Definition(candidate.name, candidate.start.file, candidate.statement)


def no_helper(name: str) -> Callable[..., Any]:
    raise KeyError(name)


class References:
    """The reference helpers, in a child that runs no student's code."""

    def __init__(self, open_session: Callable[[], Session], names: Sequence[str]) -> None:
        self.open_session, self.names = open_session, list(names)
        self.session: Session | None = None
        self.link: Link | None = None
        # One allowance serves all of a hand-in's questions, however long they make it work.
        self.allowance: Allowance | None = None
        self.log: dict[str, list[HelperCall]] | None = None

    def call(self, name: str, files: CheckFiles, /, *arguments: object, **keywords: object) -> Any:
        if self.link is None or self.link.files is not files or self.link.end:
            self.link = self._connect(files)
        helper = self.link.remote(Handle(name, 1 + self.names.index(name)))
        given = [*arguments, *keywords.values()]
        before = sketch(given) if self.log is not None else None
        try:
            result = self.link.operate("call", (helper, *arguments), keywords)
        except Broken:
            if isinstance(self.link.end, Exception):
                raise self.link.end from None
            raise Unanswered from None
        # A helper that changes its arguments cannot be replayed from its results.
        if self.log is not None and before is not None and sketch(given) == before:
            self.log.setdefault(name, []).append(HelperCall(before, _only_numbers(given), result))
        return result

    def close(self) -> None:
        if self.session:
            self.session.close()

    def _connect(self, files: CheckFiles) -> Link:
        session = self.session = self.session or self.open_session()
        limits = session.limits
        allowance = self.allowance or Allowance.of(limits.cpu_seconds, limits.wall_seconds)
        self.allowance = allowance
        if allowance.cpu <= 0 or allowance.waiting <= 0:
            raise Unanswered
        found = [session.ask(Find((name,)), Found, allowance).candidates[0] for name in self.names]
        session.run_request(Run(setup=Setup(found[0]), several_parts=False, calls=[]), allowance)
        session.send(Begin(tuple(map(definition_of, found))))
        turn = Turn(b"", math.inf, shares_generators=False)
        link = Link(Channel(session, allowance, secret=False), files, turn, no_helper)
        session.answer = link.answer
        return link


class Recorded:
    """Answers from the key, for the arguments that a right dependant works out."""

    def __init__(self, tables: Sequence[HelperAnswers]) -> None:
        groups: dict[tuple[str, int], list[tuple[bytes, bytes]]] = {}
        for table in tables:
            for arguments, result in zip(table.arguments, table.results, strict=True):
                group = groups.setdefault((arguments.outline, len(arguments.numbers)), [])
                group.append((arguments.numbers, result))
        self.groups = {
            kind: (np.array([_doubles(numbers) for numbers, _ in rows]), [each for _, each in rows])
            for kind, rows in groups.items()
        }
        inputs = _doubles(b"".join(table.inputs for table in tables))
        outputs = _doubles(b"".join(table.outputs for table in tables))
        order = np.argsort(inputs)
        self.inputs, self.outputs = inputs[order], outputs[order]

    def call(self, *arguments: object, **keywords: object) -> Any:
        given = [*arguments, *keywords.values()]
        numbers = _only_numbers(given)
        if self.inputs.size and numbers is not None:
            return self._number_by_number(numbers)
        asked = sketch(given)
        if (asked.outline, len(asked.numbers)) not in self.groups:
            raise Unanswered
        rows, results = self.groups[asked.outline, len(asked.numbers)]
        wanted = _doubles(asked.numbers)
        distances = np.abs(rows - wanted).max(axis=1, initial=0)
        nearest = int(distances.argmin())
        if not distances[nearest] <= SAME_ARGUMENT * np.abs(wanted).max(initial=1):
            raise Unanswered
        return unpack(msgspec.msgpack.decode(results[nearest], type=Value), _not_data)

    def _number_by_number(self, numbers: Array) -> Any:
        """A dependant may ask for a whole array, a column of it, or one number at a time."""
        above = np.searchsorted(self.inputs, numbers).clip(max=self.inputs.size - 1)
        below = (above - 1).clip(min=0)
        is_below = np.abs(self.inputs[below] - numbers) < np.abs(self.inputs[above] - numbers)
        nearest = np.where(is_below, below, above)
        if not np.allclose(self.inputs[nearest], numbers, SAME_ARGUMENT, SAME_ARGUMENT):
            raise Unanswered
        return self.outputs[nearest]


class RightHelpers:
    """Answers for one hand-in's failed helpers, and remembers which it could not answer for."""

    def __init__(
        self, references: References | None, tables: Mapping[str, Sequence[HelperAnswers]]
    ) -> None:
        self.references, self.tables = references, tables
        self.recorded = functools.cache(lambda name: Recorded(self.tables.get(name, ())))
        self.unanswered: set[str] = set()
        self.questions: Counter[str] = Counter()

    def function(self, name: str, files: CheckFiles) -> Callable[..., Any]:
        def right_helper(*arguments: object, **keywords: object) -> Any:
            self.questions[name] += 1
            try:
                if self.references:
                    return self.references.call(name, files, *arguments, **keywords)
                return self.recorded(name).call(*arguments, **keywords)
            except Unanswered:
                self.unanswered.add(name)
                raise

        return right_helper


def table_of(calls: Sequence[HelperCall], helper: Callable[..., Any]) -> HelperAnswers:
    """What a key keeps of a helper's calls: as many of the first as fit in the limit."""
    if by_number := _table_by_number(calls, helper):
        return by_number
    table, packer = HelperAnswers(), Packer(MAX_RECORDED_BYTES, _not_data)
    for arguments, result in {call.arguments: call.result for call in calls}.items():
        try:
            packer.pack(arguments.numbers)
            table.results.append(msgspec.msgpack.encode(packer.pack(result)))
        except TooLarge:
            break
        except Unanswered:
            continue
        table.arguments.append(arguments)
    return table


def _table_by_number(
    calls: Sequence[HelperCall], helper: Callable[..., Any]
) -> HelperAnswers | None:
    """None unless the helper maps each number by itself, as it does when they are regrouped."""
    pairs = [(call.only_argument, _only_numbers([call.result])) for call in calls]
    rows = [
        np.stack([x.ravel(), y.ravel()])
        for x, y in pairs
        if x is not None and y is not None and x.shape == y.shape
    ]
    if not rows or len(rows) < len(calls):
        return None
    inputs, outputs = np.hstack(rows)[:, : MAX_RECORDED_BYTES // 16]
    inputs, first = np.unique(inputs, return_index=True)
    outputs = outputs[first]
    try:
        regrouped = np.hstack([helper(part) for part in (inputs[:1], inputs[:0:-1])])
        if not np.allclose(regrouped, [outputs[0], *outputs[:0:-1]], SAME_ARGUMENT, 0):
            return None
    except Exception:
        return None
    return HelperAnswers(inputs=inputs.tobytes(), outputs=outputs.tobytes())


def _only_numbers(given: Sequence[Any]) -> Array | None:
    if len(given) == 1 and isinstance(given[0], float | int | np.ndarray | np.number):
        array = np.asarray(given[0])
        return array.astype("<f8") if array.dtype.kind in "fi" else None
    return None


def _doubles(data: bytes) -> Array:
    return np.frombuffer(data, "<f8")


def _not_data(thing: object) -> Value:
    raise Unanswered
