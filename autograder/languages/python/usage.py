"""Which of a module's names a top-level statement reads, binds and changes."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass
class Usage:
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    # As in `table[key] = value` and `items.append(value)`.
    changes: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    # What the functions that it defines bind or change once they are called.
    sets_later: set[str] = field(default_factory=set)
    calls_later: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)


def usage_of(statement: ast.stmt) -> Usage:
    usage = Usage()
    _scan([statement], usage, set())
    return usage


def _scan(nodes: list[ast.AST], usage: Usage, declared_global: set[str]) -> None:
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Name):
            (usage.reads if isinstance(node.ctx, ast.Load) else usage.binds).add(node.id)
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                usage.strings.add(node.value)
        elif isinstance(node, Function):
            nodes += _scan_function(node, usage)
        elif isinstance(node, Comprehension | ast.ClassDef):
            inner = Usage()
            _scan(list(ast.iter_child_nodes(node)), inner, declared_global)
            is_class = isinstance(node, ast.ClassDef)
            usage.reads |= inner.reads if is_class else inner.reads - inner.binds
            usage.binds |= {node.name} if isinstance(node, ast.ClassDef) else set()
            usage.calls |= inner.calls
            usage.calls_later |= inner.calls_later
        else:
            _note(node, usage, declared_global)
            nodes += _children(node)


def _scan_function(node: Function, usage: Usage) -> list[ast.AST]:
    """Note what the body needs, and return what runs when the function is defined."""
    inner, declared_global, signature = Usage(), set[str](), node.args
    _scan([*node.body] if isinstance(node.body, list) else [node.body], inner, declared_global)
    parameters = {arg.arg for arg in ast.iter_child_nodes(signature) if isinstance(arg, ast.arg)}
    local = (inner.binds | parameters) - declared_global
    usage.reads |= (inner.reads | declared_global) - local
    usage.sets_later |= (inner.changes | inner.sets_later | declared_global) - local
    usage.calls_later |= (inner.calls | inner.calls_later) - local
    usage.strings |= inner.strings
    now: list[ast.AST] = [*signature.defaults, *filter(None, signature.kw_defaults)]
    if not isinstance(node, ast.Lambda):
        usage.binds.add(node.name)
        usage.calls |= {_root(decorator) for decorator in node.decorator_list}
        now += node.decorator_list
    return now


def _note(node: ast.AST, usage: Usage, declared_global: set[str]) -> None:
    match node:
        case ast.alias(name, asname):
            usage.binds.add(asname or name.partition(".")[0])
        case ast.Global(names):
            declared_global.update(names)
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            usage.changes.add(_root(node))
        case ast.Expr(ast.Call(ast.Attribute() as method)):
            usage.changes.add(_root(method))
        case ast.Call(ast.Name(name)):
            usage.calls.add(name)
        case ast.AugAssign(ast.Name(name)):
            usage.reads.add(name)


def _children(node: ast.AST) -> Iterator[ast.AST]:
    # Annotations are never evaluated, so a type alone does not load its library.
    annotation = getattr(node, "annotation", None)
    return (child for child in ast.iter_child_nodes(node) if child is not annotation)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
