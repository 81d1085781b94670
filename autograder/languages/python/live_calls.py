"""The child's side of a live check: it keeps the objects, and does to them what the check does."""

import contextlib
import functools
import shutil
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np

from autograder.languages.python import figures, seeding
from autograder.protocol.live import Act, Acted, Answer, Begin, Question
from autograder.protocol.messages import Reply, Request, sendable
from autograder.protocol.objects import Packer, changed_arguments, is_own, overwrite, unpack
from autograder.protocol.problems import Problem
from autograder.protocol.proxy import OPERATIONS, Proxy
from autograder.protocol.raising import exception_of, raised_of
from autograder.protocol.shared_folder import SharedFolder
from autograder.protocol.value_types import Composite, File, Handle, Lent, Value
from autograder.protocol.values import TooLarge

SHARED_FOLDER = "given"
MAX_FIGURES = 20


class Host(Protocol):
    """What live calls need of the worker that has loaded the student's code."""

    @property
    def function(self) -> object: ...

    @property
    def draws(self) -> bool: ...

    def other_function(self, name: str, file: str, statement: int) -> object: ...

    def watching(self) -> AbstractContextManager[Collection[str]]: ...

    def problem(self, error: BaseException) -> Problem: ...

    def take_printed(self) -> str: ...


class LiveCalls:
    def __init__(
        self, host: Host, ask: Callable[[Reply], Request], scratch: str, returned_mb: float
    ) -> None:
        self.host, self.ask, self.returned_mb = host, ask, returned_mb
        self.root = Path(scratch, SHARED_FOLDER)
        self.open_files: list[IO[Any]] = []
        self.questions_open = 0
        self._forget()

    def _forget(self) -> None:
        self.kept: list[object] = []
        self.numbers: dict[int, int] = {}
        self.borrowed: dict[Lent, object] = {}
        self.lent_as: dict[int, Lent] = {}
        self.generators: dict[Composite, object] = {}
        self.folder = SharedFolder(self.root, self.returned_mb * 2**20)

    def begin(self, request: Begin) -> None:
        while self.open_files:
            self.open_files.pop().close()
        if self.folder.shared:
            shutil.rmtree(self.root, ignore_errors=True)
        self._forget()
        self.kept = [self.host.function]
        self.kept += [
            self.host.other_function(h.name, h.file, h.statement) for h in request.helpers
        ]

    def act(self, request: Act) -> Acted:
        reply = Acted()
        try:
            self._carry_out(request, reply)
        except TooLarge:
            reply = Acted(problem=Problem(kind="returned_too_much", limit=self.returned_mb))
        except BaseException as error:
            # It was not the call that raised, so no `pytest.raises` may catch this.
            reply = Acted(problem=self.host.problem(error))
        reply.printed = "" if self.questions_open else self.host.take_printed()
        return reply

    def helper(self, name: str) -> Callable[..., Any]:
        """Takes the place of a helper that failed its own exercise. The parent answers for it."""
        return self._function_asking(name, name)

    def _carry_out(self, request: Act, reply: Acted) -> None:
        self.folder.shared.update(request.shared)
        self.folder.apply(request.files)
        sent = [*request.arguments, *request.keywords.values()]
        given = [unpack(value, self._unpack_other) for value in sent]
        if request.operation == "picture":
            reply.value = self._packer().pack(figures.picture(given[0]))
            return
        # A call that a lent function makes is part of the call that is waiting for it.
        is_outermost = not self.questions_open
        if is_outermost and request.seed is not None:
            seeding.reseed(request.seed)
        if self.host.draws:
            figures.watch()
        result = self._apply(request, given, reply)
        packer = self._packer()
        reply.returned_argument = _position_of(result, given, sent)
        reply.value = (
            packer.pack(self._as_file(result)) if reply.returned_argument is None else None
        )
        reply.changed = changed_arguments(sent, given, self._packer())
        if self.host.draws and is_outermost:
            reply.figures = tuple(map(packer.pack, figures.take_drawn()[:MAX_FIGURES]))
        for file in self.open_files:
            with contextlib.suppress(ValueError):
                file.flush()
        reply.files = self.folder.changes() if self.folder.shared else {}

    def _apply(self, request: Act, given: list[Any], reply: Acted) -> object:
        count, result = len(request.arguments), None
        keywords = dict(zip(request.keywords, given[count:], strict=True))
        with self.host.watching() as forbidden:
            try:
                result = OPERATIONS[request.operation](*given[:count], **keywords)
            except BaseException as error:
                reply.raised, reply.problem = raised_of(error), self.host.problem(error)
        reply.forbidden = tuple(sorted(forbidden))
        return result

    def _packer(self) -> Packer:
        packer: Packer = Packer(
            self.returned_mb * 2**20, lambda thing: self._pack_other(thing, packer)
        )
        return packer

    def _pack_other(self, thing: object, packer: Packer) -> Value:
        if isinstance(thing, Handle | File):
            return thing
        if id(thing) in self.lent_as:
            return self.lent_as[id(thing)]
        if isinstance(thing, Path) and (name := self._shared_name(thing)):
            return File(name, "path")
        if self.host.draws and figures.is_drawing(thing):
            return Composite("Figure", (packer.pack(figures.described(thing, self._keep)),))
        return self._keep(thing)

    def _keep(self, thing: object) -> Handle:
        number = self.numbers.setdefault(id(thing), len(self.kept))
        if number == len(self.kept):
            self.kept.append(thing)
        return Handle(sendable(type(thing).__name__, 100), number, is_own(thing), callable(thing))

    def _as_file(self, thing: object) -> object:
        """Text that names a shared file means another path to the parent."""
        if type(thing) is str and thing.startswith(str(self.root)):
            name = self._shared_name(Path(thing))
            return File(name, "text") if name else thing
        return thing

    def _shared_name(self, path: Path) -> str | None:
        if not path.is_relative_to(self.root):
            return None
        name = path.relative_to(self.root).as_posix()
        return name if self.folder.holds(name) else None

    def _unpack_other(self, value: Value) -> object:
        match value:
            case Handle(number=int(number)):
                return self.kept[number]
            case File():
                return self._file(value)
            case Lent():
                return self._borrow(value)
            case Composite("Generator", (state,)):
                # The same generator, passed again, goes on from where the last call left it.
                if value not in self.generators:
                    self.generators[value] = _generator(*unpack(state, self._unpack_other))
                return self.generators[value]
        raise TypeError(f"a live check cannot pass {value!r}")

    def _file(self, file: File) -> object:
        path = self.root / file.path
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.given_as in ("path", "text"):
            return path if file.given_as == "path" else str(path)
        encoding = None if "b" in file.given_as else "utf-8"
        self.open_files.append(path.open(file.given_as, encoding=encoding))
        return self.open_files[-1]

    def _borrow(self, lent: Lent) -> object:
        if lent not in self.borrowed:
            thing: object
            if lent.is_function:
                thing = self._function_asking(lent.number, lent.name)
            else:
                thing = Borrowed(functools.partial(self._question, lent.number))
            self.borrowed[lent], self.lent_as[id(thing)] = thing, lent
        return self.borrowed[lent]

    def _function_asking(self, subject: int | str, name: str) -> Callable[..., Any]:
        def asking(*arguments: object, **keywords: object) -> Any:
            return self._question(subject, "call", (None, *arguments), keywords)

        asking.__name__ = name
        return asking

    def _question(
        self,
        subject: int | str,
        operation: str,
        arguments: tuple[object, ...],
        keywords: dict[str, object],
    ) -> Any:
        packer, given = self._packer(), [*arguments, *keywords.values()]
        packed = [packer.pack(self._as_file(each)) for each in given]
        named = dict(zip(keywords, packed[len(arguments) :], strict=True))
        self.questions_open += 1
        try:
            request = self.ask(Question(subject, operation, tuple(packed[: len(arguments)]), named))
            # Before it answers, the parent may use objects that it was given.
            while isinstance(request, Act):
                request = self.ask(self.act(request))
        finally:
            self.questions_open -= 1
        assert isinstance(request, Answer)
        for position, value in request.changed.items():
            overwrite(given[position], unpack(value, self._unpack_other))
        if request.raised:
            raise exception_of(request.raised)
        return unpack(request.value, self._unpack_other)


class Borrowed(Proxy):
    """An object of the check's, or of a right helper's, as the student's code sees it."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return True


def _position_of(result: object, given: list[Any], sent: list[Value]) -> int | None:
    """Which argument the result is, if it is one that has an identity."""
    for position, (argument, value) in enumerate(zip(given, sent, strict=True)):
        if result is argument and not isinstance(value, int | float | str | Handle | None):
            return position
    return None


def _generator(name: str, state: dict[str, Any], _identity: int) -> object:
    bits = getattr(np.random, state["bit_generator"])(0)
    generator = getattr(np.random, name)(bits)
    if name == "RandomState":
        generator.set_state(state)
    else:
        bits.state = state
    return generator
