"""`grade`, from a folder of hand-ins to the results folder."""

import json
import os
import shlex
import sys
from pathlib import PureWindowsPath

import pytest
from grading import EXAMPLES, NO_ROOT, feedback, grade, grades, refusal, totals, write_students
from support import EXERCISES, ROOT, write_handin

from autograder.checking.marker import GraderFault, Marker
from autograder.cli import main
from autograder.gradebook.remedies import in_wsl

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


def test_what_cannot_be_graded_is_no_zero(results):
    row = grades(results)["12_matlab"]
    assert (row["status"], row["auto_score"], row["total"]) == ("needs_attention", "", "")
    assert "MATLAB" in row["notes"]
    assert result(results, "12_matlab")["score"] is None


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
        card = json.loads((private / f"{student}.json").read_text("utf-8"))["scorecard"]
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


@pytest.mark.parametrize("fault", [GraderFault("The server stopped."), ZeroDivisionError("ours")])
def test_a_fault_of_the_grader_is_no_zero_and_is_tried_again(tmp_path, monkeypatch, fault):
    write_students(tmp_path / "in", "a", "b")
    (tmp_path / "in" / "b" / "unlucky.txt").touch()
    mark = Marker.mark

    def faulty(self, work):
        if (work / "unlucky.txt").exists():
            raise fault
        return mark(self, work)

    monkeypatch.setattr(Marker, "mark", faulty)
    monkeypatch.chdir(ROOT)
    out = tmp_path / "out"
    assert main(["grade", str(tmp_path / "in"), "--out", str(out), "--allow-unsandboxed"]) == 0
    assert totals(out) == {"a": "100", "b": ""}
    assert "The grader failed, not the student" in grades(out)["b"]["notes"]
    assert "b: needs attention -> 100" in grade(tmp_path / "in", out)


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
def test_with_no_sandbox_it_stops_with_commands_that_work(autograder, tmp_path):
    handins, out = write_students(tmp_path / "my class", "a", "b"), tmp_path / "out"
    no_sandbox = {"AUTOGRADER_SPAWN": "1"}
    done = autograder("grade", handins, "--out", out, env=no_sandbox)
    assert done.returncode == 2
    assert "--allow-unsandboxed" in done.stderr
    assert not out.exists()
    lines = done.stderr.splitlines()
    docker = shlex.split(next(line for line in lines if "docker run" in line))
    mounts = [docker[i + 1].split(":") for i, word in enumerate(docker) if word == "-v"]
    outside = {mount[1]: mount[0] for mount in mounts}
    arguments = [outside.get(word, word) for word in docker[docker.index("autograder") + 1 :]]
    assert arguments == shlex.split(next(line for line in lines if "bin/autograder" in line))[1:]
    assert autograder(*arguments, cwd=tmp_path).returncode == 0
    assert result(out, "a")["isolation"] == "landlock"

    said = grade(handins, tmp_path / "bare", env=no_sandbox)
    assert "without the full sandbox" in said
    assert totals(tmp_path / "bare") == totals(out) == {"a": "100", "b": "100"}
    assert autograder("grade", handins, "--out", tmp_path / "bare").returncode == 0
    assert result(tmp_path / "bare", "a")["isolation"] == "landlock"


def test_windows_paths_are_given_as_wsl_mounts_them():
    assert in_wsl(PureWindowsPath(r"D:\My course\in.zip")) == "/mnt/d/My course/in.zip"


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
