"""A course, results and a `submit` archive that version 0.1 wrote open whole.

The fixture is a course from its `init`, cut down to one assignment and given a late rule; a made-up
Canvas download, and the results of grading it; and an archive, less its report. Nothing else in
them was edited.
"""

import csv
import json
import shutil
import tarfile

import pytest
from grading import add_settings, adjust, feedback, grade, grades, refusal, run_here, totals
from marking import Tab, published, serving, words
from support import ROOT

from autograder.marking_page.desk import key_of

pytestmark = pytest.mark.slow

TOTALS = {"s001": "100", "s002": "83", "s003": "70", "s004": "90", "s005": ""}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ROOT / "tests" / "fixtures" / "written_by_0.1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_its_results_are_exported_as_they_were(old):
    out, before = old / "results", grades(old / "results")
    upload = ("--sheet", old / "canvas.csv", "--out", old / "upload.csv")
    done = run_here("export", "canvas", out, *upload, cwd=old)
    assert done.returncode == 0, done.stderr
    assert "edited" not in done.stdout
    with (old / "upload.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))[1:]
    uploaded = {line["SIS User ID"]: line["linear_regression (7)"] for line in lines}
    assert uploaded == {student: total for student, total in TOTALS.items() if total}
    for student, row in grades(out).items():
        del before[student]["notes"]
        assert row.items() >= before[student].items()

    adjust(out, "student_id,points,comment\ns002,4,Better.\n")
    page = feedback(out, "s002")
    assert all(text in page for text in ("Better.", "Likely cause", "def computeCost"))
    result = json.loads((out / "students" / "s002" / "result.json").read_bytes())
    assert (result["score"], result["total"]) == (80, 84)
    assert result["exercises"][0]["mistakes"][0]["advice"]
    assert "notes.txt" in grades(out)["s003"]["notes"]


def test_its_course_grades_its_archive_into_its_results(old):
    out, course = old / "results", old / "course"
    assert "another late rule" in refusal(old / "submitted", out, cwd=old)
    said = grade(old / "submitted", out, cwd=course)
    assert totals(out) == TOTALS | {"s006": "100"}
    assert grades(out)["s006"]["name"] == "Student Six"
    assert said.count("Not regraded") == 4
    assert "A made-up answer." in (out / "answers.html").read_text("utf-8")

    annotated = out / "students" / "s002" / "documents" / "lab.pdf"
    annotated.write_bytes(b"annotated")
    said = grade(old / "download", out, cwd=old)
    assert totals(out) == TOTALS | {"s006": "100"}
    assert "No score changed" in said
    assert "Not regraded" not in said
    assert "was replaced" not in said
    assert annotated.read_bytes() == b"annotated"

    shutil.rmtree(old / "download")
    add_settings(course, '[marks]\nprices = { "computeCost.no-half" = 0.75 }')
    assert "s002: 83 -> 98 (computeCost 0 -> 15)" in grade(old / "submitted", out, cwd=old)


def test_its_results_are_marked_and_keep_the_marks_when_regraded(old):
    out, course = old / "results", old / "course"
    settings = course / "assignments" / "linear_regression" / "assignment.toml"
    text = settings.read_text("utf-8").replace('id = "scaling"', 'id = "scaling"\npoints = 5')
    settings.write_text(text, "utf-8")
    with serving(out, "--course", course, "--marker", "one"):
        tab = Tab(out, "two")
        for student in ("s001", "s002", "s004"):
            assert tab.answer(student, "scaling").type("5") is None
        assert "def computeCost" in words(tab.get(f"/materials/{key_of('s001')}").text)
    expected = {"s001": "105", "s002": "88", "s003": "70", "s004": "94.5", "s005": ""}
    assert {student: row["total"] for student, row in published(out).items()} == expected
    grade(old / "download", out, "--course", course, "--roster", old / "canvas.csv")
    assert {student: row["total"] for student, row in grades(out).items()} == expected
