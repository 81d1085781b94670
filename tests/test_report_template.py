"""An instructor's own report template."""

import re

import pytest
from reporting import shrink_report
from support import ROOT, write_handin

from autograder.checking.marker import Marker
from autograder.course.layout import Course
from autograder.report.build import build_report

pytestmark = pytest.mark.slow


def test_the_manuals_example_is_a_whole_report(autograder, course, tmp_path):
    manual = (ROOT / "docs" / "report.md").read_text("utf-8")
    folder = course / "report_template" / "linear_regression"
    for name, language in (("experiments.py", "python"), ("report.typ", "typst")):
        (folder / name).write_text(re.search(f"```{language}\n(.*?)```", manual, re.S)[1], "utf-8")
    done = autograder("report", write_handin(tmp_path / "work"), "--out", "out", cwd=course)
    assert done.returncode == 0, done.stderr
    assert "At age 5, the height is 1.07 m." in (course / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("name", "line"), [("report.typ", "#oops"), ("figures.py", "oops")])
def test_a_fault_in_the_template_names_its_line(autograder, course, name, line):
    path = shrink_report(course) / name
    path.write_text(f"\n{line}\n" + path.read_text("utf-8"), "utf-8")
    done = autograder("report", "--out", "out", cwd=course)
    assert done.returncode == 2
    assert f"{name}:2" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_template_from_version_0_1_still_gets_its_data(course, tmp_path):
    layout = course / "report_template" / "lab.typ"
    text = re.sub(
        "#import .*", "#let record = json(bytes(sys.inputs.report))", layout.read_text("utf-8")
    )
    layout.write_text(text.replace("svgs.at(", 'sys.inputs.at("figure:" + '), "utf-8")
    assignment = Course(course).assignment("linear_regression")
    with Marker(assignment) as marker:
        report = build_report(marker, assignment.folder, tmp_path / "out")
    assert b"data:image/svg" in report.documents["report.html"] and not report.pdf_problem
