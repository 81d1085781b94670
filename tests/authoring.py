"""Writing and building small assignments in a test. Every hand-in here is made up."""

import textwrap

from autograder.course.layout import Course
from autograder.feedback.wording import worded
from autograder.publishing.build import build
from autograder.publishing.catalogue import handin_of

CHECKS_HEAD = """\
import numpy as np
import pytest

pytestmark = [pytest.mark.live, pytest.mark.points(1)]
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text), "utf-8")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def built(root, name=None):
    assignment = Course(root).assignment(name)
    assert build(assignment) == []
    return assignment


def marked(marker, only=None, **modules):
    """Each exercise's result by its name, in words."""
    handin = handin_of({name: textwrap.dedent(text) for name, text in modules.items()})
    return {each.name: each for each in worded(marker.mark(handin, only)).exercises}


def failures(result):
    return {check.name: check.failure for check in result.checks if not check.passed}
