"""Known mistakes, and other right answers, as an author writes them in solutions/*/mistakes/."""

import ast
import itertools
from collections.abc import Iterator, Mapping, Sequence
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

F = TypeVar("F")
Variants = Mapping[str, Sequence[object]]


@dataclass(frozen=True)
class Label:
    mistake: Mistake | None
    each: Variants

    def __call__(self, function: F) -> F:
        return function


def mistake(id: str, advice: str, *, each: Variants | None = None, **how: str) -> Label:
    """Marks a wrong implementation. docs/authoring.md explains kind, match, raises and reads."""
    symptom = {"match": "symptom"} if how.keys() & {"raises", "reads"} else {}
    if unknown := how.keys() - set(Mistake.__struct_fields__):
        raise TypeError(f"a mistake has no setting called {min(unknown)}")
    fields = {"id": id, "advice": advice, **symptom, **how}
    return Label(msgspec.convert(fields, Mistake), each or {})


def also_right(*, each: Variants | None = None) -> Label:
    """Marks an implementation whose different values earn full marks too."""
    return Label(None, each or {})


@dataclass(frozen=True)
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
            raise UserError(f"{path} does not exist. Write the reference solution there.")
        sources[exercise.name] = decode(path.read_bytes()).replace("\r\n", "\n")
    return sources


def stub_sources(assignment: Assignment) -> dict[str, str]:
    return {name: stub_of(text) for name, text in reference_sources(assignment).items()}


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
            raise UserError(f"{path} is not valid: {type(error).__name__}: {error}.") from error
    return found


def _read(path: Path, references: dict[str, str]) -> Iterator[Implementation]:
    """Only the labels are evaluated here. The functions run in a child, like any student's."""
    labels: dict[str, Any] = {"mistake": mistake, "also_right": also_right}
    shared, labelled = [], []
    for node in ast.parse(decode(path.read_bytes())).body:
        text = ast.unparse(node)
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            labelled.append((node, eval(ast.unparse(node.decorator_list.pop()), labels)))
        elif isinstance(node, ast.Assign):
            exec(text, labels)
            shared += (
                [] if isinstance(eval(ast.unparse(node.targets[0]), labels), Label) else [text]
            )
        elif not text.startswith("from autograder"):
            shared.append(text)
    for node, label in labelled:
        if node.name not in references or not isinstance(label, Label):
            raise ValueError(f"line {node.lineno} must label a function named for an exercise")
        for values in itertools.product(*label.each.values()):
            constants = [f"{n} = {v!r}" for n, v in zip(label.each, values, strict=True)]
            source = "\n".join([*shared, *constants, ast.unparse(node)])
            origin = " ".join([f"mistakes/{path.name}:{node.lineno}", *constants])
            yield Implementation(
                node.name, label.mistake, handin_of({**references, node.name: source}), origin
            )
