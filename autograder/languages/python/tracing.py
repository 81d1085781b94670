"""From Python's frames and exceptions to places and problems in the student's files."""

import ast
import os
import re
import sys
import traceback
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath
from types import FrameType

from autograder.languages.python.errors import kind_of
from autograder.languages.python.parsing import Program, Statement
from autograder.protocol.messages import sendable
from autograder.protocol.problems import MAX_MESSAGE, Location, Problem

MAX_FRAMES_SEARCHED = 20
# Text is cut this far past its limit before paths are taken out, so that none is left in half.
LONGEST_PATH = 1000


class Tracer:
    def __init__(self, folder: str, scratch: str) -> None:
        self.folder, self.scratch = folder, scratch
        self.labels: dict[str, tuple[Program, int | None]] = {}

    def label(self, program: Program, cell: int | None) -> str:
        """The file name to compile under, by which the student's frames are known later."""
        label = f"<{program.file} {cell or ''}>"
        self.labels[label] = program, cell
        return label

    def place_of(self, program: Program, statement: Statement) -> Location:
        return Location(program.file, statement.node.lineno, statement.cell)

    def problem(self, error: BaseException, fallback: Location | None = None) -> Problem:
        """`fallback` is its place if no line of the student's raised it."""
        name = next(c.__name__ for c in type(error).__mro__ if not c.__name__.startswith("_"))
        try:
            text = (error.msg or "") if isinstance(error, SyntaxError) else str(error)
        except Exception:
            text = ""
        location = fallback
        if places := self._own(traceback.walk_tb(error.__traceback__)):
            location = places[-1][1]
        if isinstance(error, SyntaxError) and (own := self.labels.get(error.filename or "")):
            location = Location(own[0].file, error.lineno or 0, own[1])
        kind, subject = kind_of(error, text[:MAX_MESSAGE], self._is_defined)
        words = self.without_paths(f"{name}: {text}" if text else name, MAX_MESSAGE)
        return Problem(words, location, kind, sendable(subject, 100))

    def busy_loop(self, frame: FrameType) -> Location | None:
        """The outermost loop that the code is in, a `while` before a `for`, else its line."""
        places = self._own(traceback.walk_stack(frame))[::-1]
        loops = [
            (isinstance(node, ast.For), Location(at.file, node.lineno, at.cell))
            for program, at in places[:MAX_FRAMES_SEARCHED]
            for statement in program.statements
            if statement.cell == at.cell and _spans(statement.node, at.line)
            for node in ast.walk(statement.node)
            if isinstance(node, ast.While | ast.For) and _spans(node, at.line)
        ]
        if loops:
            return min(loops, key=lambda loop: loop[0])[1]
        return places[-1][1] if places else None

    def without_paths(self, text: str, limit: int) -> str:
        """Text that a student may read: cut to `limit`, and with no folder of this machine."""
        text = text[: limit + LONGEST_PATH]
        if "/" in text or "\\" in text:
            text = self._folders.sub(lambda path: "" if path["inside"] else "...", text)
        return sendable(text, limit)

    @cached_property
    def _folders(self) -> re.Pattern[str]:
        """Matches a folder in which code runs, with its separator, or any folder above one."""
        homes = {self.folder, self.scratch, os.path.realpath(self.scratch)}
        roots = {*homes, *sys.path, sys.prefix, sys.base_prefix, sys.executable, __file__}
        above = {each for root in map(PurePath, roots) for each in (root, *root.parents)}
        # A folder at the top, such as /home, says nothing about this machine.
        others = {str(each) for each in above if each.is_absolute() and len(each.parts) > 2}
        return re.compile(
            rf"(?P<inside>(?:{_any_of(homes)})[\\/]+)|(?:{_any_of(others)})(?![\w.-])"
        )

    def _is_defined(self, name: str) -> bool:
        return any(name in program.defined_names for program, _ in self.labels.values())

    def _own(self, frames: Iterable[tuple[FrameType, int]]) -> list[tuple[Program, Location]]:
        """Those of these frames that are in the student's own code."""
        return [
            (own[0], Location(own[0].file, line or 0, own[1]))
            for frame, line in frames
            if (own := self.labels.get(frame.f_code.co_filename))
        ]


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _any_of(paths: set[str]) -> str:
    """A pattern for these paths, longest first, with slashes of any kind and number."""
    return "|".join(
        r"[\\/]+".join(map(re.escape, re.split(r"[\\/]", path)))
        for path in sorted(paths, key=len, reverse=True)
    )
