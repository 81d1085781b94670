"""Python code that repeats one call of a student's function, for a person to run."""

import keyword
from collections.abc import Sequence

from autograder.protocol.messages import Candidate, Setup
from autograder.protocol.value_types import Numbers


def snippet_of(setup: Setup, parameters: Sequence[str], arguments: Sequence[Numbers]) -> str:
    forms = setup.forms or [""] * len(arguments)
    lines = ["import numpy as np"]
    if "table" in forms:
        lines.append("import pandas as pd")
    lines += [*_loading(setup.candidate), ""]
    for name, value, form in zip(parameters, arguments, forms, strict=True):
        lines.append(f"{name} = {_literal(value, form)}")
    passed = [name for name in parameters if name not in setup.globals]
    lines += [f"function.__globals__[{name!r}] = {name}" for name in setup.globals]
    lines.append(f"print(function({', '.join(passed)}))")
    return "\n".join(lines)


def _loading(candidate: Candidate) -> list[str]:
    """Lines that bind `function`. Names that the student chose go in only as quoted text."""
    file = candidate.start.file
    if candidate.start.cell is not None:
        is_name = candidate.name.isidentifier() and not keyword.iskeyword(candidate.name)
        name = candidate.name if is_name else f"globals()[{candidate.name!r}]"
        return [f"function = {name}  # {file!r} [{candidate.start.cell}]"]
    return [
        "import os, runpy, sys",
        f"sys.path.insert(0, os.path.dirname({file!r}))",
        f"function = runpy.run_path({file!r})[{candidate.name!r}]",
    ]


def _literal(value: Numbers, form: str) -> str:
    # The table of languages is imported by every command, and most of them need no NumPy.
    from autograder.protocol.values import unpack_argument

    plain = unpack_argument(value)
    if value.plain:
        return repr(plain)
    text = f"np.array({plain.tolist()!r})".replace("nan", "np.nan").replace("inf", "np.inf")
    if plain.ndim == 1 and form.endswith(("column", "row")):
        text += ".reshape(1, -1)" if form.endswith("row") else ".reshape(-1, 1)"
    if form == "table":
        return f"pd.Series({text})" if plain.ndim == 1 else f"pd.DataFrame({text})"
    return f"np.matrix({text})" if form.startswith("matrix") else text
