"""The cells that a notebook's kernel has run, as a hand-in that holds only the latest attempts."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.languages.python.parsing import Program
from autograder.protocol.messages import Source


@dataclass(frozen=True)
class Definition:
    name: str
    # Cells and lines count from 1.
    cell: int
    first_line: int
    last_line: int
    text: str


def definitions_in(cells: list[str]) -> list[Definition]:
    """Each function and class, in order, whether or not its syntax is right."""
    return _Parsed(cells).definitions


class KernelCells:
    def __init__(self, cells: list[str]) -> None:
        self._cells, self._parsed = cells, _Parsed(cells)
        self.latest = {each.name: each for each in self._parsed.definitions}

    def needed_by(self, names: Iterable[str]) -> list[Definition]:
        """The latest definitions of `names`, and of all that those name in turn."""
        needed: dict[str, Definition] = {}
        waiting = list(names)
        while waiting:
            if (name := waiting.pop()) in self.latest and name not in needed:
                needed[name] = self.latest[name]
                waiting += re.findall(r"\w+", needed[name].text)
        return list(needed.values())

    def as_notebook(self) -> bytes:
        """Each cell stands at its [n] label, so that a message's "cell n" can be found."""
        cells = [text.split("\n") for text in self._cells]
        for each in self._parsed.definitions:
            if each != self.latest[each.name]:
                lines = range(each.first_line - 1, min(each.last_line, len(cells[each.cell - 1])))
                cells[each.cell - 1][lines.start : lines.stop] = [""] * len(lines)
        # A cell with a syntax error did nothing. It matters only as someone's latest attempt.
        for cell in self._parsed.broken_cells - {each.cell for each in self.latest.values()}:
            cells[cell - 1] = []
        stored = [{"cell_type": "code", "source": "\n".join(lines)} for lines in cells]
        return json.dumps({"nbformat": 4, "cells": stored}).encode()


class _Parsed:
    def __init__(self, cells: list[str]) -> None:
        self._cells = cells
        program = Program(Source("cells.ipynb", cells, notebook=True))
        found = [*self._whole(program), *self._broken(program)]
        self.definitions = sorted(found, key=lambda each: (each.cell, each.first_line))
        self.broken_cells = {block.start.cell or 1 for block in program.broken}

    def _whole(self, program: Program) -> Iterator[Definition]:
        for statement in program.statements:
            node = statement.node
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names, top = [node.name], min([node, *node.decorator_list], key=lambda n: n.lineno)
                first_line = top.lineno
            elif isinstance(node, ast.Assign):
                names, first_line = [name for name, _function in statement.functions], node.lineno
            else:
                continue
            for name in names:
                yield self._definition(name, statement.cell, first_line, node.end_lineno or 0)

    def _broken(self, program: Program) -> Iterator[Definition]:
        for block in program.broken:
            for name in block.names[:1]:
                yield self._definition(name, block.start.cell, block.start.line, block.last_line)

    def _definition(self, name: str, cell: int | None, first: int, last: int) -> Definition:
        lines = self._cells[(cell or 1) - 1].split("\n")[first - 1 : last]
        return Definition(name, cell or 1, first, last, "\n".join(lines).strip())
