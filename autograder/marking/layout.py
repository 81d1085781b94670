"""Which of the values that a function returns is which documented one."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from autograder.marking.comparison import part_of, same
from autograder.marking.key import MAIN, Answers, ExerciseKey, Part, Values
from autograder.protocol.messages import Returned

CALLS_THAT_SETTLE_IT = 3
# Equal numbers outweigh an equal shape, and both outweigh standing in the documented place.
EQUAL_NUMBERS, EQUAL_SHAPE, OWN_PLACE, MAIN_IS_PRESENT = 2, 1, 0.1, 0.01


class Layout(NamedTuple):
    returned: int
    # For each documented value, where it stands among those returned, if it is there.
    places: tuple[int | None, ...]

    @classmethod
    def documented(cls, size: int) -> "Layout":
        return cls(size, tuple(range(size)))

    @property
    def is_documented(self) -> bool:
        return self == Layout.documented(len(self.places))

    @property
    def recorded(self) -> tuple[int, ...]:
        """As a key stores it in `Behaviour.form`."""
        return (self.returned, *(-1 if place is None else place for place in self.places))

    def has(self, part: int) -> bool:
        return self.places[part] is not None

    def arranged(self, parts: Sequence[Part]) -> list[Part]:
        """One call's values in the documented order."""
        return [
            None if place is None or place >= len(parts) else parts[place] for place in self.places
        ]


def parts_of(reply: Returned, key: ExerciseKey, right_main: Part) -> list[Part] | None:
    """The values in a reply, as they were returned. None if the call raised."""
    if reply.problem:
        return None
    parts = list(map(part_of, reply.parts))
    return _unpacked(parts, key.dimensions) or _stacked(parts, right_main) or parts


def _unpacked(parts: list[Part], dimensions: tuple[int, ...]) -> list[Part] | None:
    """Several single numbers may come as one list or array."""
    size = len(dimensions)
    if len(parts) != 1 or size == 1 or any(dimensions):
        return None
    only = parts[0]
    if not (isinstance(only, Values) and only.shape == (size,)):
        return None
    return [Values((), only.data[8 * i : 8 * i + 8]) for i in range(size)]


def _stacked(parts: list[Part], main: Part) -> list[Part] | None:
    """The main value alone, as a short list of its rows, looks like several values."""
    if not (isinstance(main, Values) and main.shape[:1] == (len(parts),)):
        return None
    rows = [p.data for p in parts if isinstance(p, Values) and p.shape == main.shape[1:]]
    return [Values(main.shape, b"".join(rows))] if len(rows) == len(parts) else None


def layout_of(given: list[list[Part] | None], key: ExerciseKey, answers: Answers) -> Layout:
    """Judged on the first calls that ran, by their numbers and then by their shapes."""
    size = len(key.dimensions)
    ran = [(call, parts) for call, parts in enumerate(given) if parts is not None]
    ran = ran[:CALLS_THAT_SETTLE_IT]
    count = len(ran[0][1]) if ran else size
    if not ran or count == size == 1:
        return Layout.documented(size)

    def likeness(part: int, place: int) -> float:
        total = OWN_PLACE * (part == place) + MAIN_IS_PRESENT * (part == MAIN and place < count)
        for call, parts in ran:
            rights = [(each.outputs[call] or [])[part] for each in answers.right]
            if place < len(parts):
                total += _resemblance(parts[place], rights, key.calls[call].rtol)
        return total

    perfect = (EQUAL_NUMBERS + EQUAL_SHAPE) * len(ran)
    if count == size and all(likeness(part, part) > perfect for part in range(size)):
        return Layout.documented(size)
    places = range(max(count, size))
    best = _best_order([[likeness(part, place) for place in places] for part in range(size)])
    return Layout(count, tuple(place if place < count else None for place in best))


def _resemblance(value: Part, rights: list[Part], rtol: float) -> int:
    if not (isinstance(value, Values) and isinstance(rights[0], Values)):
        return 0
    is_right = any(same(value, right, rtol) for right in rights)
    return EQUAL_SHAPE * (value.shape == rights[0].shape) + EQUAL_NUMBERS * is_right


def _best_order(likeness: list[list[float]]) -> tuple[int, ...]:
    return max(
        itertools.permutations(range(len(likeness[0])), len(likeness)),
        key=lambda order: sum(row[place] for row, place in zip(likeness, order, strict=True)),
    )
