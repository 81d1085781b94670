"""A stub is its reference without the solution."""

import ast
import re

from autograder.course.errors import UserError

SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION.*?^[ \t]*### END SOLUTION[^\n]*", re.MULTILINE | re.DOTALL
)


def stub_of(reference: str) -> str:
    stub, count = SOLUTION.subn(r"\1# YOUR CODE HERE\n\1raise NotImplementedError", reference)
    if not count or re.search("(BEGIN|END) SOLUTION", stub):
        raise UserError(
            "A reference solution must stand between `### BEGIN SOLUTION` and `### END SOLUTION`."
        )
    return stub


def is_untouched(stub: str) -> bool:
    """True if a stub, of this version or an earlier one, holds no code of anyone's."""
    try:
        body = ast.parse(stub).body
    except (SyntaxError, ValueError):
        return False
    return all(map(_is_scaffolding, body))


def _is_scaffolding(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body):
            return all(map(_is_scaffolding, body))
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
    return ast.unparse(node) == "raise NotImplementedError"
