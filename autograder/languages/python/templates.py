"""Telling a function that nobody has written yet, in any course's template."""

import ast

from autograder.languages.python.usage import Function, Usage

# With these a template measures its arguments, makes room for its results and speaks to a person.
PREPARING = frozenset(
    {"len", "shape", "size", "ndim", "range", "print", "format", "float", "int", "list"}
    | {"zeros", "ones", "empty", "zeros_like", "ones_like", "empty_like", "nan"}
    | {"array", "asarray", "astype", "copy", "append"}
)


def only_prepares(function: Function, body: Usage) -> bool:
    """True if it computes nothing. It may still record what a helper says, step after step."""
    if not body.attributes <= PREPARING:
        return False
    recorded: set[ast.AST] = set()
    for node in ast.walk(function):
        match node:
            case ast.BinOp() | ast.AugAssign():
                return False
            case ast.Subscript(value, _, ast.Load()) if not ast.unparse(value).endswith(".shape"):
                return False
            case ast.Assign([ast.Subscript()], value) | ast.Call(
                ast.Attribute(_, "append"), [value]
            ):
                recorded.add(value)
            case ast.Call(ast.Name(name)) if name not in PREPARING and node not in recorded:
                return False
    return True
