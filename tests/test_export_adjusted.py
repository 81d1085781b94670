"""Exports of grades that lateness, groups or markers have a part in."""

import pytest
from downloads import (
    GROUPS,
    PLAIN,
    RIGHT,
    download,
    write,
    zipped,
)
from exporting import CANVAS, MOODLE, export, grade, pages, succeed, table, uploaded, with_grades
from grading import add_settings, enter, grades

from autograder.gradebook.markers.records import Decision, Mark

pytestmark = pytest.mark.slow


def test_canvas_would_deduct_for_lateness_again(tmp_path, course):
    add_settings(course, "[late]\npercent = 50\n")
    results = grade(tmp_path, download("canvas"), "--course", course)
    said, rows = export("canvas", results, table(CANVAS))
    assert rows == uploaded(CANVAS, 5, {3: "10", 4: "8.5", 5: "1"})
    assert "own late policy" in said


def test_moodles_own_extensions_count(tmp_path, course):
    add_settings(course, "[late]\ndue = 2027-01-01T23:59:00+08:00\npercent = 50\n")
    later, handed_in = "Friday, 8 January 2027, 11:59 PM", "Monday, 4 January 2027, 9:05 AM"
    sheet = [
        [*MOODLE[0], "Due date", "Last modified (submission)"],
        [*MOODLE[1][:2], f"Extension granted until: {later}", *MOODLE[1][3:], "", handed_in],
        [*MOODLE[2], later, handed_in],
        [*MOODLE[3], "", handed_in],
    ]
    roster = write(tmp_path / "roster.csv", table(sheet))
    results = grade(tmp_path, download("moodle"), "--course", course, "--roster", roster)
    _, rows = export("moodle", results, table(sheet))
    assert rows == with_grades(sheet, 3, {1: "50", 2: "42.5", 3: "5"})


TEAMS = [
    [*MOODLE[0], "Group"],
    *(
        [f"Participant {11 + n}", f"Student {letter}", "", "", "100", "-", f"Team {n % 2 + 1}"]
        for n, letter in enumerate("ABCD")
    ),
]
TEAMS_WORK = {
    "Team 1_12_assignsubmission_file/lab.zip": zipped(RIGHT),
    "Team 2_13_assignsubmission_file/rms.py": RIGHT["rms.py"],
}


@pytest.mark.parametrize("roster", [None, table(TEAMS), GROUPS], ids=["none", "worksheet", "own"])
def test_every_member_of_a_moodle_group_is_exported(tmp_path, roster):
    options = ["--roster", write(tmp_path / "roster.csv", roster)] if roster else []
    results = grade(tmp_path, TEAMS_WORK, *options)
    _, rows = export("moodle", results, table(TEAMS))
    assert rows == with_grades(TEAMS, 3, {1: "100", 2: "15", 3: "100", 4: "15"})
    assert list(pages(results)) == [f"{name.split('/')[0]}/feedback.html" for name in TEAMS_WORK]


def test_a_members_own_comment_is_not_sent_to_their_group(tmp_path):
    results = grade(tmp_path, TEAMS_WORK, "--roster", write(tmp_path / "r.csv", table(TEAMS)))
    write(results / "adjustments.csv", "student_id,points,comment\n11,-5,Absent from the lab\n")
    said, rows = export("moodle", results, table(TEAMS))
    assert rows == with_grades(TEAMS, 3, {1: "95", 2: "15", 3: "100", 4: "15"})
    assert list(pages(results)) == ["Team 2_13_assignsubmission_file/feedback.html"]
    assert "No feedback page for the group of 11" in said


def test_a_broken_archive_holds_only_work_that_lacks_an_answer(tmp_path):
    files = {f"1001/{name}": code for name, code in RIGHT.items()} | {"1001/old.zip": "?"}
    files |= {"1002/rms.py": RIGHT["rms.py"], "1002/final.zip": "?", "1003.pdf": "report"}
    results = grade(tmp_path, files, "--roster", write(tmp_path / "r.csv", PLAIN))
    rows = grades(results)
    assert [row["total"] for row in rows.values()] == ["100", "", ""]
    assert "old.zip" in rows["1001"]["notes"] and "final.zip" in rows["1002"]["notes"]
    assert (results / "students/1003/documents/1003.pdf").read_text() == "report"


def test_marks_from_the_marking_page_are_exported(tmp_path, course):
    from nbgrader.api import Gradebook

    questions = {"1.2": 4, "思考": 6}
    for name, points in questions.items():
        add_settings(course, f'[[questions]]\nid = "{name}"\ntext = "Why?"\npoints = {points}\n')
    results = grade(tmp_path, download("nbgrader"), "--course", course)
    enter(
        results,
        Mark("0021001", "1.2", extra=3),
        Mark("0021001", "思考", extra=2),
        Decision("0021001", "correction", -6),
        Mark("0021002", "1.2", extra=1),
    )
    _, rows = export("canvas", results, table(CANVAS))
    assert rows == uploaded(CANVAS, 5, {3: "9"})

    name, path = "linear_regression", tmp_path / "gradebook.db"
    succeed("export", "nbgrader", results, "--out", path)
    answers = {"answer-1_2e2": 4, "answer-_601d_8003": 6}
    with Gradebook(f"sqlite:///{path}") as book:
        assert book.find_submission(name, "0021001").score == pytest.approx(99)
        assert [book.find_grade(c, name, name, "0021002").auto_score for c in answers] == [1, None]
