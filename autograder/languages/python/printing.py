"""Statements that only print. An error in one spoils no result, so the code can go on past it."""

import ast

from autograder.languages.python.usage import Usage

PRINTERS = frozenset({"print", "display"})
LOG_LEVELS = frozenset({"debug", "info"})


def may_print(body: Usage) -> bool:
    return not (PRINTERS.isdisjoint(body.calls) and LOG_LEVELS.isdisjoint(body.attributes))


def _only_prints(node: ast.AST) -> bool:
    """True also of `if step % (steps // 10) == 0: print(...)`, which fails on a short run."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name in PRINTERS
        case ast.Expr(ast.Call(ast.Attribute(_, name))):
            return name in LOG_LEVELS
        case ast.If(_, body, otherwise):
            return all(map(_only_prints, (*body, *otherwise)))
    return False


class _Guard(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if not (isinstance(node, ast.stmt) and _only_prints(node)):
            return self.generic_visit(node)
        handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
        return ast.copy_location(ast.Try([node], [handler], [], []), node)


def guarded(node: ast.stmt) -> ast.stmt:
    changed = _Guard().visit(node)
    assert isinstance(changed, ast.stmt)
    return changed
