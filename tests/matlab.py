"""What the tests of MATLAB hand-ins share. Every hand-in here is made up."""

import re
import shutil
import subprocess
import textwrap

import pytest
from support import EXERCISES, REFERENCE, ROOT

needs_octave = pytest.mark.skipif(not shutil.which("octave-cli"), reason="Octave is not installed")

RIGHT = sorted((ROOT / "tests" / "handins" / "matlab").glob("*.txt"))
HEADERS = {
    "computeCost": "function J = computeCost(X, y, theta)",
    "gradientDescent": "function [theta, J] = gradientDescent(X, y, theta, alpha, num_iters)",
    "featureNormalize": "function [Z, mu, sigma] = featureNormalize(X)",
    "normalEqn": "function theta = normalEqn(X, y)",
    "rms": "function r = rms(p, a)",
}


def reference(name):
    return (REFERENCE / f"{name}.m").read_text("utf-8")


def function(name, body):
    """An exercise's file, whose body starts on line 2 unless it brings its own first line."""
    body = textwrap.dedent(body).strip()
    return f"{body}\nend\n" if body.startswith("function") else f"{HEADERS[name]}\n{body}\nend\n"


def write_files(folder, files, encoding="utf-8", newline="\n"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding, newline=newline)
    return folder


def write_matlab(folder, **bodies):
    """The references, with some functions' bodies replaced, or (None) their files left out."""
    files = {f"{name}.m": reference(name) for name in EXERCISES if name not in bodies}
    files |= {f"{name}.m": function(name, body) for name, body in bodies.items() if body}
    return write_files(folder, files)


def files_of(path):
    """The files of one of the hand-ins in tests/handins/matlab, by name."""
    heading, *pieces = re.split(r"(?m)^>>> (.*)\n", path.read_text("utf-8"))
    files = dict(zip(pieces[::2], pieces[1::2], strict=True))
    return files | {f"{name}.m": reference(name) for name in heading.partition("also:")[2].split()}


def octave(code, folder):
    """What a script prints when a person runs it in `folder`."""
    script = folder / "follow_along.m"
    script.write_text(code, "utf-8")
    command = ["octave-cli", "--norc", "--quiet", "--no-history", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120).stdout
