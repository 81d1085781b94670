"""Right values for a helper that failed its own exercise, so that one bug is charged once.

No solution enters the student's child: it asks, and the parent answers. Where the course has its
solutions, the reference runs in a child of its own. A release has only what the key recorded.
"""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from autograder.languages.names import fold
from autograder.live.files import CheckFiles
from autograder.live.link import Broken, Channel, Link
from autograder.live.remote import Array
from autograder.live.seeds import Seeds
from autograder.live.sketches import sketch
from autograder.live.tasks import HelperCall
from autograder.marking.live_key import HelperAnswers, LiveKey
from autograder.protocol.objects import Packer, unpack
from autograder.protocol.value_types import Handle, Value
from autograder.protocol.values import TooLarge
from autograder.runtimes.connection import Stopped

# Arguments that two right programs work out differ only in their last bits.
SAME_ARGUMENT = 1e-9
MAX_RECORDED_BYTES = 1 << 20


class Unanswered(Exception):
    """Nothing here knows what the right helper gives for these arguments."""


def no_helper(name: str) -> Callable[..., Any]:
    raise KeyError(name)


class References:
    """Calls the reference helpers. `connect` loads them afresh, or raises Stopped."""

    def __init__(
        self, connect: Callable[[], Channel], names: Sequence[str], *, is_logged: bool
    ) -> None:
        self.connect, self.names, self.is_logged = connect, names, is_logged
        self.link: Link | None = None
        self.log: dict[str, list[HelperCall]] = {}

    def call(self, name: str, files: CheckFiles, /, *arguments: object, **keywords: object) -> Any:
        given = [*arguments, *keywords.values()]
        before = sketch(given) if self.is_logged else None
        try:
            if self.link is None or self.link.end:
                self.link = Link(self.connect(), files, Seeds(b""), no_helper)
            helper = self.link.remote(Handle(name, 1 + self.names.index(name)))
            result = self.link.operate("call", (helper, *arguments), keywords)
        except (Stopped, Broken):
            if self.link and isinstance(self.link.end, Exception):
                raise self.link.end from None
            raise Unanswered from None
        # A helper that changes its arguments cannot be replayed from its results.
        if before is not None and sketch(given) == before:
            self.log.setdefault(name, []).append(_logged(given, result))
        return result


def _logged(given: Sequence[object], result: object) -> HelperCall:
    call = HelperCall(sketch(given), None)
    with contextlib.suppress(TooLarge, Unanswered):
        call.result = msgspec.msgpack.encode(Packer(MAX_RECORDED_BYTES, _not_data).pack(result))
    inputs, outputs = _only_numbers(given), _only_numbers([result])
    if inputs is not None and outputs is not None and inputs.shape == outputs.shape:
        call.inputs, call.outputs = inputs.tobytes(), outputs.tobytes()
    return call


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
    """Answers for failed helpers, and remembers which it could not answer for.

    `answerable` gives the exercise for each folded name that a child may ask for.
    """

    def __init__(
        self, answerable: Mapping[str, str], references: References | None, keys: Sequence[LiveKey]
    ) -> None:
        self.answerable, self.references, self.keys = answerable, references, keys
        self.recorded: dict[str, Recorded] = {}
        self.unanswered: set[str] = set()

    def function(self, asked: str, files: CheckFiles) -> Callable[..., Any]:
        """Raises KeyError for a name that gets no answer."""
        name = self.answerable[fold(asked)]

        def right_helper(*arguments: object, **keywords: object) -> Any:
            try:
                if self.references:
                    return self.references.call(name, files, *arguments, **keywords)
                return self._recorded(name).call(*arguments, **keywords)
            except Unanswered:
                self.unanswered.add(name)
                raise

        return right_helper

    def _recorded(self, name: str) -> Recorded:
        if name not in self.recorded:
            tables = [key.helpers[name] for key in self.keys if name in key.helpers]
            self.recorded[name] = Recorded(tables)
        return self.recorded[name]


def table_of(calls: Sequence[HelperCall], helper: Callable[..., Any]) -> HelperAnswers:
    """What a key keeps of a helper's calls: as many of the first as fit in the limit."""
    if by_number := _table_by_number(calls, helper):
        return _with_opposites(by_number, helper)
    table, room = HelperAnswers(), MAX_RECORDED_BYTES
    for arguments, result in {call.arguments: call.result for call in calls if call.result}.items():
        room -= len(arguments.numbers) + len(result)
        if room < 0:
            break
        table.arguments.append(arguments)
        table.results.append(result)
    return table


def _table_by_number(
    calls: Sequence[HelperCall], helper: Callable[..., Any]
) -> HelperAnswers | None:
    """None unless the helper maps each number by itself, as it does when they are regrouped."""
    if not calls or any(call.inputs is None for call in calls):
        return None
    inputs = _doubles(b"".join(call.inputs or b"" for call in calls))[: MAX_RECORDED_BYTES // 16]
    inputs, first = np.unique(inputs, return_index=True)
    outputs = _doubles(b"".join(call.outputs for call in calls))[first]
    try:
        regrouped = np.hstack([helper(part) for part in (inputs[:1], inputs[:0:-1])])
        if not np.allclose(regrouped, [outputs[0], *outputs[:0:-1]], SAME_ARGUMENT, 0):
            return None
    except Exception:
        return None
    return HelperAnswers(inputs=inputs.tobytes(), outputs=outputs.tobytes())


def _with_opposites(table: HelperAnswers, helper: Callable[..., Any]) -> HelperAnswers:
    """A dependant may use a symmetry of the helper's, as in f(-z) for 1 - f(z)."""
    inputs, outputs = _doubles(table.inputs), _doubles(table.outputs)
    opposites = np.setdiff1d(-inputs, inputs)[: MAX_RECORDED_BYTES // 16 - inputs.size]
    try:
        more = np.asarray(helper(opposites), "<f8").reshape(opposites.shape)
    except Exception:
        return table
    is_finite = np.isfinite(more)
    inputs, outputs = np.append(inputs, opposites[is_finite]), np.append(outputs, more[is_finite])
    order = np.argsort(inputs)
    return HelperAnswers(inputs=inputs[order].tobytes(), outputs=outputs[order].tobytes())


def _only_numbers(given: Sequence[Any]) -> Array | None:
    if len(given) == 1 and isinstance(given[0], float | int | np.ndarray | np.number):
        array = np.asarray(given[0])
        return array.astype("<f8") if array.dtype.kind in "fi" else None
    return None


def _doubles(data: bytes) -> Array:
    return np.frombuffer(data, "<f8")


def _not_data(thing: object) -> Value:
    raise Unanswered
