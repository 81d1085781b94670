"""Python code that repeats one call of a student's function, for a person to run."""

import keyword
from collections.abc import Sequence

from autograder.protocol.messages import Setup
from autograder.protocol.value_types import Numbers

LOADING_OPTIONS = ("whole_file", "as_defined", "old_library", "guards_printing")


def snippet_of(setup: Setup, parameters: Sequence[str], arguments: Sequence[Numbers]) -> str:
    forms = (*setup.forms, *[""] * len(arguments))
    lines = ["import numpy as np"]
    if any(form.startswith("table") for form in forms):
        lines.append("import pandas as pd")
    lines += ["from autograder.languages.python.replay import load", ""]
    for name, value, form in zip(parameters, arguments, forms, strict=False):
        lines.append(f"{name} = {_literal(value, form)}")
    passed = parameters[: len(parameters) - len(setup.globals)]
    # The student chose this name, so it goes in bare only if it can be nothing but a name.
    function = setup.candidate.name
    if not function.isidentifier() or keyword.iskeyword(function) or function in parameters:
        function = "function"
    lines += [f"{function} = {_loading(setup)}", f"print({function}({', '.join(passed)}))"]
    return "\n".join(lines)


def _loading(setup: Setup) -> str:
    start = setup.candidate.start
    arguments = [repr(setup.candidate.name), repr(start.file), f"line={start.line}"]
    if start.cell is not None:
        arguments.append(f"cell={start.cell}")
    arguments += [f"{option}=True" for option in LOADING_OPTIONS if getattr(setup, option)]
    if setup.globals:
        values = ", ".join(f"{name!r}: {name}" for name in setup.globals)
        arguments.append(f"global_values={{{values}}}")
    return f"load({', '.join(arguments)})"


def _literal(value: Numbers, form: str) -> str:
    # The table of languages is imported by every command, and most of them need no NumPy.
    from autograder.protocol.values import unpack_argument

    plain = unpack_argument(value)
    text = repr(plain) if value.plain else f"np.array({plain.tolist()!r})"
    text = text.replace("nan", "np.nan").replace("inf", "np.inf")
    if value.plain:
        return text
    if plain.ndim == 1 and form.endswith(("column", "row")):
        text += ".reshape(1, -1)" if form.endswith("row") else ".reshape(-1, 1)"
    if form.startswith("table"):
        return (
            f"pd.Series({text})" if plain.ndim == 1 and form == "table" else f"pd.DataFrame({text})"
        )
    return f"np.matrix({text})" if form.startswith("matrix") else text
