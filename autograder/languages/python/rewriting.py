"""What the rewritings of a student's code share."""

import ast


def through(helper: str, value: ast.expr, *more: ast.expr) -> ast.expr:
    """The expression `helper(value, ...)`, at the value's own place in the file."""
    return ast.copy_location(ast.Call(ast.Name(helper, ast.Load()), [value, *more], []), value)
