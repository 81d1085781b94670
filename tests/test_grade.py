"""`grade`, from a folder of hand-ins to the results folder."""

import json
import os
import sys
import tempfile
from pathlib import Path

import msgspec
import pytest
from grading import (
    EXAMPLES,
    NO_ROOT,
    feedback,
    grade,
    grades,
    kept,
    refusal,
    running,
    totals,
    write_students,
)
from support import EXERCISES, ROOT, write_handin

from autograder.feedback.wording import worded
from autograder.gradebook.machine_paths import PathScrubber
from autograder.gradebook.records import Record

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is Linux's")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("examples") / "results"
    grade(EXAMPLES, out)
    return out


def result(out, student):
    return json.loads((out / "students" / student / "result.json").read_text("utf-8"))


def test_every_right_style_earns_full_marks(results):
    right = {key: total for key, total in totals(results).items() if "right" in key}
    assert list(right.values()) == ["100"] * 4


@pytest.mark.parametrize(
    ("student", "statuses"),
    [
        ("05_wrong_update", "passed failed passed passed passed"),
        ("06_wrong_cost", "failed passed passed passed passed"),
        ("07_wrong_several", "failed failed failed passed failed"),
        ("08_slips", "passed failed failed passed passed"),
        ("09_unfinished", "passed passed not_started not_started missing"),
        ("10_broken", "passed passed passed error error"),
        ("11_endless_loop", "passed timeout passed passed passed"),
    ],
)
def test_each_fault_costs_its_own_exercise(results, student, statuses):
    found, row = result(results, student), grades(results)[student]
    assert [exercise["status"] for exercise in found["exercises"]] == statuses.split()
    assert (found["format"], found["assignment"]) == (1, "linear_regression")
    assert float(row["total"]) == found["score"] < found["max_score"] == 100
    for exercise in found["exercises"]:
        assert float(row[exercise["name"]]) == exercise["score"]
        assert exercise["mistakes"] or exercise["status"] != "failed"


def test_grades_csv_has_its_documented_columns(results):
    assert (results / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    columns = ["student_id", "name", "status", *EXERCISES, "auto_score", "adjustment"]
    assert list(grades(results)["01_right"])[:13] == [
        *columns,
        "late_penalty",
        "total",
        "max_score",
    ]


def test_what_cannot_be_graded_is_no_zero_and_its_student_is_told_why(tmp_path):
    (write_students(tmp_path / "in", "a") / "b").mkdir()
    (tmp_path / "in" / "b" / "photo.txt").write_text("made up", "utf-8")
    write_handin(tmp_path / "in" / "c", rms=None)
    (tmp_path / "in" / "c" / "cut.ipynb").write_text('{"cells": [{"source": "def rms(', "utf-8")
    grade(tmp_path / "in", out := tmp_path / "out")
    assert (grades(out)["c"]["status"], result(out, "c")["score"]) == ("needs_attention", None)
    assert "cut.ipynb" in feedback(out, "c")
    assert "computeCost" in (out / "instructor" / "students" / "c.html").read_text("utf-8")
    row = grades(out)["b"]
    assert (row["status"], row["auto_score"], row["total"]) == ("needs_attention", "", "")
    assert "photo.txt" in row["notes"]
    assert result(out, "b")["score"] is None
    assert "photo.txt" in feedback(out, "b")
    assert kept(out, "photo.txt") == ["made up"]


def test_only_the_instructor_sees_into_hidden_checks(tmp_path):
    telling = """
        def rms(a, b):
            print("sa" + "id", a)
            raise ValueError("rai" + f"sed {a}")
    """
    write_handin(tmp_path / "in" / "teller", rms=telling)
    write_handin(tmp_path / "in" / "wrong", rms=NO_ROOT)
    grade(tmp_path / "in", out := tmp_path / "out")
    for student, parts in (("teller", ["printed", "message"]), ("wrong", ["expected", "actual"])):
        private = out / "instructor" / "students"
        record = msgspec.json.decode((private / f"{student}.json").read_bytes(), type=Record)
        card = msgspec.to_builtins(worded(record.scorecard))
        checks = card["exercises"][-1]["checks"]
        public = json.dumps([check for check in checks if not check["hidden"]])
        hidden = [check["failure"] for check in checks if check["hidden"]]
        texts = [f.get(part, "") for f in hidden for part in parts]
        texts += [text for failure in hidden for text in failure.get("inputs", {}).values()]
        numbers = {word.strip("[],") for text in texts for word in text.split()}
        secrets = {n for n in numbers if "." in n[:-1] and len(n) > 5 and n not in public}
        assert secrets
        shown = "".join(p.read_text("utf-8") for p in (out / "students" / student).iterdir())
        assert [secret for secret in secrets if secret in shown] == []
        page = (private / f"{student}.html").read_text("utf-8")
        assert all(secret in page for secret in secrets)


FAULTY_GRADER = """
import os, sys
from autograder.cli import main
from autograder.gradebook.runners import LocalRunner
from autograder.protocol.errors import GraderFault

def fail(error):
    raise error

faults = {
    "b": lambda card: fail(GraderFault("The server stopped.")),
    "c": lambda card: 1 / 0,
    "d": lambda card: os._exit(9),
    # No page can be drawn from this.
    "f": lambda card: setattr(card.exercises[0], "max_score", 0),
}
mark = LocalRunner.mark

def faulty(self, handin):
    card = mark(self, handin)
    for note in handin.root.glob("*.txt"):
        faults[note.stem](card)
    return card

LocalRunner.mark = faulty
sys.exit(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers inherit the faults")
def test_a_fault_of_the_grader_is_no_zero_and_is_tried_again(tmp_path):
    handins, out = write_students(tmp_path / "in", *"abcdefg"), tmp_path / "out"
    for student in "bcdf":
        (handins / student / f"{student}.txt").touch()
    with running("-c", FAULTY_GRADER, "grade", handins, "--out", out, "--jobs", 1) as process:
        said, _ = process.communicate(timeout=120)
    assert process.returncode == 0, said
    assert totals(out) == dict.fromkeys("aeg", "100") | dict.fromkeys("bcdf", "")
    assert said.count("The grader failed, not the student") == 4
    assert "The grader failed, not the student" in grades(out)["b"]["notes"]
    assert grade(handins / "a", out).count("needs attention -> 100") == 4


def test_no_path_of_this_machine_reaches_a_student(course, tmp_path):
    telling = """
        import os, sys
        import numpy as np
        def rms(a, b):
            print(os.getcwd(), np.__file__, sys.prefix, repr(globals().get("__file__")))
            return np.loadtxt(os.path.abspath("/tmp/mine.txt" and "absent.txt"))
    """
    write_handin(write_students(tmp_path / "in", "a") / "b", rms=telling)
    grade(tmp_path / "in", out := tmp_path / "out", "--course", course)
    shown = "".join(path.read_text("utf-8") for path in (out / "students" / "b").iterdir())
    assert "absent.txt not found" in shown
    assert "/tmp/mine.txt" in shown
    for folder in (tempfile.gettempdir(), sys.prefix, ROOT, tmp_path):
        assert str(folder) not in shown.replace("/tmp/mine.txt", "")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"No file 'D:\\My marks\\out\\x.csv'.", "No file '…/x.csv'."),
        ("at /scratch/7/autograder-ab_3efgh/0/rms.py, line 2", "at …/rms.py, line 2"),
        ("1/2 and D:/My marks/outer and /etc/passwd", None),
    ],
)
def test_paths_are_cut_to_their_last_name(text, shown):
    assert PathScrubber([Path("D:/My marks/out")]).text(text) == (shown or text)


def test_a_roster_gives_names_and_absentees(tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("学号,姓名\n001,学生甲\n002,=1+1\n003,学生丙\n", "gbk")
    write_students(tmp_path / "in", "001", "002")
    said = grade(tmp_path / "in", out := tmp_path / "out", "--roster", roster)
    assert [(row["name"], row["status"], row["total"]) for row in grades(out).values()] == [
        ("学生甲", "graded", "100"),
        ("'=1+1", "graded", "100"),
        ("学生丙", "not_handed_in", ""),
    ]
    assert "003 学生丙" in said
    assert "学生甲" in feedback(out, "001")


@linux_only
def test_odd_names_harm_nobody(tmp_path):
    names = ["a:b", "a?b", "con", "x\x1b[31m", os.fsdecode(b"bad\xff"), "z" * 250]
    write_students(tmp_path / "in", *names)
    (tmp_path / "in" / "con" / os.fsdecode(b"\xfe.pdf")).write_bytes(b"%PDF")
    (tmp_path / "in" / os.fsdecode(b"stray\xfd.txt")).write_bytes(b"x")
    assert "\x1b" not in grade(tmp_path / "in", out := tmp_path / "out")
    assert list(totals(out).values()) == ["100"] * len(names)
    assert len(list((out / "students").iterdir())) == len(names)


@pytest.mark.parametrize(
    ("handins", "options", "cause"),
    [
        ("nowhere", [], "does not exist"),
        ("in", ["--jobs", "0"], "whole number"),
        ("in", ["--roster", "nowhere.csv"], "nowhere.csv"),
        ("in", ["--assignment", "nothing"], "no assignment"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, handins, options, cause):
    write_students(tmp_path / "in", "a", "b")
    assert cause in refusal(tmp_path / handins, tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine", "utf-8")
    assert "did not write" in refusal(EXAMPLES, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_one_assignment_does_not_overwrite_another(results):
    other = ("--assignment", "regression_in_practice")
    assert "results of linear_regression" in refusal(EXAMPLES, results, *other)


def test_results_may_lie_among_the_handins(tmp_path):
    write_students(tmp_path, "a", "b")
    for _ in range(2):
        grade(tmp_path, tmp_path / "results")
        assert totals(tmp_path / "results") == {"a": "100", "b": "100"}


@linux_only
def test_a_score_earned_with_no_sandbox_does_not_carry_into_a_guarded_run(autograder, tmp_path):
    handins, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    no_sandbox = {"AUTOGRADER_SPAWN": "1"}
    done = autograder("grade", handins, "--out", out, "--sandbox", "native", env=no_sandbox)
    assert done.returncode == 2
    assert not out.exists()
    assert "without the full sandbox" in grade(handins, out, "--sandbox", "native", env=no_sandbox)
    assert totals(out) == {"a": "100", "b": "100"}
    done = autograder("grade", handins / "b", "--out", out)
    assert "without the full sandbox" not in done.stdout
    assert result(out, "a")["isolation"] == "landlock"


def test_reports_are_built_linked_and_kept(tmp_path):
    handins, out = write_students(tmp_path / "in", "a"), tmp_path / "out"
    write_handin(handins / "b", rms=None)
    grade(handins, out, "--reports")
    report = out / "students" / "a" / "report"
    assert "32.07" in (report / "report.html").read_text("utf-8")
    assert (report / "report.pdf").read_bytes().startswith(b"%PDF")
    built = (report / "report.pdf").stat().st_mtime_ns
    grade(handins, out, "--reports")
    assert (report / "report.pdf").stat().st_mtime_ns == built
    assert "students/b/report/report.html" in (out / "index.html").read_text("utf-8")

    write_handin(handins / "b")
    grade(handins, out)
    assert report.exists()
    assert not (out / "students" / "b" / "report").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always Unicode")
def test_a_locale_that_cannot_spell_a_name_gets_one_line(autograder, tmp_path):
    handins = write_students(tmp_path / "in", "2021001-学生甲", "2021002-学生乙")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = autograder("grade", handins, "--out", tmp_path / "out", env=ascii_only)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "PYTHONUTF8=1" in done.stderr


@linux_only
def test_a_hand_in_too_deep_to_keep_is_graded_and_listed(tmp_path):
    handins = write_students(tmp_path / "in", "a", "b")
    (deep := handins.joinpath("b", *["d" * 100] * 20)).mkdir(parents=True)
    (deep / "notes.txt").touch()
    grade(handins, out := tmp_path.joinpath(*["o" * 100] * 21))
    assert totals(out) == {"a": "100", "b": "100"}
    assert "could not be kept" in grades(out)["b"]["notes"]
