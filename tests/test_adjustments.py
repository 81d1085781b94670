"""adjustments.csv, as instructors fill it in and as their spreadsheets save it."""

import shutil

import pytest
from downloads import workbook
from grading import (
    WRONG_RMS,
    add_settings,
    adjust,
    feedback,
    grade,
    grades,
    refresh,
    refusal,
    totals,
    write_students,
)
from support import write_handin

from autograder.course.errors import UserError


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """007 has 85, Ab1 has 100, m needs attention and gone handed in nothing."""
    home = tmp_path_factory.mktemp("class")
    write_handin(write_students(home / "in", "Ab1") / "007", rms=WRONG_RMS)
    (home / "in" / "m").mkdir()
    (home / "in" / "m" / "notes.txt").write_text("made up", "utf-8")
    (home / "roster.csv").write_text("id,name\n007,学生甲\nAb1,B\nm,C\ngone,D\n", "utf-8")
    grade(home / "in", home / "out", "--roster", home / "roster.csv")
    return home


@pytest.fixture
def out(first_run, tmp_path):
    return shutil.copytree(first_run / "out", tmp_path / "out")


@pytest.mark.slow
def test_it_is_made_once_and_never_rewritten(first_run, out):
    lines = (out / "adjustments.csv").read_text("utf-8-sig").splitlines()
    assert lines[:2] == ["student_id,points,comment,name,extension,override", "007,,,学生甲,,"]
    assert len(lines) == 5
    mine = "\n".join([*lines, "007,-3,Copied <b>this</b>", "nobody,1,"]).encode()
    (out / "adjustments.csv").write_bytes(mine)
    said = grade(first_run / "in", out, "--roster", first_run / "roster.csv")
    assert (out / "adjustments.csv").read_bytes() == mine
    assert "007: 85 -> 82" in said
    assert "row 7: the id 'nobody' matches nobody" in said
    assert "Copied &lt;b&gt;this&lt;/b&gt;" in feedback(out, "007")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("student_id,points,comment\n007,2.5,很好，继续\nAb1,-1,\n", "utf-8"),
        ("Student ID;POINTS;Comment\r\n7;2,5;很好，继续\r\naB1;−1;\r\n", "utf-8-sig"),
        ("实验三\n\n学号,分数,评语\n,,\n 007 ,+2.5,很好，继续\n\nAb1,-1\n", "gbk"),
        ("comment\tpoints\tstudent_id\n很好，继续\t２．５\t'007\n\t-1.0\tAB1\n", "utf-16"),
    ],
)
def test_it_reads_the_same_however_it_was_saved(out, text, encoding):
    assert adjust(out, text, encoding) == []
    assert totals(out) == {"007": "87.5", "Ab1": "99", "gone": "", "m": ""}
    assert grades(out)["007"]["comment"] == "很好，继续"
    assert "很好，继续" in feedback(out, "007")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("007,two", "row 2: 'two'"),
        ("007,nan", "not a number"),
        ("007,8500", "far outside"),
        ("007,,,,-1", "far outside"),
        ("007,1\n7,2", "row 3: an earlier row"),
        ("007,,,3/5/2027", "year first"),
        ("007,,,March", "year first"),
        ("007,,,45000", "year first"),
        ("007,1,a,,,b", "more cells"),
        ("2.02101E+11,1", "rounded an id"),
    ],
)
def test_what_is_unclear_stops_and_changes_nothing(out, lines, cause):
    before = (out / "grades.csv").read_bytes()
    with pytest.raises(UserError, match=cause):
        adjust(out, f"student_id,points,comment,extension,override\n{lines}\n")
    assert (out / "grades.csv").read_bytes() == before


def test_a_misspelt_points_column_stops_the_run(out):
    with pytest.raises(UserError, match="no column titled points"):
        adjust(out, "student_id,pionts,comment\n007,1,2\n")


def test_another_misspelt_column_is_reported_and_not_used(out):
    assert adjust(out, "student_id,points,overide\n007,1,2\n") == [
        "adjustments.csv: the column 'overide' is not used. Is its title misspelt?"
    ]
    assert totals(out)["007"] == "86"


def save_as(path, *lines):
    if path.suffix == ".csv":
        path.write_text("\n".join(",".join(map(str, line)) for line in lines), "utf-8")
    else:
        path.write_bytes(workbook(lines))


@pytest.mark.parametrize(
    "name", ["adjustments.xlsx", "adjustments (1).csv", "Copy of Adjustments.csv"]
)
def test_entries_saved_under_another_name_count(out, name):
    save_as(out / name, ("student_id", "points"), (7, 2.5))
    (out / f"~${name}").write_bytes(b"Excel has it open")
    assert refresh(out) == [f"The entries in {name} are used, since adjustments.csv has none."]
    assert totals(out)["007"] == "87.5"

    away = (out / name).rename(out.parent / name)
    assert f"{name} was missing" in refresh(out)[0]
    assert totals(out)["007"] == "87.5"
    away.rename(out / name)

    assert adjust(out, "student_id,points\n007,2.5\nAb1,-1\n") == []
    assert totals(out)["Ab1"] == "99"

    with pytest.raises(UserError, match=r"hold different entries: adjustments\.csv, "):
        adjust(out, "student_id,points\n007,4\n")
    assert totals(out)["007"] == "87.5"


@pytest.mark.slow
def test_a_deleted_file_is_put_back_and_an_emptied_one_is_not(first_run, out):
    text = "student_id;points;comment\n007;2,5;很好\n"
    adjust(out, text, "gbk")
    (out / "adjustments.csv").unlink()
    assert "adjustments.csv was missing" in grade(first_run / "in", out)
    assert (out / "adjustments.csv").read_bytes() == text.encode("gbk")
    assert totals(out)["007"] == "87.5"

    assert adjust(out, "student_id,points\n007,\n") == []
    (out / "adjustments.csv").unlink()
    assert refresh(out) == []
    assert totals(out)["007"] == "85"


def test_totals_that_look_like_slips_are_listed(out):
    adjust(out, "student_id,points\n007,55\nAb1,-1\ngone,3\n")
    rows = grades(out)
    assert [row["listed"] for row in rows.values()] == ["yes", "", "yes", ""]
    assert "above the maximum of 100" in rows["007"]["notes"]
    assert "your points alone" in rows["gone"]["notes"]


@pytest.mark.slow
def test_ids_that_differ_only_in_zeros_are_not_guessed(tmp_path):
    grade(write_students(tmp_path / "in", "07", "7"), tmp_path / "out")
    (tmp_path / "out" / "adjustments.csv").write_text("student_id,points\n7,-5\n7,\n", "utf-8")
    assert "fits two students" in refusal(tmp_path / "in", tmp_path / "out")


def test_only_an_override_gives_a_total_where_grading_failed(out):
    adjust(out, "student_id,points\nm,8\ngone,0\n007,-90\n")
    assert totals(out) == {"007": "0", "Ab1": "100", "gone": "0", "m": ""}
    assert "override" in grades(out)["m"]["notes"]
    adjust(out, "student_id,points,override\nm,8,70\nAb1,,0\n")
    assert totals(out) == {"007": "85", "Ab1": "0", "gone": "", "m": "70"}
    assert "not graded automatically" not in feedback(out, "m")


@pytest.mark.slow
def test_unmarked_written_work_is_no_zero(course, tmp_path):
    add_settings(course, '[[questions]]\nid = "essay"\ntext = "Why?"\npoints = 10')
    handins, out = write_students(tmp_path / "in", "a", "b", "c"), tmp_path / "out"
    assert "unmarked for 3" in grade(handins, out, "--course", course)
    adjust(out, "student_id,points\na,7\nb,0\nc,\n")
    assert [(row["status"], row["total"], row["max_score"]) for row in grades(out).values()] == [
        ("graded", "107", "110"),
        ("graded", "100", "110"),
        ("unmarked", "", "110"),
    ]
    assert "not marked yet" in feedback(out, "c")
