"""Prove that files which students can read give nothing away."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment, Course
from autograder.publishing.contents import Files
from autograder.publishing.matlab import matlab_solutions
from autograder.wording import _

# Shorter code is an idiom that any page may hold.
SHORTEST = 24
# A file that holds this share of a function's code gives the function away.
TELLING_SHARE = 0.75


@dataclass(frozen=True)
class Secret:
    description: str
    pieces: frozenset[str]

    def is_in(self, squeezed: str) -> bool:
        found = sum(len(piece) for piece in self.pieces if piece in squeezed)
        return found >= max(SHORTEST, TELLING_SHARE * sum(map(len, self.pieces)))


def squeeze(text: str) -> str:
    """Text without what reformatting changes."""
    return re.sub(r"""[\s"'(),]""", "", text)


def functions_in(path: Path) -> Iterator[tuple[str, frozenset[str]]]:
    """Each top-level definition's name, and its lines without comments or docstrings."""
    source = decode(path.read_bytes())
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise UserError(
            _(
                "{path}, line {line}: {error}. Correct it.",
                path=path,
                line=error.lineno,
                error=error.msg,
            )
        ) from error
    lines = source.split("\n")
    for function in module.body:
        if isinstance(function, ast.FunctionDef | ast.ClassDef):
            code = [
                line
                for node in _statements(function)
                for line in lines[node.lineno - 1 : node.end_lineno]
            ]
            yield function.name, frozenset(squeeze(line.split("#")[0]) for line in code)


def _statements(definition: ast.FunctionDef | ast.ClassDef) -> Iterator[ast.stmt]:
    """What a function does, or a class's methods. A stub shows the signatures and docstrings."""
    for node in definition.body[1:] if ast.get_docstring(definition) else definition.body:
        if isinstance(definition, ast.ClassDef) and isinstance(node, ast.FunctionDef):
            yield from _statements(node)
        else:
            yield node


def secrets_of(assignment: Assignment) -> Iterator[Secret]:
    """The references, known mistakes, hidden checks, hidden key and seed."""
    checks = assignment.checks_file(hidden=False)
    public = squeeze(decode(checks.read_bytes())) if checks.is_file() else ""
    for path in sorted(assignment.solutions.rglob("*.py")):
        place = path.relative_to(assignment.course.root).as_posix()
        for name, pieces in functions_in(path):
            if path == assignment.checks_file(hidden=True):
                pieces = frozenset(piece for piece in pieces if piece not in public)
            yield Secret(f"{name} ({place})", pieces)
    for path, lines in matlab_solutions(assignment):
        yield Secret(f"solutions/{assignment.name}/{path.name}", frozenset(map(squeeze, lines)))
    for path in (assignment.seed_file, assignment.key_file(hidden=True)):
        if path.is_file():
            content = frozenset([squeeze(decode(path.read_bytes()))])
            yield Secret(f"solutions/{assignment.name}/{path.name}", content)


def readable_text(name: str, content: bytes) -> str:
    text = content.decode(errors="replace")
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return text


def refuse_leaks(course: Course, files: Files) -> None:
    """Raise if any of `files` holds a secret of any of the course's assignments."""
    secrets = [secret for name in course.names for secret in secrets_of(course.assignment(name))]
    for name, content in files.items():
        squeezed = squeeze(readable_text(name, content))
        if leaked := next((secret for secret in secrets if secret.is_in(squeezed)), None):
            raise UserError(
                _(
                    "Nothing was written: {file} would give students the secret {secret}. "
                    "Take it out of that file, or out of the file that it is made from.",
                    file=name,
                    secret=leaked.description,
                )
            )
