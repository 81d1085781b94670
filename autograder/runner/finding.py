"""Which definitions in a hand-in may be the answer to an exercise, best first."""

import ast
import re
from collections.abc import Iterator

from autograder.runner.messages import MAX_CANDIDATES, Candidate, Found, Location, Problem
from autograder.runner.parsing import Program, Statement, fold

STATES = ("written", "broken", "stub")


def find(programs: list[Program], names: tuple[str, ...]) -> Found:
    """`names` is the documented name, then its aliases."""
    folded = [fold(name) for name in names]
    ranked = []
    for program in programs:
        named_for_it = program.stem in folded
        if not named_for_it and not any(name in program.folded_text for name in folded):
            continue
        file_rank = 0 if program.path.stem == names[0] else 1 if named_for_it else 2
        place = (file_rank, len(program.path.parts), program.source.notebook, program.source.file)
        candidates = list(_named(program, folded))
        if not candidates and program.stem == folded[0]:
            candidates = list(_only_content(program, names[0]))
        for candidate in candidates:
            name = fold(candidate.name)
            spelling = (
                folded.index(name) if name in folded else len(folded),
                candidate.name != names[0],
            )
            last_first = (-(candidate.start.cell or 0), -candidate.start.line)
            ranked.append(((STATES.index(candidate.state), spelling, place, last_first), candidate))
    best = [candidate for _, candidate in sorted(ranked, key=lambda pair: pair[0])]
    return Found(best[:MAX_CANDIDATES], "" if best else _hint(programs, folded)[:1000])


def defines_function(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return isinstance(node.value, ast.Lambda)
    return isinstance(node, ast.FunctionDef)


def _named(program: Program, folded: list[str]) -> Iterator[Candidate]:
    defined: set[str] = set()
    for index, statement in enumerate(program.statements):
        for name in _function_names(statement.node):
            is_definition = defines_function(statement)
            # Any other assignment is more often a driver's result than a function.
            if fold(name) in (folded if is_definition else folded[:1]) and (
                is_definition or name not in defined
            ):
                defined.add(name)
                yield _candidate(program, index, name)
    for block in program.broken:
        for name in block.names:
            if fold(name) in folded:
                yield Candidate(name, block.start, block.last_line, 0, "broken", (), block.problem)


def _function_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name):
            return [name]
        case ast.Assign(targets, ast.Lambda() | ast.Name() | ast.Attribute() | ast.Call()):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.AnnAssign(ast.Name(name), _, ast.Lambda()):
            return [name]
        case ast.If() | ast.Try() | ast.With():
            inner = [*node.body, *getattr(node, "orelse", [])]
            return [each.name for each in inner if isinstance(each, ast.FunctionDef)]
    return []


def _only_content(program: Program, name: str) -> Iterator[Candidate]:
    """A file named for the exercise: its one function, or the reason that it shows none."""
    functions = [
        (index, statement.node.name)
        for index, statement in enumerate(program.statements)
        if isinstance(statement.node, ast.FunctionDef)
    ]
    top = Location(program.source.file, 1)
    if program.source.problem:
        problem = Problem(f"This file cannot be read: {program.source.problem}", top)
        yield Candidate(name, top, 1, 0, "broken", (), problem)
    elif program.broken:
        block = program.broken[0]
        yield Candidate(name, block.start, block.last_line, 0, "broken", (), block.problem)
    elif len(functions) == 1:
        yield _candidate(program, *functions[0])


def _candidate(program: Program, index: int, name: str) -> Candidate:
    statement = program.statements[index]
    node = statement.node
    start = Location(program.source.file, node.lineno, statement.cell)
    last_line = node.end_lineno or node.lineno
    if not isinstance(node, ast.FunctionDef):
        return Candidate(name, start, last_line, index)
    parameters = tuple(arg.arg[:100] for arg in (*node.args.posonlyargs, *node.args.args))[:100]
    for block in program.broken:
        # A line that lost its indentation cuts a function short.
        follows = block.start.cell == start.cell and 0 < block.start.line - last_line <= 3
        if (
            follows
            and not block.names
            and not any(isinstance(n, ast.Return) for n in ast.walk(node))
        ):
            return Candidate(name, start, block.last_line, index, "broken", (), block.problem)
    state = "stub" if statement.is_stub else "written"
    return Candidate(name, start, last_line, index, state, parameters)  # type: ignore[arg-type]


def _hint(programs: list[Program], folded: list[str]) -> str:
    nested = re.compile(rf"^[ \t]+def\s+({'|'.join(folded)})\s*\(", re.MULTILINE)
    for program in programs:
        if program.source.problem:
            return f"{program.source.file} cannot be read: {program.source.problem}."
        if nested.search(program.folded_text):
            return (
                f"{program.source.file} defines it inside a class or another function. "
                "Move it to the top level."
            )
    return "" if programs else "There is no .py file or notebook here."
