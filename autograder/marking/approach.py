"""One way to load a definition and to call it with the documented arguments."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, structs

from autograder.protocol.messages import Candidate, Returned, Setup
from autograder.protocol.problems import Problem
from autograder.protocol.value_types import Numbers
from autograder.protocol.values import array_of, pack_argument


class Measure(Struct, frozen=True):
    """A count that the function is given under `name`: an argument's length along one axis."""

    name: str
    argument: int
    axis: int
    less: int = 0

    def of(self, arguments: Sequence[Numbers]) -> Numbers:
        lengths = (*arguments[self.argument].shape, 1, 1)
        return pack_argument(lengths[self.axis] - self.less)


class Trim(Struct, frozen=True):
    """An argument is passed without its first column. `flat` makes a vector of a single column."""

    argument: int
    flat: bool

    def of(self, value: Numbers) -> Numbers:
        rest = array_of(value)[:, 1:].astype(value.kind)
        return pack_argument(rest[:, 0] if self.flat and rest.shape[1] == 1 else rest)


class Approach(Struct, frozen=True):
    """Every position here is a documented one. The defaults are the documented call."""

    candidate: Candidate
    forbid: tuple[str, ...] = ()

    # A convention: the form of each argument.
    forms: tuple[str, ...] = ()
    # The arguments that hold indexes, and are passed counting from 1.
    from_one: tuple[int, ...] = ()

    # Another contract. `slots` says what each of its own parameters receives.
    slots: tuple[int | Measure, ...] = ()
    globals: tuple[Measure, ...] = ()
    tables: tuple[int, ...] = ()
    trim: Trim | None = None
    unwraps: bool = False
    # What a statement that only prints raised on a public call. Such statements are then guarded.
    printing_error: Problem | None = None

    # How it is loaded. `Setup` explains each.
    stand_ins: tuple[str, ...] = ()
    asks_for_helpers: bool = False
    whole_file: bool = False
    old_library: bool = False
    as_defined: bool = False
    wide_integers: bool = False

    def but(self, **changes: Any) -> "Approach":
        return structs.replace(self, **changes)

    @property
    def keeps_contract(self) -> bool:
        has_other_arguments = self.slots or self.globals or self.tables or self.trim
        return not (has_other_arguments or self.unwraps or self.printing_error)

    @property
    def sizes(self) -> tuple[Measure, ...]:
        return (*(slot for slot in self.slots if isinstance(slot, Measure)), *self.globals)

    @property
    def order(self) -> tuple[int, ...]:
        """The documented arguments as it takes them, if that is another order."""
        order = tuple(slot for slot in self.slots if isinstance(slot, int))
        return () if order == tuple(sorted(order)) else order

    def setup(self, count: int) -> Setup:
        """What the child is told, for an exercise of `count` parameters."""
        forms = tuple(map(self._form, self._sent(count)))
        return Setup(
            self.candidate,
            forms if any(forms) else (),
            self.stand_ins,
            whole_file=self.whole_file,
            old_library=self.old_library,
            as_defined=self.as_defined,
            wide_integers=self.wide_integers,
            guards_printing=self.printing_error is not None,
            unwraps=self.unwraps,
            globals=tuple(size.name for size in self.globals),
            forbid=self.forbid,
            asks_for_helpers=self.asks_for_helpers,
        )

    def arguments(self, documented: Sequence[Numbers]) -> list[Numbers]:
        """One call's arguments as they are sent."""
        values = list(documented)
        for place in self.from_one:
            values[place] = pack_argument(array_of(values[place]).astype(int) + 1)
        if self.keeps_contract:
            return values
        if self.trim:
            values[self.trim.argument] = self.trim.of(values[self.trim.argument])
        return [
            values[slot] if isinstance(slot, int) else slot.of(documented)
            for slot in self._sent(len(documented))
        ]

    def names(self, parameters: Sequence[str]) -> list[str]:
        """The name of each argument that is sent."""
        sent = self._sent(len(parameters))
        return [parameters[slot] if isinstance(slot, int) else slot.name for slot in sent]

    def as_documented(self, reply: Returned) -> Returned:
        """The reply, with its changed arguments known by their documented positions."""
        if not (self.slots and reply.changed):
            return reply
        changed = (slot for place, slot in enumerate(self.slots) if place in reply.changed)
        return structs.replace(reply, changed=tuple(s for s in changed if isinstance(s, int)))

    def _sent(self, count: int) -> tuple[int | Measure, ...]:
        return (*(self.slots or range(count)), *self.globals)

    def _form(self, slot: int | Measure) -> str:
        if isinstance(slot, Measure):
            return ""
        form = self.forms[slot] if self.forms else ""
        if slot in self.tables:
            return "table-column" if form.endswith("column") else "table"
        return form
