"""Made-up hand-ins in many styles, and a way to mark many of them quickly."""

import ast
import json
from concurrent.futures import ThreadPoolExecutor

from msgspec import structs
from support import ROOT

from autograder.checking.marker import Marker
from autograder.course.layout import Assignment, Course
from autograder.feedback.terminal import details
from autograder.feedback.wording import doubts
from autograder.languages.handin import HandIn, Source

ASSIGNMENT = Course(ROOT).assignment("linear_regression")
STYLES = {
    path.stem: path.read_text("utf-8")
    for path in sorted((ROOT / "tests/handins/linear_regression/right").glob("*.py"))
}


def pieces(style):
    """A style's imports as one text, and each of its functions by name."""
    source = STYLES[style]
    lines = source.splitlines(keepends=True)
    imports, functions = "", {}
    for node in ast.parse(source).body:
        text = "".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.FunctionDef):
            functions[node.name] = text
        else:
            imports += text
    return imports, functions


def edited(style, function, edits):
    """A style's script, with each old text in one function replaced by its new text."""
    imports, functions = pieces(style)
    for old, new in edits.items():
        assert old in functions[function], (style, function, old)
        functions[function] = functions[function].replace(old, new)
    return "\n".join(["import numpy as np", imports, *functions.values()])


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "def rms(): 0"}, *code]})


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def stub_with(exercise, body):
    """Our stub, filled in."""
    stub = (ASSIGNMENT.folder / f"{exercise}.py").read_text("utf-8")
    return stub[: stub.index("raise NotImplementedError")] + f"{body}\n"


def text_of(result):
    """All that a student reads about one exercise, on one line."""
    return " ".join(" ".join(details(result.for_student())).split())


def listed(card):
    """Why the instructor's page lists this student."""
    return " ".join(map(str, doubts(card)))


def mark_each(scripts, *, hidden, void=()):
    """The result of one exercise for each (exercise, source)."""
    marks = structs.replace(ASSIGNMENT.settings.marks, void=void)
    settings = structs.replace(ASSIGNMENT.settings, marks=marks)
    assignment = Assignment(ASSIGNMENT.course, ASSIGNMENT.name, settings)

    def mark(script):
        exercise, source = script
        return marker.mark(HandIn(None, [Source("work.py", [source])]), exercise).exercises[0]

    with Marker(assignment, hidden=hidden) as marker, ThreadPoolExecutor(2) as pool:
        return list(pool.map(mark, scripts))


def named(result):
    return [mistake.id for mistake in result.mistakes]
