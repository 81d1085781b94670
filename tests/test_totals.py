"""Totals from the marking page's entries beside adjustments.csv, and what students see of them."""

import json
import shutil

import pytest
from grading import (
    add_settings,
    adjust,
    enter,
    feedback,
    grade,
    grades,
    refresh,
    totals,
    write_students,
)
from support import ROOT

from autograder.gradebook.markers.records import Decision, Item, Mark

QUESTIONS = """
[[questions]]
id = "why"
text = "Why square?"
points = 6

[[questions]]
id = "total"
text = "How many steps?"
points = 4
"""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    for name in ("assignments", "solutions", "data"):
        shutil.copytree(ROOT / name, home / "course" / name)
    add_settings(home / "course", QUESTIONS)
    for student in write_students(home / "in", "a", "b").iterdir():
        (student / "answers.md").write_text("## why\nSigns.\n## total\nTen.", "utf-8")
    grade(home / "in", home / "out", "--course", home / "course")
    return home


@pytest.fixture
def out(first_run, tmp_path):
    return shutil.copytree(first_run / "out", tmp_path / "out")


def mark_both(out, student):
    enter(out, Mark(student, "why", extra=5), Mark(student, "total", extra=2.5))


@pytest.mark.slow
def test_a_total_waits_for_every_question_and_the_student_sees_each(out):
    item = Item("why", "i", "Names <the> sign", 4)
    enter(out, item, Mark("a", "why", ("i",), comment="Say why."))
    refresh(out)
    assert (grades(out)["a"]["status"], grades(out)["a"]["why"]) == ("unmarked", "4")

    enter(out, Mark("a", "total", extra=2.5), Decision("a", "correction", -1))
    refresh(out)
    row = grades(out)["a"]
    assert [row[key] for key in ("why", "question total", "adjustment", "total", "listed")] == [
        *("4", "2.5", "5.5", "105.5", "")
    ]
    page = feedback(out, "a")
    for text in ("Why square?", "Names &lt;the&gt; sign", "+4", "Say why.", ">6.5 <", "−1"):
        assert text in page
    result = json.loads((out / "students" / "a" / "result.json").read_bytes())
    assert result["questions"]["why"]["points"] == 4
    assert "Say why." not in feedback(out, "b")


def test_points_above_the_written_maximum_are_listed(out):
    adjust(out, "student_id,points\na,55\nb,10\n")
    assert "exceed the written work's maximum of 10" in grades(out)["a"]["notes"]
    assert "exceed the written work" in (out / "index.html").read_text("utf-8")
    assert grades(out)["b"]["listed"] == ""


def test_points_beside_marks_are_listed_and_finish_no_half_marked_work(out):
    mark_both(out, "a")
    enter(out, Mark("b", "why", extra=5))
    adjust(out, "student_id,points\na,-2\nb,-2\n")
    assert totals(out) == {"a": "105.5", "b": ""}
    assert all("both points" in row["notes"] for row in grades(out).values())


def test_two_overrides_that_differ_hold_the_row(out):
    enter(out, Decision("a", "override", 70), Decision("b", "override", 70))
    adjust(out, "student_id,points,override\na,,70\nb,,75\n")
    assert totals(out) == {"a": "70", "b": ""}
    assert "differ under override" in grades(out)["b"]["notes"]


@pytest.mark.slow
def test_a_mark_outlasts_a_regrade_but_not_a_changed_answer(first_run, out, tmp_path):
    handins = shutil.copytree(first_run / "in", tmp_path / "in")
    for student in "ab":
        mark_both(out, student)
    (handins / "a" / "extra.py").write_text("# made up", "utf-8")
    (handins / "b" / "answers.md").write_text("## why\nOther.\n## total\nTen.", "utf-8")
    grade(handins, out)
    assert totals(out) == {"a": "107.5", "b": ""}
    assert "107.5" not in feedback(out, "b")
