"""The benchmark's class again, in MATLAB: the same students, each with a mistake or with none."""

import random
import textwrap
from pathlib import Path
from string import Template

from benchmarks.handins import NAMES, SIGNATURES, Student

OUTPUTS = {
    "computeCost": "J",
    "gradientDescent": "[theta, $history]",
    "featureNormalize": "[X_norm, mu, sigma]",
    "normalEqn": "theta",
    "rms": "RMS",
}
VECTORISED = {
    "computeCost": """
        $m = length(y);
        $errors = X * theta - y;
        J = sum($errors .^ 2) / (2 * $m);""",
    "gradientDescent": """
        $m = length(y);
        $history = zeros(num_iters, 1);
        for $step = 1:num_iters
            theta = theta - alpha / $m * X' * (X * theta - y);
            $history($step) = computeCost(X, y, theta);
        end""",
    "featureNormalize": """
        mu = mean(X);
        sigma = std(X);
        X_norm = (X - mu) ./ sigma;""",
    "normalEqn": """
        theta = pinv(X' * X) * X' * y;""",
    "rms": """
        $errors = predicted - actual;
        RMS = sqrt(mean($errors .^ 2));""",
}
LOOPS = VECTORISED | {
    "computeCost": """
        J = 0;
        for i = 1:length(y)
            J = J + (X(i, :) * theta - y(i)) ^ 2;
        end
        J = J / (2 * length(y));""",
    "featureNormalize": """
        for j = 1:size(X, 2)
            mu(j) = mean(X(:, j));
            sigma(j) = std(X(:, j));
            X_norm(:, j) = (X(:, j) - mu(j)) / sigma(j);
        end""",
}
PRINTS = VECTORISED | {"gradientDescent": VECTORISED["gradientDescent"].replace("- y);", "- y)")}
STYLES = [VECTORISED, VECTORISED, LOOPS, PRINTS]
# For each exercise, some right text and the wrong text in its place.
MISTAKES = {
    "computeCost": ("(2 * $m)", "$m"),
    "gradientDescent": ("alpha / $m", "alpha"),
    "featureNormalize": ("./ sigma", "/ sigma"),
    "normalEqn": ("pinv", ""),
    "rms": ("sqrt", ""),
}
DRIVER = (
    "clear; close all; clc\ndata = load('ex1data1.txt');\nplot(data(:, 1), data(:, 2));\npause;\n"
)


def write_matlab_class(students: list[Student], folder: Path, seed: int) -> Path:
    """A folder for each student, with a file for each function, and a driver."""
    rng = random.Random(seed)
    for student in students:
        style = rng.choice(STYLES)
        if student.wrong:
            wrong_body = VECTORISED[student.wrong].replace(*MISTAKES[student.wrong])
            style = VECTORISED | {student.wrong: wrong_body}
        names = {key: rng.choice(choices) for key, choices in NAMES.items()}
        (own := folder / student.id).mkdir(parents=True)
        (own / "main.m").write_text(DRIVER, "utf-8")
        for name, body in style.items():
            header = f"function {OUTPUTS[name]} = {name}({SIGNATURES[name]})"
            text = f"{header}{textwrap.dedent(body)}\nend  % made-up hand-in {student.id}\n"
            (own / f"{name}.m").write_text(Template(text).substitute(names), "utf-8")
    return folder
