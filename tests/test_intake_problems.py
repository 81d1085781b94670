"""What intake sets aside, refuses or marks for a person's attention."""

import random

import pytest
from downloads import (
    ASSIGNMENT,
    ONE,
    OTHER,
    RIGHT,
    files_of,
    manifest,
    take,
    why_held,
    write,
    zipped,
)

from autograder.course.errors import UserError
from autograder.intake.download import read_download
from autograder.intake.ids import folder_name


def test_files_that_fit_nobody_are_listed(tmp_path):
    files = {"a": ONE, "z": ONE, "b.py": "", "b.pdf": "", "notes.docx": "", ".c": ONE, **RIGHT}
    students, strays = take(tmp_path, files)
    assert set(files_of(students["b"])) == {"b.py", "b.pdf"}
    assert strays == sorted([".c", "notes.docx", *RIGHT])


def test_results_are_never_a_student(tmp_path):
    write(tmp_path / "class", {"a": ONE, "b": ONE, "out/x.py": "", "old/.autograder-results": ""})
    found = read_download(
        tmp_path / "class", tmp_path / "s", ASSIGNMENT, ignore=[tmp_path / "class/out"]
    )
    assert [student.student.id for student in found.submissions] == ["a", "b"]
    assert [stray.path for stray in found.strays] == ["old"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("x", {}, "empty"),
        ("x.zip", {}, "empty"),
        ("x.zip", b"", "empty"),
        ("x", {"computeCost.java": "", "report.pdf": ""}, "computeCost.java"),
        ("2021001-学生甲.pdf", "", "no Python"),
        ("x.zip", {**ONE, **manifest("x", "X", "another")}, "another"),
        ("x.zip", {"2021001-甲甲/rms.py": "", "2021002-乙乙/rms.py": ""}, "several students"),
        ("x", {"ann": ONE, "bo": ONE, "cy": ONE}, "several students"),
    ],
)
def test_a_handin_that_needs_a_person(tmp_path, name, content, reason):
    students, _ = take(tmp_path, {name: content, "a": ONE, "b": ONE})
    assert [reason in why_held(s) for s in students.values() if why_held(s)] == [True]
    assert files_of(students["a"]) == ONE


def test_sections_in_folders_are_one_class(tmp_path):
    files = {
        "1班": {"2021001-甲甲": ONE, "2021002-乙乙": ONE},
        "2班": {"2021003-丙丙": ONE, "2021004-丁丁": ONE},
    }
    assert list(take(tmp_path, files)[0]) == ["2021001", "2021002", "2021003", "2021004"]


@pytest.mark.parametrize(
    "names",
    [
        ("2021001-学生甲.zip", "2021001-学生乙.zip"),
        ("2021001_Student_01.zip", "2021001_Student_02.zip"),
        ("ab.zip", "AB.zip"),
    ],
)
def test_two_students_with_one_id(tmp_path, names):
    files = {names[0]: zipped(ONE), names[1]: zipped(OTHER)}
    first, second = take(tmp_path, files, "class.zip")[0].values()
    assert first.student.id.lower() != second.student.id.lower()
    assert all(name in why_held(student) for name in names for student in (first, second))
    assert sorted([files_of(first), files_of(second)], key=str) == [ONE, OTHER]


def test_two_versions_need_a_choice_and_two_copies_do_not(tmp_path):
    files = {"2021001-学生甲.zip": ONE, "2021001-学生甲(1).zip": OTHER, "b.zip": ONE, "b": ONE}
    students, _ = take(tmp_path, files)
    assert "differ" in why_held(students["2021001"])
    assert not why_held(students["b"])


def test_a_manifest_cannot_claim_anothers_id(tmp_path):
    files = {
        "linear_regression+a_7+学生甲.zip": {**ONE, **manifest("a/7", "学生甲")},
        "b.zip": {**ONE, **manifest("a/7", "学生甲")},
        "studentc_33_900_work.zip": {**ONE, **manifest("a/7", "学生甲")},
    }
    students, _ = take(tmp_path, files)
    assert {s.student.id: why_held(s) for s in students.values()} == {"a/7": "", "b": "", "33": ""}


def test_environments_and_the_engine_are_left_out(tmp_path):
    clutter = ["e/pyvenv.cfg", "e/lib/x.py", ".git/x", "autograder/marking/scorecard.py"]
    work = ONE | dict.fromkeys(clutter, "")
    students, _ = take(tmp_path, {"a": work, "b.zip": work, ". C_4_assignsubmission_file": work})
    assert [files_of(student) for student in students.values()] == [ONE] * 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("class", {}, "no hand-ins"),
        ("class", {"notes.pdf": ""}, "notes.pdf"),
        ("class.zip", b"<html>Log in</html>", "damaged"),
        ("class", {".autograder-results": ""}, "holds results"),
    ],
)
def test_a_download_that_is_no_class(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        take(tmp_path, content, name)


def test_folder_names_are_safe_and_distinct():
    rng = random.Random(0)
    pieces = ["a", "..", ".", "/", "\\", ":", " ", "con", "NUL", "_", "甲" * 50, "\n", "?"]
    ids = {"".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(3000)}
    names = [folder_name(student_id) for student_id in ids]
    assert len({name.casefold() for name in names}) == len(ids)
    for name in names:
        assert not set(name) & set("/\\:?\n")
        assert name[0] != "." and name[-1] not in ". " and len(name.encode()) < 200
        assert name.split(".")[0].strip().lower() not in ("con", "nul")


@pytest.mark.parametrize(
    "files",
    [
        {"1001.docx": "report"},
        {"Student A.pdf": "report"},
        {"1001": {"report.pdf": "report", "code.zip": b"damaged"}},
        {"astudent_7_900_report.pdf": "report"},
    ],
)
def test_a_handin_with_only_a_report_is_held_and_keeps_it(tmp_path, files):
    roster = "id,name\n1001,Student A\n1002,Student B\n"
    student = take(tmp_path, {**files, "1002": ONE, "guest": ONE}, roster=roster)[0]["1001"]
    assert student.is_held
    assert list(files_of(student).values()) == [b"report"]
