"""A stub is its reference without the solution."""

import ast
import re

from autograder.course.errors import UserError
from autograder.wording import _

PROMPT = "# YOUR CODE HERE"
SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION.*?^[ \t]*### END SOLUTION[^\n]*", re.MULTILINE | re.DOTALL
)


def stub_of(reference: str) -> str:
    stub, count = SOLUTION.subn(rf"\1{PROMPT}\n\1raise NotImplementedError", reference)
    if not count or re.search("(BEGIN|END) SOLUTION", stub):
        raise UserError(
            _(
                "A reference solution must stand between `### BEGIN SOLUTION` and "
                "`### END SOLUTION`."
            )
        )
    return stub


def is_untouched(stub: str) -> bool:
    """True if a stub, of this version or an earlier one, holds no one's code or notes."""
    try:
        body = ast.parse(stub).body
    except (SyntaxError, ValueError):
        return False
    inner = (line.strip() for line in stub.splitlines() if line.startswith((" ", "\t")))
    comments = {line for line in inner if line.startswith("#")} - {PROMPT}
    return all(map(_is_scaffolding, body)) and not comments


def _is_scaffolding(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_scaffolding, body))
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
    return ast.unparse(node) == "raise NotImplementedError"
