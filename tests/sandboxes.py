"""What the tests of the sandboxes share. Every hand-in here is made up."""

import importlib.util
import sys
import textwrap

import pytest
from grading import grades
from support import results_in, run_autograder

RIGHT_COST = "return np.mean((X @ theta - y) ** 2) / 2"

needs_deno = pytest.mark.skipif(not importlib.util.find_spec("deno"), reason="Deno is missing")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks and confines")
NATIVE = pytest.param("native", marks=needs_linux)
WASM = pytest.param("wasm", marks=[needs_deno, pytest.mark.wasm])
ISOLATION = {"native": "landlock", "wasm": "wasm", "spawned": "none"}


def cost(body, ending=RIGHT_COST):
    """The source of a computeCost that does `body` first."""
    body = textwrap.indent(f"{textwrap.dedent(body).strip()}\n{ending}", "    ")
    return (
        "import contextlib, importlib, os, socket, subprocess, sys, threading, time\n"
        f"import numpy as np\ndef computeCost(X, y, theta):\n{body}\n"
    )


def right_only_if_refused(action):
    """A computeCost whose right answer comes only from the handler of `action`'s error."""
    return cost(f"try:\n    {action}\nexcept Exception:\n    {RIGHT_COST}", ending="return -1.0")


def options_for(sandbox):
    """The options and variables that make `grade` use a runtime."""
    if sandbox == "spawned":
        return ["--allow-unsandboxed"], {"AUTOGRADER_SPAWN": "1"}
    return ["--sandbox", sandbox], {}


def grade_in(sandbox, handins, out, *options, cwd=None, env=None):
    """Each student's result.json, by id."""
    chosen, variables = options_for(sandbox)
    done = run_autograder(
        "grade", handins, "--out", out, *chosen, *options, cwd=cwd, env=variables | (env or {})
    )
    assert done.returncode == 0, done.stderr
    results = results_in(out)
    scored = [result for result in results.values() if result["score"] is not None]
    assert {result["isolation"] for result in scored} <= {ISOLATION[sandbox]}
    return results


def held_in(out):
    """The whole row of each student who is held, as text."""
    rows = grades(out).items()
    return {key: " ".join(row.values()) for key, row in rows if row["status"] == "needs_attention"}


def set_limits(course, **limits):
    settings = course / "assignments/linear_regression/assignment.toml"
    defaults = {"cpu_seconds": 4, "wall_seconds": 10}
    text = settings.read_text("utf-8")
    for name, value in limits.items():
        assert f"{name} = {defaults[name]}" in text
        text = text.replace(f"{name} = {defaults[name]}", f"{name} = {value}")
    settings.write_text(text, "utf-8")
