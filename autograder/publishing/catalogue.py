"""Known mistakes, and other right answers, as an author writes them in solutions/*/mistakes/."""

import ast
import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment
from autograder.languages.handin import HandIn, Source
from autograder.marking.key import Mistake
from autograder.publishing.stubs import stub_of
from autograder.publishing.texts import saved_text
from autograder.wording import _

F = TypeVar("F")
Variants = Mapping[str, Sequence[object]]
Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Label:
    mistake: Mistake | None
    each: Variants

    def __call__(self, function: F) -> F:
        return function


def mistake(id: str, advice: str, *, each: Variants | None = None, **how: str | float) -> Label:
    """Marks a wrong function or class. docs/authoring.md explains kind, price and the rest."""
    symptom = {"match": "symptom"} if how.keys() & {"raises", "reads"} else {}
    if unknown := how.keys() - set(Mistake.__struct_fields__):
        raise TypeError(_("a mistake has no setting called {name}", name=min(unknown)))
    fields = {"id": id, "advice": advice, **symptom, **how}
    return Label(msgspec.convert(fields, Mistake), each or {})


def also_right(*, each: Variants | None = None) -> Label:
    """Marks an implementation whose different values earn full marks too."""
    return Label(None, each or {})


@dataclass(frozen=True, eq=False)
class Implementation:
    """One version of one exercise, as a hand-in that holds the reference for all the others."""

    exercise: str
    mistake: Mistake | None
    handin: HandIn
    origin: str


def reference_sources(assignment: Assignment) -> dict[str, str]:
    sources = {}
    for exercise in assignment.settings.exercises:
        path = assignment.solutions / f"{exercise.name}.py"
        if not path.is_file():
            raise UserError(
                _("{path} does not exist. Write the reference solution there.", path=path)
            )
        sources[exercise.name] = saved_text(path)
    return sources


def stub_sources(assignment: Assignment) -> dict[str, str]:
    stubs = {}
    for name, reference in reference_sources(assignment).items():
        try:
            stubs[name] = stub_of(reference)
        except UserError as error:
            raise UserError(f"{assignment.solutions / name}.py: {error}") from error
    return stubs


def handin_of(modules: dict[str, str]) -> HandIn:
    return HandIn(None, [Source(f"{name}.py", [text]) for name, text in modules.items()])


def implementations(assignment: Assignment) -> list[Implementation]:
    """Each exercise's reference, then all that the catalogue holds."""
    references = reference_sources(assignment)
    found = [Implementation(name, None, handin_of(references), f"{name}.py") for name in references]
    for path in sorted(assignment.solutions.glob("mistakes/*.py")):
        try:
            found += _read(path, references)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise UserError(_("{path} is not valid: {cause}.", path=path, cause=cause)) from error
    _require_one_price_each(found)
    return found


def _read(path: Path, references: dict[str, str]) -> Iterator[Implementation]:
    shared, labelled = _sorted_out(ast.parse(decode(path.read_bytes()), path.name).body, references)
    for node, label in labelled:
        if node.name not in references:
            raise ValueError(
                _(
                    "line {line} labels {name}, which is no exercise in assignment.toml",
                    line=node.lineno,
                    name=node.name,
                )
            )
        definition = ast.unparse(node)
        for values in itertools.product(*label.each.values()):
            constants = [f"{n} = {v!r}" for n, v in zip(label.each, values, strict=True)]
            source = "\n".join([*shared, *constants, definition])
            origin = " ".join([f"mistakes/{path.name}:{node.lineno}", *constants])
            yield Implementation(
                node.name, label.mistake, handin_of({**references, node.name: source}), origin
            )


def _sorted_out(
    statements: list[ast.stmt], exercises: Collection[str]
) -> tuple[list[str], list[tuple[Definition, Label]]]:
    """The code that every version shares, and each labelled definition without its label.

    Only the labels are evaluated here. The definitions run in a child, like any student's.
    """
    names: dict[str, Any] = {"mistake": mistake, "also_right": also_right}
    shared, labelled = [], []
    for node in statements:
        if isinstance(node, Definition) and (label := _take_label(node, names)):
            labelled.append((node, label))
        elif isinstance(node, Definition) and node.decorator_list and node.name in exercises:
            raise ValueError(_("the decorator on line {line} is no label", line=node.lineno - 1))
        elif isinstance(node, ast.Assign) and _binds_a_label(node, names):
            continue
        elif not (text := ast.unparse(node)).startswith("from autograder"):
            shared.append(text)
    return shared, labelled


def _take_label(node: Definition, names: dict[str, Any]) -> Label | None:
    """Any other decorator, such as `dataclass`, stays."""
    for decorator in node.decorator_list:
        head = decorator.func if isinstance(decorator, ast.Call) else decorator
        if isinstance(head, ast.Name) and head.id in names:
            node.decorator_list.remove(decorator)
            label = eval(ast.unparse(decorator), names)
            if not isinstance(label, Label):
                raise ValueError(_("the label on line {line} lacks its brackets", line=head.lineno))
            return label
    return None


def _binds_a_label(node: ast.Assign, names: dict[str, Any]) -> bool:
    """A constant is kept in `names` too, since a label may use it."""
    try:
        exec(ast.unparse(node), names)
    except NameError:
        # It needs one of the file's imports, which only the child runs.
        if re.search(r"\b(mistake|also_right)\(", ast.unparse(node)):
            raise
        return False
    return isinstance(eval(ast.unparse(node.targets[0]), names), Label)


def _require_one_price_each(versions: list[Implementation]) -> None:
    """A student is told of an id, so what it keeps cannot depend on which version they match."""
    first: dict[tuple[str, str], tuple[float | None, str]] = {}
    for version in versions:
        if known := version.mistake:
            price, origin = first.setdefault(
                (version.exercise, known.id), (known.price, version.origin)
            )
            if price != known.price:
                raise UserError(
                    _(
                        "{first} and {second} give the mistake {id} different prices. "
                        "Give both the same, or different ids.",
                        first=origin,
                        second=version.origin,
                        id=known.id,
                    )
                )
