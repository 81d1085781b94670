"""Every definition in a hand-in that may be the answer to an exercise, with the facts about it.

Choosing among them is for the marking core.
"""

import ast
import functools
import itertools
import re
import zlib
from collections.abc import Iterator
from typing import get_args

from msgspec import structs

from autograder.languages import names as naming
from autograder.languages.names import fold
from autograder.languages.python import conventions
from autograder.languages.python.cells import BrokenBlock
from autograder.languages.python.codebase import Codebase
from autograder.languages.python.parsing import (
    DEFINITIONS,
    IMPORTS,
    Function,
    Program,
    Statement,
    is_stub,
)
from autograder.languages.python.printing import may_print
from autograder.languages.python.templates import only_prepares
from autograder.protocol.messages import MAX_CANDIDATES, Candidate, Found, Naming
from autograder.protocol.problems import Location

STATES = ("written", "broken", "stub")
NAMINGS = get_args(Naming)
MAX_LISTED = 100
# A syntax error this many lines below a function's end may be the rest of that function.
NEARBY_LINES = 3
COMMENT_OR_BLANK = re.compile(r"[ \t]*#.*|(?<=\S)[ \t]+")
GIVES_A_VALUE = re.compile(r"[ \t]*[:=]")
OF_THE_ENGINE = re.compile(r"^\s*(?:from|import) (?:autograder|pytest)\b", re.MULTILINE)

naming_of = functools.lru_cache(maxsize=4096)(naming.naming_of)


def find(code: Codebase, names: tuple[str, ...], marks: tuple[str, ...] = ()) -> Found:
    """`names` is the documented name, then its aliases."""
    found = candidates(code, names)
    ours = code.ours(marks)
    # Only for work in our stubs does a mark depend on how the student calls a function.
    is_traced = any(code.by_file[each.start.file] in ours for each in found)
    described = [
        structs.replace(
            each,
            keeps_ours=code.by_file[each.start.file] in ours,
            called_with=_called_with(code, each) if is_traced else (),
            makes_matrix=code.makes_matrix,
            narrow_integers=code.has_narrow_integers,
        )
        for each in _most_telling(found)
    ]
    if any(each.state != "stub" for each in found):
        return Found(described)
    defined = [name for each in code.programs if not _is_ours(each) for name in each.defined_names]
    return Found(
        described,
        nested=_nested(code, names),
        near_names=naming.near_names(set(defined) - {each.name for each in found}, names),
        has_script=any(_is_script(each) for each in code.programs if each not in ours),
    )


def candidates(code: Codebase, names: tuple[str, ...]) -> list[Candidate]:
    """Written ones first, then the documented name first, then the last defined first."""
    folded = [fold(name) for name in names]
    found: list[Candidate] = []
    for program in code.programs:
        in_own_file = program.stem in folded
        may_define = any(naming_of(name, names) for name in program.defined_names)
        if in_own_file or may_define or _may_assign(program, folded):
            here = list(_named(program, names))
            if not here and program.stem == folded[0]:
                here = list(_only_content(program, names[0]))
            found += (structs.replace(each, in_own_file=in_own_file) for each in reversed(here))
    return sorted(
        found,
        key=lambda each: (
            STATES.index(each.state),
            each.indirect,
            NAMINGS.index(each.naming),
            not each.in_own_file,
            each.name != names[0],
        ),
    )


def _most_telling(found: list[Candidate]) -> list[Candidate]:
    """As many as a reply holds. Repeats of the same code are the first to go."""
    if len(found) <= MAX_CANDIDATES:
        return found
    first = {each.digest: each for each in reversed(found)}
    return sorted(found, key=lambda each: first[each.digest] is not each)[:MAX_CANDIDATES]


def _called_with(code: Codebase, candidate: Candidate) -> tuple[str, ...]:
    if candidate.state != "written":
        return ()
    try:
        return tuple(sorted(code.calls.forms_for(candidate.name)))
    except RecursionError:
        return ()


def _may_assign(program: Program, folded: list[str]) -> bool:
    """Whether it may bind a name without `def`, judged without parsing."""
    text = program.folded_text
    return any(_binds(text, name) for name in (folded if "lambda" in text else folded[:1]))


def _binds(text: str, name: str) -> bool:
    """A name of underscores alone folds to nothing, and may be anywhere."""
    # Compiling a pattern for the name would cost each child more than all of its searches.
    return not name or any(
        before.endswith("as ") or (GIVES_A_VALUE.match(after) and not before[-1:].isalnum())
        for before, after in itertools.pairwise(text.split(name))
    )


def _named(program: Program, names: tuple[str, ...]) -> Iterator[Candidate]:
    defined: set[str] = set()
    for statement in program.statements:
        for name, node in _definitions(statement, names[0]):
            if how := naming_of(name, names):
                if not is_stub(node):
                    defined.add(name)
                yield _candidate(program, statement, name, node, how)
        for name in _other_names(statement.node):
            # After a definition, an assignment is more often a driver's result than a function.
            if (
                naming_of(name, names) == "documented"
                and name not in defined
                and statement.standing == "code"
            ):
                defined.add(name)
                imported = isinstance(statement.node, ast.ImportFrom)
                yield _located(program, statement, name, statement.node, indirect=imported)
    for block in program.broken:
        for name in block.names:
            if how := naming_of(name, names):
                yield _broken(name, block, how)


def _definitions(statement: Statement, exercise: str) -> list[tuple[str, Function | ast.ClassDef]]:
    node = statement.node
    if not isinstance(node, ast.ClassDef):
        return [*statement.functions]
    # A class called MeanError is no answer to an exercise called meanError.
    if node.name == exercise or exercise[:1].isupper():
        return [(node.name, node)]
    return [(each.name, each) for each in node.body if isinstance(each, ast.FunctionDef)]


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
        (statement, its_name, node)
        for statement in program.statements
        for its_name, node in statement.functions
        if isinstance(node, ast.FunctionDef)
    ]
    if problem := program.source.problem:
        yield _broken(name, BrokenBlock(Location(program.file, 1), 1, [], problem), "file")
    elif program.broken:
        yield _broken(name, program.broken[0], "file")
    elif len(functions) == 1:
        yield _candidate(program, *functions[0], "file")


def _broken(name: str, block: BrokenBlock, how: Naming) -> Candidate:
    return Candidate(
        name,
        block.start,
        block.last_line,
        state="broken",
        problem=block.problem,
        naming=how,
    )


def _located(
    program: Program, statement: Statement, name: str, node: ast.stmt | Function, *, indirect: bool
) -> Candidate:
    return Candidate(
        name,
        Location(program.file, node.lineno, statement.cell),
        node.end_lineno or node.lineno,
        statement.index,
        state="stub" if is_stub(node) else "written",
        indirect=indirect,
        in_text_cell=statement.standing == "text cell",
        digest=_digest(program, statement, node),
    )


def _candidate(
    program: Program, statement: Statement, name: str, node: Function | ast.ClassDef, how: Naming
) -> Candidate:
    is_method = isinstance(statement.node, ast.ClassDef) and node is not statement.node
    found = structs.replace(
        _located(program, statement, name, node, indirect=is_method), naming=how
    )
    if isinstance(node, ast.ClassDef):
        return found
    if block := _rest_of(node, found, program):
        return structs.replace(
            found, state="broken", last_line=block.last_line, problem=block.problem
        )
    signature, body = node.args, statement.usage.bodies[node]
    takes_self = is_method and not _is_static(node)
    parameters = [each.arg for each in (*signature.posonlyargs, *signature.args)][takes_self:]
    listed = parameters[:MAX_LISTED]
    return structs.replace(
        found,
        parameters=tuple(name[:MAX_LISTED] for name in listed),
        required=None if signature.vararg else max(len(parameters) - len(signature.defaults), 0),
        ignores=tuple(place for place, name in enumerate(listed) if name not in body.reads),
        only_prepares=only_prepares(node, body),
        prints=may_print(body),
        uses_table=conventions.uses_table(node, body),
    )


def _rest_of(node: Function, found: Candidate, program: Program) -> BrokenBlock | None:
    """The block that a function was cut short by, when one of its lines lost its indentation."""
    for block in program.broken:
        follows = 0 < block.start.line - found.last_line <= NEARBY_LINES
        if follows and block.start.cell == found.start.cell and not block.names:
            returns = any(isinstance(each, ast.Return | ast.Lambda) for each in ast.walk(node))
            return None if returns else block
    return None


def _is_static(node: Function) -> bool:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return any(isinstance(each, ast.Name) and each.id == "staticmethod" for each in decorators)


def _digest(program: Program, statement: Statement, node: ast.stmt | Function) -> str:
    lines = program.lines(statement.cell)
    first, end = node.lineno - 1, node.end_lineno
    kept = lines[first:end]
    if isinstance(node, DEFINITIONS) and ast.get_docstring(node, clean=False) is not None:
        docstring = node.body[0]
        if docstring.lineno > node.lineno:
            kept = lines[first : docstring.lineno - 1] + lines[docstring.end_lineno : end]
    bare = COMMENT_OR_BLANK.sub("", "\n".join(kept)).split("\n")
    text = "\n".join(filter(str.strip, bare))
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _nested(code: Codebase, names: tuple[str, ...]) -> Location | None:
    """A definition inside another function, where it cannot be called."""
    folded = {fold(name) for name in names}
    for program in code.programs:
        if folded.isdisjoint(map(fold, program.defined_names)):
            continue
        for cell in program.cells:
            nodes = (inner for node in cell.nodes for inner in ast.walk(node))
            for outer in (node for node in nodes if isinstance(node, ast.FunctionDef)):
                for node in outer.body:
                    if isinstance(node, ast.FunctionDef) and fold(node.name) in folded:
                        return Location(program.file, node.lineno, cell.cell)
    return None


def _is_ours(program: Program) -> bool:
    """True of a release's checks and launcher, which are handed in with the student's work."""
    return bool(OF_THE_ENGINE.search(program.text))


def _is_script(program: Program) -> bool:
    """True of a file that does more than import and define."""
    if _is_ours(program):
        return False
    return bool(program.broken) or any(
        not isinstance(node, (*IMPORTS, *DEFINITIONS, ast.Pass))
        and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for cell in program.cells
        for node in cell.nodes
    )
