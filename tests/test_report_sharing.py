"""A report saves work where it can, and must show what it would have shown without that."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, write_handin

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.gradebook.runners import LocalRunner, RunOptions
from autograder.report import calling, drawing
from autograder.report.build import compose_report
from autograder.report.choices import UNNAMED
from autograder.report.figure_cache import FigureCache

pytestmark = pytest.mark.slow
ASSIGNMENT = Course(ROOT).assignment("linear_regression")
DESCENT = """
    import numpy as np
    from computeCost import computeCost
    def gradientDescent(X, y, theta, alpha, num_iters):
        history = []
        {before}
        for _ in range(num_iters):
            theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
            history.append(computeCost(X, y, theta))
        return theta, history
"""


@pytest.fixture(scope="module")
def compose():
    def compose(work, **options):
        with marker.open(work) as functions:
            report = compose_report(ASSIGNMENT, functions, work, UNNAMED, forgiving=True, **options)
        return json.loads(report.documents["report.json"]), report.figures

    with Marker(ASSIGNMENT) as marker:
        yield compose


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("figures")


@pytest.fixture(scope="module")
def reference(compose, shared):
    return compose(ASSIGNMENT.solutions, cache=FigureCache(shared))


def test_a_wrong_descent_is_run_whole_and_agrees_with_the_legs_of_a_right_one(
    compose, reference, tmp_path
):
    ignores_its_start = DESCENT.format(before="theta = np.zeros(len(theta))")
    record, _ = compose(write_handin(tmp_path, gradientDescent=ignores_its_start))
    assert record["checks"]["gradientDescent"] == "failed"
    whole, in_legs = record["results"], reference[0]["results"]
    path = np.array(in_legs["food_trucks"]["path"]["theta"])
    assert np.array(whole["food_trucks"]["path"]["theta"]) == pytest.approx(path)
    for run, other in zip(*(e["parameter_study"]["runs"] for e in (whole, in_legs)), strict=True):
        assert len(other["fit"]["J_history"]) == run["iterations"]
        assert run["fit"]["J_history"] == pytest.approx(other["fit"]["J_history"])


def test_two_children_give_the_results_of_one(compose, tmp_path, monkeypatch):
    monkeypatch.setattr(calling, "SLOW_SECONDS", 0)
    monkeypatch.setattr(calling.os, "cpu_count", lambda: 2)
    sign = f"import os; open({str(tmp_path)!r} + f'/{{os.getpid()}}.pid', 'w').close()"
    work = write_handin(tmp_path / "work", gradientDescent=DESCENT.format(before=sign))
    in_two = compose(work)[0]["results"]
    children_with_two = len(list(tmp_path.glob("*.pid")))
    monkeypatch.setattr(calling, "SLOW_SECONDS", float("inf"))
    assert compose(work)[0]["results"] == in_two
    children_with_one = len(list(tmp_path.glob("*.pid"))) - children_with_two
    assert children_with_two == children_with_one + 1


def test_another_worker_reuses_drawings_and_flags_them_for_its_own_student(
    compose, reference, shared, tmp_path, monkeypatch
):
    drawn, draw = [], drawing._draw
    monkeypatch.setattr(drawing, "_draw", lambda *given: drawn.append(given[1]) or draw(*given))
    unhalved = "def computeCost(X, y, theta):\n    return ((X @ theta - y) ** 2).mean()"
    descent = DESCENT.format(before="")
    work = write_handin(tmp_path, computeCost=unhalved, gradientDescent=descent)
    record, figures = compose(work, cache=FigureCache(shared))
    assert "trucks_lines" not in [each.__name__ for each in drawn]
    assert record["figures"]["trucks_lines"]["failing"] == ["computeCost"]
    assert record["figures"]["trucks_data"]["failing"] == []
    for name, is_same in (("trucks_lines", True), ("trucks_history", False)):
        assert (figures[f"figures/{name}.svg"] == reference[1][f"figures/{name}.svg"]) == is_same


def test_a_classs_reports_and_their_failures_name_no_folder_of_this_machine(course, tmp_path):
    results = Path("/made-up/results")
    source = f"def normalEqn(X, y):\n    raise OSError({str(results / 'a' / 'mine.txt')!r})"
    work = write_handin(tmp_path / "work", normalEqn=source, gradientDescent=None, computeCost=None)
    assignment = Course(course).assignment(ASSIGNMENT.name)
    runner = LocalRunner(RunOptions(assignment, allow_unsandboxed=True, secret=(results,)))
    try:
        text = runner.report(work, "1", "Student 01").files["report.json"].decode()
        (course / "report_template" / ASSIGNMENT.name / "figures.py").write_text("oops")
        with pytest.raises(UserError, match=re.escape("failed at …/figures.py:1")):
            runner.report(work, "1", "Student 01")
    finally:
        runner.close()
    assert "OSError: …/mine.txt" in text and "made-up" not in text
