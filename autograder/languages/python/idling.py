"""Taking out of a function the statements that only draw, or only pause for someone watching."""

import ast
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from autograder.languages.python.drawing import FUNCTIONS, LIBRARIES
from autograder.languages.python.usage import Usage, bound_by, root_of

# These draw whatever they are called on, such as a pandas table or axes that were passed in.
METHODS = frozenset({"plot", "hist", "boxplot", "savefig"})
PAUSES = frozenset({"sleep", "input"})
LONGEST_PAUSE_SECONDS = 2
ASKS_TO_GO_ON = re.compile(r"^\s*$|press|continue|pause|回车|继续", re.IGNORECASE)
DECLARATIONS = (ast.Global, ast.Nonlocal)
FOLDER_MAKERS = frozenset({"mkdir", "makedirs"})
FILE_WRITERS = frozenset({"open", "save", "savez", "savetxt", "to_csv", "dump", "write_text"})
# A value that is worked out with no other calls than these can be left unmade.
PURE_CALLS = frozenset(
    {"arange", "array", "dot", "len", "linspace", "list", "max", "meshgrid", "min", "range", "str"}
)


def drawing_names(imports: Iterable[ast.Import | ast.ImportFrom]) -> set[str]:
    """The names that these imports give to a plotting library or to a part of one."""
    names: set[str] = set()
    for node in imports:
        if isinstance(node, ast.Import):
            names.update(bound_by(each) for each in node.names if _is_library(each.name))
        elif node.module and _is_library(node.module):
            given = set(map(bound_by, node.names))
            # What else comes from pylab is NumPy's.
            names |= given & FUNCTIONS if "pylab" in node.module else given
            names |= FUNCTIONS if "*" in given else set()
    return names


def add_figures(drawing: set[str], nodes: Iterable[ast.AST]) -> None:
    """Add the variables to which these statements assign a figure or a part of one."""
    for node in nodes:
        if isinstance(node, ast.Assign) and _draws(node.value, drawing):
            drawing |= Usage([*node.targets]).binds


def may_idle(body: Usage, drawing: set[str]) -> bool:
    """False of most functions, which then need no closer look."""
    return bool(drawing & body.reads or (METHODS | PAUSES) & body.attributes or PAUSES & body.calls)


def leave_out_idling(function: ast.AST, body: Usage, drawing_outside: set[str]) -> None:
    nodes = list(ast.walk(function))
    # A variable called `hist` or `text` is the function's own.
    parameters = (each.arg for each in nodes if isinstance(each, ast.arg))
    drawing = drawing_outside.difference(_names(function, ast.Store), parameters)
    add_figures(drawing, nodes)
    statements = [node for node in nodes if isinstance(node, ast.Expr)]
    drawn = {node for node in statements if _draws(node.value, drawing)}
    for node in statements:
        if node in drawn or _is_a_pause(node.value) or (drawn and _serves_a_figure(node, body)):
            node.value = _nothing(node)
    if drawn:
        _leave_out_unused(function, drawing)


def _leave_out_unused(function: ast.AST, drawing: set[str]) -> None:
    """Take out the assignments that only the drawing had a use for, the last one first."""
    nodes = list(ast.walk(function))
    reads = Counter(_names(function, ast.Load))
    reads.update(root_of(each.target) for each in nodes if isinstance(each, ast.AugAssign))
    reads.update(name for each in nodes if isinstance(each, DECLARATIONS) for name in each.names)
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    for node in sorted(assignments, key=lambda each: (each.lineno, each.col_offset), reverse=True):
        targets = Usage([*node.targets])
        is_unused = not (targets.reads or any(reads[name] for name in targets.binds))
        if is_unused and (_draws(node.value, drawing) or _is_pure(node.value)):
            reads.subtract(_names(node.value, ast.Load))
            node.targets = [ast.copy_location(ast.Tuple([], ast.Store()), node)]
            node.value = _nothing(node)


def _names(root: ast.AST, context: type[ast.expr_context]) -> list[str]:
    nodes = ast.walk(root)
    return [each.id for each in nodes if isinstance(each, ast.Name) and type(each.ctx) is context]


def _nothing(place: ast.stmt) -> ast.expr:
    # A constant would make a function that only draws look like a stub.
    return ast.copy_location(ast.Tuple([], ast.Load()), place)


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES


def _is_pure(value: ast.expr) -> bool:
    calls = (each for each in ast.walk(value) if isinstance(each, ast.Call))
    return all(_chain(call)[-1] in PURE_CALLS for call in calls)


def _is_a_pause(value: ast.expr) -> bool:
    """True of a short `sleep`, and of "Press enter to continue"."""
    match _chain(value)[-1], value:
        case "sleep", ast.Call(_, [ast.Constant(int(seconds) | float(seconds))]):
            return seconds <= LONGEST_PAUSE_SECONDS
        case "input", ast.Call(ast.Name(), [ast.Constant(str(prompt))]):
            return bool(ASKS_TO_GO_ON.search(prompt))
        case "input", ast.Call(ast.Name(), []):
            return True
    return False


def _serves_a_figure(node: ast.Expr, body: Usage) -> bool:
    """In a function that draws: any pause, and making a folder if nothing else is saved."""
    called = _chain(node.value)[-1]
    saves_more = not FILE_WRITERS.isdisjoint(body.attributes | body.calls)
    return called in PAUSES or (called in FOLDER_MAKERS and not saves_more)


def _draws(value: ast.expr, drawing: set[str]) -> bool:
    if not isinstance(value, ast.Call):
        return False
    first, *methods = _chain(value)
    if first in drawing:
        is_numpy = methods and methods[0] in np.__all__ and methods[0] not in FUNCTIONS
        return not is_numpy
    # pandas also spells it `table.plot.scatter()`.
    is_kind_of_plot = methods[-2:-1] == ["plot"] and methods[-1] in {*FUNCTIONS, "line"}
    return is_kind_of_plot or (first != "self" and not METHODS.isdisjoint(methods[-1:]))


def _chain(node: ast.expr) -> list[str]:
    """The names in `a.b(x)[0].c()`: a, b and c."""
    names = []
    while isinstance(node, ast.Call | ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id if isinstance(node, ast.Name) else "", *reversed(names)]
