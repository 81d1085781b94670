"""From a download to an upload, through the commands. All students here are made up."""

import os
import shutil
import sqlite3
import sysconfig
from contextlib import closing

import pytest
from downloads import (
    CLASS,
    LAYOUTS,
    RIGHT,
    ROSTER,
    SCORES,
    download,
    workbook,
    write,
    zipped,
)
from exporting import (
    CANVAS,
    MOODLE,
    UPLOAD,
    export,
    grade,
    page,
    pages,
    rows_of,
    succeed,
    table,
    uploaded,
    with_grades,
)
from grading import run_here
from support import EXERCISES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Gives a scratch copy of the results of one layout, graded once."""
    done = {}

    def results(layout, to):
        if layout not in done:
            broken = {"brokenstudent_703_9100_work.zip": "?"} if layout == "canvas" else {}
            done[layout] = grade(tmp_path_factory.mktemp("graded"), download(layout) | broken)
        return shutil.copytree(done[layout], to / "results")

    return results


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_scores(tmp_path, layout):
    files = zipped(download(layout), "gb18030")
    header, *rows = rows_of(
        grade(tmp_path, files, "--roster", write(tmp_path / "r.csv", ROSTER)) / "grades.csv"
    )
    assert {row[0]: float(row[header.index("total")]) for row in rows} == SCORES


def test_canvas(tmp_path, graded):
    results = graded("canvas", tmp_path)
    said, rows = export("canvas", results, table(CANVAS))
    assert rows == UPLOAD
    assert "Not exported: 703" in said and "damaged" in said
    assert "had 3.00, and now has 8.5" in said and "0021005" in said
    assert "late policy" not in said
    assert pages(results) == {
        "学生甲_700_9004_feedback.html": page(results, "700"),
        "学生乙_701_9013_feedback.html": page(results, "701"),
        "studentzoë_LATE_702_9020_feedback.html": page(results, "702"),
    }


@pytest.mark.parametrize(
    "sheet",
    [
        table([["Grades"], [], *CANVAS, [], [""] * 7], delimiter=";").encode("gb18030"),
        table(CANVAS, delimiter="\t").encode("utf-16"),
        workbook(CANVAS),
    ],
    ids=["semicolons", "utf-16", "xlsx"],
)
def test_a_sheet_as_people_save_it(tmp_path, graded, sheet):
    _, rows = export("canvas", graded("canvas", tmp_path), sheet)
    assert rows == UPLOAD


def test_a_retyped_title_and_maximum(tmp_path, graded):
    sheet = with_grades(CANVAS, 5, {0: "Linear regression （12）", 2: "1.00E+01"})
    _, rows = export("canvas", graded("canvas", tmp_path), table(sheet).encode())
    assert rows == uploaded(sheet, 5, {3: "10", 4: "8.5", 5: "2"})


def test_another_column_and_an_excused_student(tmp_path, graded):
    said, rows = export("canvas", graded("canvas", tmp_path), table(CANVAS), "--column", "quiz")
    assert rows == uploaded(CANVAS, 4, {3: "5", 5: "1"})
    assert "excused" in said


def test_moodle_takes_adjustments_and_names_a_row_out_of_range(tmp_path, graded):
    results = graded("old moodle", tmp_path)
    write(results / "adjustments.csv", "student_id,points,comment\n40,4,\n")
    said, rows = export("moodle", results, table(MOODLE))
    assert rows == with_grades(MOODLE, 3, {1: "52", 2: "42.5", 3: "10"})
    assert "Out of range: 40" in said and "worksheet first" in said
    assert pages(results) == {
        f"{CLASS[n][1]}_{40 + n}_assignsubmission_file_/feedback.html": page(results, str(40 + n))
        for n in range(3)
    }


def test_a_translated_worksheet(tmp_path, graded):
    sheet = [
        [
            "ID",
            "Vollständiger Name",
            "Mail",
            "Status",
            "Bewertung",
            "Bestwertung",
            "Änderbar",
            "Am",
        ],
        *(
            [f"Teilnehmer/in{40 + n}", CLASS[n][1], "", "", "", "20,00", "Ja", "-"]
            for n in range(3)
        ),
    ]
    _, rows = export("moodle", graded("old moodle", tmp_path), table(sheet, delimiter=";"))
    assert rows == with_grades(sheet, 4, {1: "20", 2: "17", 3: "4"})


def test_handins_from_elsewhere_match_by_number_or_name(tmp_path, graded):
    results = graded("chaoxing", tmp_path)
    said, rows = export("canvas", results, table(CANVAS))
    assert rows == UPLOAD
    assert list(pages(results)) == [f"{number}.html" for number in SCORES]
    said, rows = export("moodle", results, table(MOODLE))
    assert rows == with_grades(MOODLE, 3, {1: "50", 2: "42.5", 3: "10"})
    assert said.count("Matched by name") == 3
    assert "学生甲_40_assignsubmission_file/feedback.html" in pages(results)


def test_no_grade_goes_to_a_namesake_or_a_mistyped_number(tmp_path):
    files = {"0021002-学生甲.zip": zipped(RIGHT), "0099999-Student Zoë.zip": zipped(RIGHT)}
    said, rows = export("canvas", grade(tmp_path, files), table(CANVAS))
    assert rows == uploaded(CANVAS, 5, {})
    assert said.count("Not exported") == 2


def test_feedback_pages_named_by_id(tmp_path, graded):
    results = graded("canvas", tmp_path)
    succeed("export", "feedback", results, "--out", tmp_path / "upload-feedback.zip")
    assert pages(results) == {f"{n}.html": page(results, n) for n in ("700", "701", "702")}


@pytest.mark.parametrize(
    ("target", "sheet", "options", "message"),
    [
        ("canvas", MOODLE, [], "not the gradebook"),
        ("canvas", CANVAS, ["--column", "Lab 9"], "Quiz (11); Linear regression (12)"),
        ("canvas", CANVAS, ["--column", "Total"], "itself"),
        ("canvas", with_grades(CANVAS, 5, {2: "0.00"}), [], "no points"),
        ("canvas", with_grades(CANVAS, 5, {2: "about 10"}), [], "not a number"),
        ("canvas", [CANVAS[0], ["Other", "1", "", "A"]], [], "No student"),
        ("canvas", CANVAS, ["--out", "sheet.csv"], "downloaded sheet"),
        ("canvas", CANVAS, ["--out", "mine.csv"], "exists"),
        ("nbgrader", CANVAS, [], "--sheet"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(
    tmp_path, graded, target, sheet, options, message
):
    graded("canvas", tmp_path)
    write(tmp_path, {"sheet.csv": table(sheet), "mine.csv": "mine"})
    arguments = ["export", target, "results", "--sheet", "sheet.csv", "--out", "out.csv", *options]
    done = run_here(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.csv", "results", "sheet.csv"]
    assert rows_of(tmp_path / "sheet.csv") == sheet
    assert rows_of(tmp_path / "mine.csv") == [["mine"]]


def test_nbgrader_keeps_manual_scores(tmp_path, graded):
    from nbgrader.api import Gradebook

    results, name = graded("nbgrader", tmp_path), "linear_regression"
    path = tmp_path / "gradebook.db"
    succeed("export", "nbgrader", results, "--out", path)
    with Gradebook(f"sqlite:///{path}") as book:
        assert {s.student_id: s.score for s in book.assignment_submissions(name)} == SCORES
        assert book.find_assignment(name).max_score == 100
        book.find_grade("rms", name, name, "0021002").manual_score = 5
        book.db.commit()
    write(results / "adjustments.csv", "student_id,points,comment\n0021001,-7,\n")
    assert "Kept" in succeed("export", "nbgrader", results, "--out", tmp_path)
    with Gradebook(f"sqlite:///{path}") as book:
        scores = {s.student_id: s.score for s in book.assignment_submissions(name)}
    assert scores == pytest.approx({"0021001": 93, "0021002": 90, "0021003": 20})


def test_nbgrader_leaves_other_files_alone(tmp_path, graded):
    results = graded("nbgrader", tmp_path)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("create table mine (x)")
    for path in (tmp_path / "other.db", write(tmp_path / "notes.txt", "mine " * 100)):
        before = path.read_bytes()
        done = run_here("export", "nbgrader", results, "--out", path)
        assert (done.returncode, path.read_bytes()) == (2, before)
        assert "gradebook.db" in done.stderr


def test_nbgrader_fills_in_an_assignment_that_it_already_has(tmp_path, course, monkeypatch):
    from nbgrader.api import Gradebook

    name, path = "linear_regression", tmp_path / "gradebook.db"
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with Gradebook(f"sqlite:///{path}") as book:
        book.add_assignment(name)
        book.add_notebook("lab", name)
        for cell in (*EXERCISES, "answer-why"):
            book.add_grade_cell(cell, "lab", name, max_score=2, cell_type="code")
        book.add_student("0021002", first_name="Kept")
        book.add_submission(name, "0021002")
        book.find_grade("answer-why", "lab", name, "0021002").manual_score = 1.5
        book.db.commit()
    with (course / "assignments" / name / "assignment.toml").open("a", encoding="utf-8") as file:
        file.write('\n[[questions]]\nid = "why"\ntext = "Why?"\npoints = 2\n')
    results = grade(tmp_path, download("nbgrader"), "--course", course)
    write(results / "adjustments.csv", "student_id,points,comment\n0021001,1,\n")
    assert succeed("export", "nbgrader", results, "--out", path).count("Unmarked") == 2
    with Gradebook(f"sqlite:///{path}") as book:
        found = book.assignment_submissions(name)
        assert {s.student_id: s.score for s in found} == {
            "0021001": 11,
            "0021002": 9.5,
            "0021003": 2,
        }
        assert book.find_submission(name, "0021003").needs_manual_grade
        assert book.find_student("0021002").first_name == "Kept"


def test_a_gradebook_with_split_names(tmp_path, graded):
    sheet = [
        ["LastName", "FirstName", *CANVAS[0][1:]],
        *([row[0], "", *row[1:]] for row in CANVAS[1:]),
    ]
    _, rows = export("canvas", graded("canvas", tmp_path), table(sheet))
    assert rows[0][:2] == ["LastName", "FirstName"]
    assert [row[2:] for row in rows] == [row[1:] for row in UPLOAD]
