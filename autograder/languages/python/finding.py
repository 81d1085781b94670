"""Which definitions in a hand-in may be the answer to an exercise, best first."""

import ast
import difflib
import re
from collections.abc import Iterator

from autograder.languages.python.parsing import Program, fold, is_stub
from autograder.protocol.messages import MAX_CANDIDATES, Candidate, Found, Location, Problem
from autograder.protocol.problems import describe

STATES = ("written", "broken", "stub")
# About one letter in ten may differ in a misspelt name.
LIKENESS_OF_A_MISSPELLING = 0.88
TOP_LEVEL_NAME = re.compile(r"^def[ \t]+(\w{1,60})", re.MULTILINE)


def find(programs: list[Program], names: tuple[str, ...]) -> Found:
    """`names` is the documented name, then its aliases."""
    best = ranked(programs, names) or ranked(programs, _misspellings(programs, names))
    return Found(best[:MAX_CANDIDATES], "" if best else _hint(programs, names)[:1000])


def ranked(programs: list[Program], names: tuple[str, ...]) -> list[Candidate]:
    folded = [fold(name) for name in names]
    found = []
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
            state = STATES.index(candidate.state)
            found.append(((state, candidate.indirect, spelling, place, last_first), candidate))
    return [candidate for _, candidate in sorted(found, key=lambda pair: pair[0])]


def _misspellings(programs: list[Program], names: tuple[str, ...]) -> tuple[str, ...]:
    defined = sorted(
        {name for each in programs for name in TOP_LEVEL_NAME.findall(each.folded_text)}
    )
    return tuple(
        close
        for name in names
        for close in difflib.get_close_matches(fold(name), defined, 2, LIKENESS_OF_A_MISSPELLING)
    )


def _named(program: Program, folded: list[str]) -> Iterator[Candidate]:
    defined: set[str] = set()
    for index, statement in enumerate(program.statements):
        node = statement.node
        for name, function in statement.functions:
            if fold(name) in folded:
                defined.add(name)
                yield _candidate(program, index, name, function)
        for method in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(method, ast.FunctionDef) and fold(method.name) in folded:
                yield _candidate(program, index, method.name, method)
        for name in _other_names(node):
            # After a definition, an assignment is more often a driver's result than a function.
            if fold(name) == folded[0] and name not in defined:
                defined.add(name)
                start = Location(program.source.file, node.lineno, statement.cell)
                imported = isinstance(node, ast.ImportFrom)
                yield Candidate(name, start, node.end_lineno or 0, index, indirect=imported)
    for block in program.broken:
        for name in block.names:
            if fold(name) in folded:
                yield Candidate(name, block.start, block.last_line, 0, "broken", (), block.problem)


def _other_names(node: ast.stmt) -> list[str]:
    """The names that a statement may give to a function that is defined elsewhere."""
    match node:
        case ast.Assign(targets, ast.Name() | ast.Attribute() | ast.Call()):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.ImportFrom(_, [ast.alias(name, str(new_name))]) if fold(name) != fold(new_name):
            return [new_name]
    return []


def _only_content(program: Program, name: str) -> Iterator[Candidate]:
    """A file named for the exercise: its one function, or the reason that it shows none."""
    functions = [
        (index, *function)
        for index, statement in enumerate(program.statements)
        for function in statement.functions
        if isinstance(function[1], ast.FunctionDef)
    ]
    top = Location(program.source.file, 1)
    if program.source.problem:
        problem = Problem(str(describe(program.source.problem)), top)
        yield Candidate(name, top, 1, 0, "broken", (), problem)
    elif program.broken:
        block = program.broken[0]
        yield Candidate(name, block.start, block.last_line, 0, "broken", (), block.problem)
    elif len(functions) == 1:
        yield _candidate(program, *functions[0])


def _candidate(
    program: Program, index: int, name: str, node: ast.FunctionDef | ast.Lambda
) -> Candidate:
    statement = program.statements[index]
    start = Location(program.source.file, node.lineno, statement.cell)
    last_line = node.end_lineno or node.lineno
    for block in program.broken if isinstance(node, ast.FunctionDef) else ():
        # A line that lost its indentation cuts a function short.
        follows = block.start.cell == start.cell and 0 < block.start.line - last_line <= 3
        if (
            follows
            and not block.names
            and not any(isinstance(n, ast.Return) for n in ast.walk(node))
        ):
            return Candidate(name, start, block.last_line, index, "broken", (), block.problem)
    is_method = isinstance(statement.node, ast.ClassDef)
    takes_self = is_method and "staticmethod" not in map(ast.unparse, _decorators(node))
    signature = node.args
    parameters = [arg.arg[:100] for arg in (*signature.posonlyargs, *signature.args)][takes_self:]
    return Candidate(
        name,
        start,
        last_line,
        index,
        "stub" if is_stub(node) else "written",
        tuple(parameters[:100]),
        required=None if signature.vararg else max(len(parameters) - len(signature.defaults), 0),
        indirect=is_method,
    )


def _decorators(node: ast.FunctionDef | ast.Lambda) -> list[ast.expr]:
    return node.decorator_list if isinstance(node, ast.FunctionDef) else []


def _hint(programs: list[Program], names: tuple[str, ...]) -> str:
    nested = re.compile(rf"^[ \t]+def\s+({'|'.join(map(fold, names))})\s*\(", re.MULTILINE)
    for program in programs:
        if program.source.problem:
            return str(describe(program.source.problem))
        if nested.search(program.folded_text):
            return (
                f"{program.source.file} defines it inside another function. "
                "Move it to the top level."
            )
    return "" if programs else "There is no .py file or notebook here."
