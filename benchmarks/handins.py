"""A seeded class of made-up hand-ins, no two alike."""

import json
import random
import shutil
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import Self

SIGNATURES = {
    "computeCost": "X, y, theta",
    "gradientDescent": "X, y, theta, alpha, num_iters",
    "featureNormalize": "X",
    "normalEqn": "X, y",
    "rms": "predicted, actual",
}
VECTORISED = {
    "computeCost": """
        $m = len(y)
        $errors = X @ theta - y
        return np.sum($errors**2) / (2 * $m)""",
    "gradientDescent": """
        $m = len(y)
        $history = []
        for $step in range(num_iters):
            theta = theta - alpha / $m * X.T @ (X @ theta - y)
            $history.append(computeCost(X, y, theta))
        return theta, $history""",
    "featureNormalize": """
        mu, sigma = X.mean(axis=0), X.std(axis=0)
        return (X - mu) / sigma, mu, sigma""",
    "normalEqn": """
        return np.linalg.inv(X.T @ X) @ X.T @ y""",
    "rms": """
        $errors = predicted - actual
        return np.sqrt(np.mean($errors**2))""",
}
COLUMNS = VECTORISED | {
    "computeCost": """
        $errors = X.dot(theta) - y
        return ($errors.T.dot($errors))[0, 0] / (2 * len(y))""",
    "normalEqn": """
        return np.linalg.pinv(X.T.dot(X)).dot(X.T).dot(y)""",
}
MATRICES = VECTORISED | {
    "computeCost": """
        return np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))""",
    "gradientDescent": """
        $history = np.zeros(num_iters)
        for $step in range(num_iters):
            $errors = X * theta.T - y
            moved = np.matrix(np.zeros(theta.shape))
            for j in range(theta.shape[1]):
                moved[0, j] = theta[0, j] - alpha * np.sum(np.multiply($errors, X[:, j])) / len(X)
            theta = moved
            $history[$step] = computeCost(X, y, theta)
        return theta, $history""",
}
LOOPS = VECTORISED | {
    "computeCost": """
        total = 0.0
        for i in range(len(y)):
            total += (np.dot(X[i], theta) - y[i]) ** 2
        return total / (2 * len(y))""",
    "gradientDescent": """
        $m, $history = len(y), np.zeros(num_iters)
        for $step in range(num_iters):
            $errors = [np.dot(X[i], theta) - y[i] for i in range($m)]
            slopes = [sum($errors[i] * X[i, j] for i in range($m)) for j in range(len(theta))]
            theta = theta - alpha * np.array(slopes) / $m
            $history[$step] = computeCost(X, y, theta)
        return theta, $history""",
    "featureNormalize": """
        mu = np.array([np.mean(column) for column in X.T])
        sigma = np.array([np.std(column, ddof=1) for column in X.T])
        return (X - mu) / sigma, mu, sigma""",
}
# How a style needs X, y and theta.
FORMS = [(COLUMNS, ("", "column", "column")), (MATRICES, ("matrix", "matrix-column", "matrix-row"))]
STYLES = [VECTORISED] * 5 + [COLUMNS] * 2 + [MATRICES] * 2 + [LOOPS]
# Each turns one vectorised function wrong. The last is no known mistake.
MISTAKES = [
    ("computeCost", "(2 * $m)", "$m"),
    ("computeCost", "/ (2 * $m)", "/ 2 * $m"),
    ("gradientDescent", "alpha / $m", "alpha"),
    ("gradientDescent", "return theta, $history", "return theta"),
    ("featureNormalize", "X.std(axis=0)", "X.var(axis=0)"),
    ("normalEqn", "@ X.T @ y", "@ y"),
    ("rms", "np.mean", "np.sum"),
    ("rms", "**2", "**4"),
]
NAMES = {
    "m": ["m", "rows", "count", "n_samples"],
    "errors": ["errors", "diff", "residual", "err", "delta"],
    "history": ["J_history", "costs", "history"],
    "step": ["step", "it", "k", "epoch"],
}
LIGHT_IMPORTS = "import numpy as np\n"
HEAVY_IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n"


@dataclass(frozen=True)
class Student:
    id: str
    imports: str
    functions: dict[str, str]
    forms: tuple[str, ...] = ()
    # The exercise that has a mistake.
    wrong: str | None = None

    def with_body(self, name: str, body: str) -> Self:
        return replace(self, functions=self.functions | {name: _function(name, body)}, wrong=name)

    @property
    def script(self) -> str:
        return "\n\n".join([self.imports, *self.functions.values()])


def _function(name: str, body: str) -> str:
    return f"def {name}({SIGNATURES[name]}):{textwrap.indent(textwrap.dedent(body), '    ')}\n"


def make_student(number: int, style: dict[str, str], rng: random.Random, heavy: bool) -> Student:
    names = {key: rng.choice(choices) for key, choices in NAMES.items()}
    comment = f"  # made-up hand-in {number}"
    functions = {
        name: _function(name, Template(body).substitute(names) + comment)
        for name, body in style.items()
    }
    forms = next((forms for other, forms in FORMS if other is style), ())
    return Student(f"s{number:05}", HEAVY_IMPORTS if heavy else LIGHT_IMPORTS, functions, forms)


def make_class(size: int, seed: int) -> list[Student]:
    """Every fifth student has a mistake, and every second imports pandas and pyplot."""
    rng, students = random.Random(seed), []
    for number in range(size):
        style, wrong = rng.choice(STYLES), None
        if number % 5 == 4:
            wrong, right_text, wrong_text = rng.choice(MISTAKES)
            style = VECTORISED | {wrong: VECTORISED[wrong].replace(right_text, wrong_text)}
        students.append(replace(make_student(number, style, rng, number % 2 == 1), wrong=wrong))
    return students


def write_modules(student: Student, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in student.functions.items():
        sibling = "from computeCost import computeCost\n" * (name == "gradientDescent")
        (folder / f"{name}.py").write_text(f"{student.imports}{sibling}\n\n{source}", "utf-8")
    return folder


def write_class(students: list[Student], folder: Path, form: str = "modules") -> Path:
    """One entry a student: a folder of modules, a notebook with 200 KB of outputs, or a zip."""
    folder.mkdir(parents=True)
    for student in students:
        own = folder / student.id
        if form == "notebook":
            cells: list[dict[str, object]] = [
                {"cell_type": "code", "source": source}
                for source in (student.imports, *student.functions.values())
            ]
            picture = {"output_type": "display_data", "data": {"image/png": "A" * 200_000}}
            cells.append({"cell_type": "code", "source": "plt.show()", "outputs": [picture]})
            own.with_suffix(".ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
        else:
            write_modules(student, own)
        if form == "zip":
            shutil.make_archive(str(own), "zip", own)
            shutil.rmtree(own)
    return folder
