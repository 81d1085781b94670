"""The reference solutions and the datasets, for the tests of what the course teaches.

AUTOGRADER_TEST_COURSE points those tests at another course, such as one with the originals.
"""

import importlib
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
from support import ROOT

from autograder.course.datasets import Datasets
from autograder.course.layout import Course

COURSE = Course(Path(os.environ.get("AUTOGRADER_TEST_COURSE", ROOT)).resolve())
DATA = Datasets(COURSE)


@contextmanager
def importable(name):
    """Inside, an assignment's references import by name, as a student's own files do."""
    assignment = COURSE.assignment(name)
    names = [exercise.name for exercise in assignment.settings.exercises]
    try:
        with mock.patch.object(sys, "path", [str(assignment.solutions), *sys.path]):
            yield names
    finally:
        for module in names:
            sys.modules.pop(module, None)


def reference(name):
    """An assignment's reference functions, as attributes."""
    with importable(name) as names:
        return SimpleNamespace(**{n: getattr(importlib.import_module(n), n) for n in names})


def with_ones(features):
    return np.column_stack([np.ones(len(features)), features])


def problem(name):
    """A dataset as X, with its column of ones, and y."""
    table = DATA[name]
    return with_ones(table[:, :-1]), table[:, -1]
