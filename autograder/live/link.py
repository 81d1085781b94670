"""Carries a check's calls to a child, and the child's questions back. It trusts nothing it gets."""

import errno
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Protocol

import numpy as np

from autograder.course.errors import UserError
from autograder.course.settings import Limits
from autograder.live.files import CheckFiles, SharedPath, mode_of
from autograder.live.remote import Drawn, Figure, Refused, Remote, figure_of
from autograder.live.seeds import Seeds
from autograder.protocol.errors import GraderFault
from autograder.protocol.live import Act, Acted, Answer, Question
from autograder.protocol.objects import Packer, changed_arguments, is_own, overwrite, unpack
from autograder.protocol.problems import Problem
from autograder.protocol.proxy import ARITHMETIC, OPERATIONS
from autograder.protocol.raising import RaisedElsewhere, exception_of, raised_of
from autograder.protocol.shared_folder import SharedFolder
from autograder.protocol.value_types import Composite, File, Handle, Lent, Value
from autograder.protocol.values import TooLarge
from autograder.runtimes.connection import Answerer, Stopped
from autograder.wording import _, message

# The child calls a function of the check's, which calls the child, and so on.
MAX_QUESTIONS_OPEN = 30


class Broken(BaseException):
    """The link is of no more use, and `Link.end` says why. No `except Exception` swallows this."""


class LacksLibrary(GraderFault):
    """A check imports what cannot be loaded here."""


@dataclass
class Step:
    """One thing that a check asked of the student's code, and what came of it."""

    operation: str
    arguments: tuple[object, ...]
    keywords: dict[str, object]
    request: Act | None = None
    reply: Acted | None = None
    result: object = None
    figures: tuple[Figure, ...] = ()


class Channel(Protocol):
    """The way to one child."""

    @property
    def limits(self) -> Limits: ...

    def ask(self, request: Act, answer: Answerer) -> Acted:
        """`answer` is given each question that the child asks meanwhile. Raises Stopped."""


class Link:
    def __init__(
        self,
        channel: Channel,
        files: CheckFiles,
        seeds: Seeds,
        helper_named: Callable[[str], Callable[..., Any]],
    ) -> None:
        self.channel, self.files, self.seeds = channel, files, seeds
        self.helper_named = helper_named
        self.max_bytes = channel.limits.returned_mb * 2**20
        self.folder = SharedFolder(files.root, self.max_bytes)
        self.remotes: dict[int | None, Remote] = {}
        self.lent: list[object] = []
        self.lent_numbers: dict[int, int] = {}
        # What stopped the child, or the grader's own exception. Nothing passes after either.
        self.end: Problem | Exception | None = None
        self.questions_open = 0
        # What `pytest.fail` raised in a lent function. The student's code cannot catch it away.
        self.gave_up: BaseException | None = None
        # Called before and after each step that is not part of answering a question.
        self.observe: Callable[[Step], None] = lambda step: None

    def remote(self, handle: Handle) -> Remote:
        """The same object always has the same proxy, so that `is` works."""
        if handle.number not in self.remotes:
            self.remotes[handle.number] = Remote(self.operate, handle)
        return self.remotes[handle.number]

    def operate(
        self, operation: str, arguments: tuple[object, ...], keywords: dict[str, object]
    ) -> Any:
        """Do it in the child, as if here: return its result, or raise its exception."""
        step, observe = Step(operation, arguments, keywords), self.observe
        if self.questions_open:
            observe = _ignore
        step.request = self._request(step)
        observe(step)
        reply = self._exchange(step.request)
        try:
            self._take_in(step, reply)
        except Exception as error:
            self._break_over(error)
        observe(step)
        if gave_up := self.gave_up:
            self.gave_up = None
            raise gave_up
        if reply.raised:
            raised = exception_of(reply.raised)
            vars(raised)["problem"] = reply.problem
            raise raised
        return step.result

    def _request(self, step: Step) -> Act:
        packer = self._packer()
        try:
            arguments = tuple(packer.pack(self._as_file(each)) for each in step.arguments)
            named = {name: packer.pack(self._as_file(v)) for name, v in step.keywords.items()}
            changes = self.folder.changes() if self.folder.shared else {}
        except TooLarge:
            limit = self.channel.limits.returned_mb
            reason = message("The check passes more than {limit:g} MB or 100 files.", limit=limit)
            raise Refused(reason) from None
        seed = None if self.questions_open else self.seeds.for_a_call()
        return Act(step.operation, arguments, named, seed, changes, tuple(self.folder.shared))

    def _exchange(self, request: Act) -> Acted:
        if self.end is not None:
            raise Broken
        try:
            reply = self.channel.ask(request, self.answer)
        except Stopped as stopped:
            self._break(stopped.problem)
        except Exception as fault:
            self._break(fault)
        if reply.problem and not reply.raised:
            self._break(reply.problem)
        return reply

    def _break(self, cause: Problem | Exception) -> NoReturn:
        self.end = self.end or cause
        raise Broken

    def _break_over(self, error: Exception) -> NoReturn:
        """Something that the child sent could not be taken in."""
        limits = self.channel.limits
        if isinstance(error, MemoryError):
            self._break(Problem(kind="memory_limit", limit=limits.memory_mb))
        if isinstance(error, TooLarge):
            self._break(Problem(kind="returned_too_much", limit=limits.returned_mb))
        self._break(fault_in(error) or Problem(kind="interfered"))

    def _take_in(self, step: Step, reply: Acted) -> None:
        given = [*step.arguments, *step.keywords.values()]
        self.folder.apply(reply.files)
        for position, value in reply.changed.items():
            overwrite(given[position], self.unpack(value))
        step.figures = tuple(map(self.unpack, reply.figures))
        if not all(isinstance(figure, Figure) for figure in step.figures):
            raise TypeError("one of the figures is none")
        if reply.returned_argument is not None:
            step.result = given[reply.returned_argument]
        elif reply.value is None and step.figures:
            step.result = step.figures[-1]
        else:
            step.result = self.unpack(reply.value)
        step.reply = reply

    def answer(self, question: Question) -> Answer:
        """The child calls a function of the check's, or a helper that we answer for."""
        if self.questions_open >= MAX_QUESTIONS_OPEN:
            return Answer(raised=raised_of(RecursionError("maximum recursion depth exceeded")))
        self.questions_open += 1
        try:
            return self._answer(question)
        except Broken:
            if isinstance(self.end, Exception):
                raise self.end from None
            # With no end of its own, another link broke in the course of the answer.
            raise Stopped(self.end or Problem(kind="interfered")) from None
        finally:
            self.questions_open -= 1

    def _answer(self, question: Question) -> Answer:
        sent = [*question.arguments, *question.keywords.values()]
        try:
            subject, given = question.subject, list(map(self.unpack, sent))
            thing = self.helper_named(subject) if isinstance(subject, str) else self.lent[subject]
            operation, count = OPERATIONS[question.operation], len(question.arguments)
            arguments = given[:count]
            if question.operation == "call":
                arguments[0] = thing
        except Exception as error:
            self._break_over(error)
        try:
            _require_permitted(question.operation, thing, arguments)
            result = operation(
                *arguments, **dict(zip(question.keywords, given[count:], strict=True))
            )
            changed = changed_arguments(sent, given, self._packer())
            return Answer(self._packer().pack(self._as_file(result)), changed=changed)
        except Broken:
            raise
        except BaseException as error:
            if not isinstance(error, Exception):
                self.gave_up = error
            return Answer(raised=raised_of(error))

    def _packer(self) -> Packer:
        return Packer(self.max_bytes, self._pack_other)

    def _as_file(self, thing: object) -> object:
        name = self.files.name_of(thing) if isinstance(thing, str) else None
        return self._share(name, "text") if name else thing

    def _share(self, name: str, given_as: Any) -> File:
        self.folder.shared.add(name)
        return File(name, given_as)

    def _pack_other(self, thing: Any) -> Value:
        thing = thing.handle if isinstance(thing, Drawn) else thing
        if isinstance(thing, File):
            return thing
        if isinstance(thing, Remote):
            handle = thing._handle
            if self.remotes.get(handle.number) is thing:
                return handle
            return self._lend(thing, handle.type_name, handle.is_callable and not handle.is_own)
        if isinstance(thing, Path):
            return self._share(self.files.required_name_of(thing), "path")
        if mode := mode_of(thing):
            return self._share(self.files.required_name_of(thing.name), mode)
        if isinstance(thing, np.random.RandomState | np.random.Generator):
            return Composite("Generator", (self._packer().pack(_state_of(thing)),))
        if isinstance(thing, range):
            return self._packer().pack(list(thing[: int(self.max_bytes)]))
        return self._lend_own(thing)

    def _lend_own(self, thing: object) -> Lent:
        if is_own(thing) or isinstance(thing, Iterator):
            return self._lend(thing, type(thing).__name__, False)
        if callable(thing):
            return self._lend(thing, getattr(thing, "__name__", "function"), True)
        raise Refused(
            message(
                "A check cannot pass an object of type {type}. It may pass plain data, tables, "
                "files, functions, and objects of classes that its own file defines.",
                type=type(thing).__name__,
            )
        )

    def _lend(self, thing: object, name: str, is_function: bool) -> Lent:
        number = self.lent_numbers.setdefault(id(thing), len(self.lent))
        if number == len(self.lent):
            self.lent.append(thing)
        return Lent(number, name, is_function)

    def unpack(self, value: Value) -> Any:
        return unpack(value, self._unpack_other)

    def _unpack_other(self, value: Value) -> object:
        match value:
            case Handle(number=int()):
                return self.remote(value)
            case Lent(number):
                return self.lent[number]
            case File(name, "path"):
                return self.folder.path_of(name)
            case File(name, "text"):
                return SharedPath(self.folder.path_of(name))
            case Composite("Figure", (fields,)):
                return figure_of(self.unpack(fields))
        raise TypeError("no child sends such a value")


def fault_in(error: BaseException | None) -> UserError | None:
    """Set for an error in the parent that comes from this machine, and from no student's value."""
    if isinstance(error, RaisedElsewhere):
        return None
    if isinstance(error, ImportError):
        return LacksLibrary(
            _("The checks need a library that this machine lacks: {error}.", error=error)
        )
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return GraderFault(_("The temporary folder's disk is full. Free some space."))
    return error if isinstance(error, UserError) else None


def _ignore(step: Step) -> None:
    """A step that answers a question is the student's own doing, and not the check's."""


def _state_of(generator: Any) -> tuple[str, object, int]:
    if isinstance(generator, np.random.RandomState):
        return "RandomState", generator.get_state(legacy=False), id(generator)
    return "Generator", generator.bit_generator.state, id(generator)


def _require_permitted(operation: str, thing: object, arguments: list[Any]) -> None:
    """A child may call what it was lent, and use the public side of the check's own objects.

    From any other attribute, such as a function's `__globals__`, it could reach the whole parent.
    """
    operands = arguments[:2] if operation in ARITHMETIC else arguments[:1]
    if not any(operand is thing for operand in operands):
        raise TypeError(f"{operation} needs the object that was lent")
    if operation in ("call", "iter", "next"):
        return
    if not (thing._handle.is_own if isinstance(thing, Remote) else is_own(thing)):
        raise AttributeError(f"it does not allow {operation}")
    if operation in ("getattr", "setattr") and str(arguments[1]).startswith("_"):
        raise AttributeError(arguments[1])
