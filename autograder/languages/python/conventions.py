"""What a hand-in's own text shows about the forms in which it means to get its arguments."""

import ast
import re
from collections import defaultdict

from autograder.languages.python.errors import TABLE_ATTRIBUTES
from autograder.languages.python.parsing import Function, Program
from autograder.languages.python.usage import Usage, root_of

# Some of "column", "row" and "matrix".
Forms = frozenset[str]
PLAIN: Forms = frozenset()
COLUMN, ROW, MATRIX = frozenset({"column"}), frozenset({"row"}), frozenset({"matrix"})
TRANSPOSED = {"column": "row", "row": "column", "matrix": "matrix"}

# A release's own checks, which are handed in with the work, call each function on this.
CALLED_BY_CHECKS = "student"
MATRIX_MAKERS = frozenset({"matrix", "mat", "asmatrix", "bmat"})
MAY_MAKE_MATRIX = re.compile(r"mat(?:rix)?[ \t]*\(|\.(?:as)?mat(?:rix)?\b")
# Each makes an array of the shape that it is given.
SHAPE_TAKERS = frozenset({"zeros", "ones", "empty", "full", "rand", "randn", "random"})
# Each gives an array in the same form as the one that it is given.
FORM_KEEPERS = frozenset(
    {"array", "asarray", "copy", "astype", "to_numpy", "zeros_like", "ones_like", "float64"}
)
# These are also methods of lists and dictionaries.
ALSO_PLAIN_METHODS = frozenset({"values", "index", "insert"})


def makes_matrix(program: Program) -> bool:
    if not MAY_MAKE_MATRIX.search(program.text):
        return False
    for cell in program.cells:
        usage = Usage([*cell.nodes])
        names = usage.attributes | ((usage.calls | usage.calls_later) - program.defined_names)
        if names & MATRIX_MAKERS:
            return True
    return False


def uses_table(function: Function, body: Usage) -> bool:
    """True if it uses, on an argument or on what it makes of one, what only a table has."""
    if body.attributes.isdisjoint(TABLE_ATTRIBUTES):
        return False
    own = body.binds | {each.arg for each in (*function.args.posonlyargs, *function.args.args)}
    nodes = list(ast.walk(function))
    own -= {each.asname or each.name for each in nodes if isinstance(each, ast.alias)}
    called = {each.func for each in nodes if isinstance(each, ast.Call)}
    return any(
        isinstance(node, ast.Attribute)
        and node.attr in TABLE_ATTRIBUTES
        and not (node.attr in ALSO_PLAIN_METHODS and node in called)
        and _origin(node.value) in own
        for node in nodes
    )


def _origin(node: ast.expr) -> str:
    """The `X` of `(X.mean() - 1)[0]`."""
    while True:
        match node:
            case ast.Attribute(inner) | ast.Subscript(inner) | ast.Call(inner) | ast.BinOp(inner):
                node = inner
            case _:
                return node.id if isinstance(node, ast.Name) else ""


class Calls:
    """Reads a hand-in's files from top to bottom, noting the forms in which it passes arrays."""

    def __init__(self, programs: list[Program]) -> None:
        self.unread = list(programs)
        self.passed: defaultdict[str, Forms] = defaultdict(frozenset)
        self.callers: defaultdict[str, set[str]] = defaultdict(set)
        # What each of the hand-in's functions returns, a value at a time.
        self.results: dict[str, list[Forms]] = {}

    def forms_for(self, name: str) -> Forms:
        """Those in which this function gets arguments, also by way of a function that calls it."""
        reached, pending = {name}, [name]
        while pending:
            callee = pending.pop()
            for program in [each for each in self.unread if callee in each.text]:
                self.unread.remove(program)
                self._block([node for cell in program.cells for node in cell.nodes], {}, "")
            pending += self.callers[callee] - reached
            reached |= self.callers[callee]
        return PLAIN.union(*(self.passed[each] for each in reached))

    def _block(self, nodes: list[ast.stmt], known: dict[str, Forms], function: str) -> None:
        pending: list[ast.AST] = list(reversed(nodes))
        while pending:
            node = pending.pop()
            if isinstance(node, ast.FunctionDef):
                parameters = {each.arg: PLAIN for each in node.args.args}
                self._block(node.body, known | parameters, node.name)
                continue
            children = list(ast.iter_child_nodes(node))
            for child in children:
                if isinstance(child, ast.expr):
                    self._note_calls(child, known, function)
            if isinstance(node, ast.Assign):
                self._assign(node, known)
            elif isinstance(node, ast.Return) and node.value:
                self.results[function] = self._each(node.value, known)
            pending += (each for each in reversed(children) if not isinstance(each, ast.expr))

    def _note_calls(self, expression: ast.expr, known: dict[str, Forms], function: str) -> None:
        for node in ast.walk(expression):
            if isinstance(node, ast.Call) and root_of(node.func) != CALLED_BY_CHECKS:
                callee = _name_of(node.func)
                self.callers[callee].update([function] if function else [])
                for argument in (*node.args, *(each.value for each in node.keywords)):
                    self.passed[callee] |= self._forms(argument, known)

    def _assign(self, node: ast.Assign, known: dict[str, Forms]) -> None:
        values = self._each(node.value, known)
        for target in node.targets:
            names = target.elts if isinstance(target, ast.Tuple) else [target]
            fitting = values if len(values) == len(names) else [PLAIN] * len(names)
            for name, forms in zip(names, fitting, strict=True):
                if isinstance(name, ast.Name) and (forms or name.id in known):
                    known[name.id] = forms

    def _each(self, node: ast.expr, known: dict[str, Forms]) -> list[Forms]:
        if isinstance(node, ast.Tuple):
            return [self._forms(each, known) for each in node.elts]
        if isinstance(node, ast.Call) and _name_of(node.func) in self.results:
            return self.results[_name_of(node.func)]
        return [self._forms(node, known)]

    def _forms(self, node: ast.expr, known: dict[str, Forms]) -> Forms:
        match node:
            case ast.Name(name):
                return known.get(name, PLAIN)
            case ast.Attribute(inner, "T"):
                return _transposed(self._forms(inner, known))
            case ast.Attribute(inner, "values") | ast.UnaryOp(_, inner):
                return self._forms(inner, known)
            case ast.BinOp(_, ast.MatMult(), right):
                return self._forms(right, known)
            case ast.BinOp(left, _, right):
                return self._forms(left, known) | self._forms(right, known)
            case ast.Subscript(inner, index):
                return _indexed(inner, index, self._forms(inner, known))
            case ast.List(rows):
                return _listed(rows)
            case ast.Call():
                return self._result(node, known)
        return PLAIN

    def _result(self, call: ast.Call, known: dict[str, Forms]) -> Forms:
        name, arguments = _name_of(call.func), call.args
        # `np.reshape(y, shape)` and `y.reshape(shape)` come to the same list.
        if isinstance(call.func, ast.Attribute) and _name_of(call.func.value) not in (
            "np",
            "numpy",
        ):
            arguments = arguments if name in SHAPE_TAKERS else [call.func.value, *arguments]
        if name in SHAPE_TAKERS or name == "reshape":
            return _shaped(arguments[name == "reshape" :])
        if name in ("expand_dims", "vstack") and len(arguments) == 1 + (name == "expand_dims"):
            return COLUMN
        if not arguments:
            return PLAIN
        given = self._forms(arguments[-1 if name == "dot" else 0], known)
        if name in MATRIX_MAKERS:
            # A vector becomes a row, and a table's column stays one.
            return MATRIX | COLUMN | ROW
        if name == "transpose":
            return _transposed(given)
        return given if name in FORM_KEEPERS or name == "dot" else PLAIN


def _name_of(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _transposed(forms: Forms) -> Forms:
    return frozenset(TRANSPOSED[form] for form in forms)


def _shaped(arguments: list[ast.expr]) -> Forms:
    """The form of a shape that is given as `(m, 1)`, or as the arguments `m, 1`."""
    is_one_argument = arguments and isinstance(arguments[0], ast.Tuple | ast.List)
    match arguments[0].elts if is_one_argument else arguments:  # type: ignore[attr-defined]
        case [_, ast.Constant(1)]:
            return COLUMN
        case [ast.Constant(1), _]:
            return ROW
    return PLAIN


def _listed(rows: list[ast.expr]) -> Forms:
    """The form of `[[1], [2]]`, `[[1, 2]]` or `[y]`."""
    if rows and all(isinstance(row, ast.List) and len(row.elts) == 1 for row in rows):
        return COLUMN
    return ROW if len(rows) == 1 and not isinstance(rows[0], ast.Constant) else PLAIN


def _indexed(array: ast.expr, index: ast.expr, forms: Forms) -> Forms:
    match index:
        case ast.Tuple([ast.Constant(None) | ast.Attribute(_, "newaxis"), _]):
            return ROW
        case ast.Tuple([_, ast.Constant(None) | ast.Attribute(_, "newaxis") | ast.List([_])]):
            return COLUMN | forms & MATRIX
        case ast.Tuple([*_, ast.Constant(None) | ast.Attribute(_, "newaxis")]):
            return COLUMN
        case ast.Tuple([_, ast.Slice() as columns]) if _may_be_one_wide(columns):
            return COLUMN | forms & MATRIX
        case ast.List([_]):
            return COLUMN
        case ast.Slice():
            return forms
    is_stacked = _name_of(array) == "c_" and not isinstance(index, ast.Tuple)
    return COLUMN if is_stacked else forms if "matrix" in forms else PLAIN


def _may_be_one_wide(columns: ast.Slice) -> bool:
    """True of `-1:`, `1:2`, `2:` and `n-1:n`. One that starts at 0 takes the features."""
    match columns.lower, columns.upper:
        case (None | ast.Constant(0), _):
            return False
        case (ast.Constant(int(first)), ast.Constant(int(end))):
            return end - first == 1
    return True
