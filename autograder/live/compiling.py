"""Compiles a file of checks so that its assertions explain themselves, and its seeds are seen."""

import ast
from types import CodeType
from typing import Any

# The compiled code calls these, and whoever runs it supplies them.
EXPLAIN = "__explain__"
NOTE_SEED = "__note_seed__"

SIGNS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}


class CompiledChecks:
    def __init__(self, source: str, path: str) -> None:
        tree = ast.fix_missing_locations(Instrument().visit(ast.parse(source, path)))
        self.path, self.statements = path, tree.body
        # A test that another calls must be defined for that one too.
        self.mentioned = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self.codes: dict[str | None, CodeType] = {}

    def code(self, only: str | None) -> CodeType:
        """The whole file, or all of it but the tests other than `only`, which is much quicker."""
        if only not in self.codes:
            kept = [each for each in self.statements if not (only and self._is_other(each, only))]
            # Python's -O would otherwise drop every assertion, and pass every student.
            self.codes[only] = compile(
                ast.Module(kept, []), self.path, "exec", dont_inherit=True, optimize=0
            )
        return self.codes[only]

    def _is_other(self, statement: ast.stmt, test: str) -> bool:
        if not (isinstance(statement, ast.FunctionDef) and statement.name.startswith("test")):
            return False
        is_fixture = any("fixture" in ast.unparse(each) for each in statement.decorator_list)
        return not (is_fixture or statement.name == test or statement.name in self.mentioned)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class Instrument(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        # `np.random.seed(3)` in a check is meant for the student's code too.
        if len(node.args) == 1 and ast.unparse(node.func).endswith("random.seed"):
            node.args = [_call(NOTE_SEED, node.args[0])]
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        """One with no message gets its own text, and the two sides of a comparison."""
        explanation: list[ast.expr] = [ast.Constant(ast.unparse(node))]
        self.generic_visit(node)
        if node.msg is not None:
            return node
        test = node.test
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            test.left = ast.NamedExpr(ast.Name("__left__", ast.Store()), test.left)
            test.comparators = [
                ast.NamedExpr(ast.Name("__right__", ast.Store()), test.comparators[0])
            ]
            explanation += [
                ast.Name("__left__", ast.Load()),
                ast.Constant(SIGNS[type(test.ops[0])]),
                ast.Name("__right__", ast.Load()),
            ]
        node.msg = _call(EXPLAIN, *explanation)
        return node
