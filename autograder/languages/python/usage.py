"""Which of a module's names a top-level statement reads, binds and changes."""

import ast
from collections.abc import Callable
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
# Annotations are never evaluated, so a type alone does not load its library.
SKIPPED_FIELDS = frozenset({"annotation", "returns", "type_params", "ctx", "op", "ops"})


class Usage:
    """What some code does with the names of the scope that it stands in."""

    def __init__(self, nodes: list[Any]) -> None:
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        # As in `table[key] = value` and `items.append(value)`.
        self.changes: set[str] = set()
        self.calls: set[str] = set()
        self.declared_global: set[str] = set()
        # What the functions that it defines bind or change, and call, once they are called.
        self.sets_later: set[str] = set()
        self.calls_later: set[str] = set()
        # These four include what stands inside those functions.
        self.strings: set[str] = set()
        self.attributes: set[str] = set()
        self.sets_attributes = False
        self.imports: list[ast.Import | ast.ImportFrom] = []
        # The same record for the inside of each of those functions.
        self.bodies: dict[Function, Usage] = {}
        self._pending = nodes
        while nodes:
            node = nodes.pop()
            _VISITS.get(type(node), Usage._children)(self, node)

    def _children(self, node: Any) -> None:
        for field in getattr(node, "_fields", ()):
            if field not in SKIPPED_FIELDS:
                child = getattr(node, field, None)
                if type(child) is list:
                    self._pending += child
                elif child is not None:
                    self._pending.append(child)

    def _name(self, node: ast.Name) -> None:
        (self.reads if type(node.ctx) is ast.Load else self.binds).add(node.id)

    def _constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str):
            self.strings.add(node.value)

    def _operation(self, node: ast.BinOp) -> None:
        self._pending += (node.left, node.right)

    def _attribute(self, node: ast.Attribute) -> None:
        self.attributes.add(node.attr)
        if type(node.ctx) is not ast.Load:
            # A method's own object goes with the module that defined its class.
            self.sets_attributes |= not (
                isinstance(node.value, ast.Name) and node.value.id == "self"
            )
            self.changes.add(root_of(node))
        self._pending.append(node.value)

    def _subscript(self, node: ast.Subscript) -> None:
        if type(node.ctx) is ast.Store:
            self.changes.add(root_of(node))
        self._pending += (node.value, node.slice)

    def _call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Name):
            self.calls.add(node.func.id)
        self._pending += (node.func, *node.args, *node.keywords)

    def _expression(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
            self.changes.add(root_of(node.value.func))
        self._pending.append(node.value)

    def _update(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.reads.add(node.target.id)
        self._pending += (node.target, node.value)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        self.imports.append(node)
        self.binds.update(map(bound_by, node.names))

    def _global(self, node: ast.Global) -> None:
        self.declared_global.update(node.names)

    def _function(self, node: Function) -> None:
        inner = Usage([*node.body] if isinstance(node.body, list) else [node.body])
        signature = node.args
        every = (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)
        parameters = {each.arg for each in (*every, signature.vararg, signature.kwarg) if each}
        local = (inner.binds | parameters) - inner.declared_global
        self.reads |= (inner.reads | inner.declared_global) - local
        self.sets_later |= (inner.changes | inner.sets_later | inner.declared_global) - local
        self.calls_later |= (inner.calls | inner.calls_later) - local
        self._include(inner)
        self.bodies[node] = inner
        self._pending += (*signature.defaults, *signature.kw_defaults)
        if not isinstance(node, ast.Lambda):
            self.binds.add(node.name)
            self.calls.update(map(root_of, node.decorator_list))
            self._pending += node.decorator_list

    def _class(self, node: ast.ClassDef) -> None:
        inner = Usage([*node.bases, *node.keywords, *node.decorator_list, *node.body])
        self.binds.add(node.name)
        self.reads |= inner.reads
        self.calls |= inner.calls
        self.calls_later |= inner.calls_later
        self.bodies |= inner.bodies
        self._include(inner)

    def _comprehension(self, node: ast.ListComp) -> None:
        inner = Usage(list(ast.iter_child_nodes(node)))
        self.reads |= inner.reads - inner.binds
        self.calls |= inner.calls
        self.calls_later |= inner.calls_later
        self._include(inner)
        # The first iterable is evaluated outside, as in `[x * x for x in x]`.
        if isinstance(outermost := node.generators[0].iter, ast.Name):
            self.reads.add(outermost.id)

    def _include(self, inner: "Usage") -> None:
        self.strings |= inner.strings
        self.attributes |= inner.attributes
        self.sets_attributes |= inner.sets_attributes
        self.imports += inner.imports


_VISITS: dict[type, Callable[[Usage, Any], None]] = {
    ast.Name: Usage._name,
    ast.Constant: Usage._constant,
    ast.BinOp: Usage._operation,
    ast.Attribute: Usage._attribute,
    ast.Subscript: Usage._subscript,
    ast.Call: Usage._call,
    ast.Expr: Usage._expression,
    ast.AugAssign: Usage._update,
    ast.Import: Usage._import,
    ast.ImportFrom: Usage._import,
    ast.Global: Usage._global,
    ast.FunctionDef: Usage._function,
    ast.AsyncFunctionDef: Usage._function,
    ast.Lambda: Usage._function,
    ast.ClassDef: Usage._class,
    ast.ListComp: Usage._comprehension,
    ast.SetComp: Usage._comprehension,
    ast.DictComp: Usage._comprehension,
    ast.GeneratorExp: Usage._comprehension,
}


def bound_by(imported: ast.alias) -> str:
    return imported.asname or imported.name.partition(".")[0]


def root_of(node: ast.AST) -> str:
    """The `a` of `a.b[0].c`, or nothing if the chain does not start at a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
