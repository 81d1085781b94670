"""MATLAB code that repeats one call of a student's function, for a person to run."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from autograder.course.text import one_line
from autograder.protocol.messages import Setup
from autograder.protocol.value_types import Numbers


def snippet_of(setup: Setup, parameters: Sequence[str], arguments: Sequence[Numbers]) -> str:
    candidate = setup.candidate
    file = PurePosixPath(candidate.start.file)
    lines = [f"% {one_line(candidate.name)}: {one_line(str(candidate.start))}"]
    if file.parent.parts:
        lines.append(f"addpath({_quoted(str(file.parent))});")
    lines += [f"global {name}" for name in setup.globals]
    for name, literal in zip(parameters, _literals(arguments, setup.forms), strict=True):
        lines.append(f"{name} = {literal};")
    # MATLAB calls a file's first function by the file's name. Names go in only as quoted text.
    called = file.stem if candidate.in_own_file and file.stem.isidentifier() else candidate.name
    passed = parameters[: len(parameters) - len(setup.globals)]
    lines += [
        f"results = cell(1, max(1, nargout({_quoted(called)})));",
        f"[results{{:}}] = feval({', '.join([_quoted(called), *passed])});",
        "celldisp(results)",
    ]
    return "\n".join(lines)


def _quoted(text: str) -> str:
    return "'" + one_line(text).replace("'", "''") + "'"


def _literals(arguments: Sequence[Numbers], forms: Sequence[str]) -> Iterator[str]:
    # The table of languages is imported by every command, and most of them need no NumPy.
    from autograder.languages.octave.values import as_matrices

    for value, matrix in zip(arguments, as_matrices(arguments, forms), strict=True):
        rows = matrix.reshape(len(matrix), -1).tolist() if matrix.size else []
        text = "; ".join(", ".join(repr(x).removesuffix(".0") for x in row) for row in rows)
        yield text if value.plain else f"[{text}]"
