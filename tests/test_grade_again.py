"""Running `grade` again, after a change, an interruption or beside another run."""

import shutil
import signal
import sys

import psutil
import pytest
from grading import (
    WRONG_RMS,
    add_settings,
    alive,
    grade,
    grading,
    pages_written,
    refusal,
    totals,
    wait_until,
    write_class,
    write_students,
)
from sandboxes import needs_deno
from support import results_in, write_handin

from autograder.cli import main
from autograder.gradebook.store import Store

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    grade(write_students(home / "in", "a", "b", "c"), home / "out")
    return home


@pytest.fixture
def graded(first_run, tmp_path):
    return tuple(shutil.copytree(first_run / name, tmp_path / name) for name in ("in", "out"))


def test_only_what_changed_is_graded_and_the_changes_are_listed(graded):
    handins, out = graded
    untouched = (page := out / "students" / "a" / "feedback.html").stat().st_mtime_ns
    said = grade(handins, out)
    assert "(3 unchanged" in said
    assert "No score changed" in said

    write_handin(handins / "b", rms=WRONG_RMS)
    (handins / "c").rename(handins / "d")
    said = grade(handins, out, "--replace")
    assert "(1 unchanged" in said
    assert "b: 100 -> 85 (rms 15 -> 0)" in said
    assert "c: 100 -> not in the hand-ins" in said
    assert "d: new, 100" in said
    assert page.stat().st_mtime_ns == untouched
    assert sorted(path.name for path in (out / "students").iterdir()) == ["a", "b", "d"]
    assert not list(out.glob("instructor/*/c*"))


def test_a_changed_assignment_regrades_all_and_a_late_rule_nobody(course, graded):
    assert "(3 unchanged" in grade(*graded, "--course", course)
    add_settings(course, "[late]\npercent = 10")
    assert "(3 unchanged" in grade(*graded, "--course", course)
    add_settings(course, '[[questions]]\nid = "extra"\ntext = "Why?"')
    assert "unchanged" not in grade(*graded, "--course", course)


def test_lost_or_damaged_files_are_made_again(graded):
    handins, out = graded
    before = {path: path.read_bytes() for path in out.glob("students/*/*")}
    shutil.rmtree(out / "students" / "a")
    (out / "students" / "c" / "result.json").unlink()
    (out / "instructor" / "students" / "b.json").write_text('{"form', "utf-8")
    (out / "instructor" / "gradebook.json").write_text("", "utf-8")
    grade(handins, out)
    assert {path: path.read_bytes() for path in out.glob("students/*/*")} == before


def test_a_later_format_is_not_overwritten(graded):
    (graded[1] / "instructor" / "gradebook.json").write_text('{"format": 3}', "utf-8")
    assert "Upgrade" in refusal(*graded)


def test_edits_to_grades_csv_are_kept_and_reported(graded):
    handins, out = graded
    clean = (out / "grades.csv").read_bytes()
    for number, mark in enumerate((b",97,", b",98,"), 1):
        (out / "grades.csv").write_bytes(edited := clean.replace(b",100,", mark, 1))
        assert f"grades-edited-{number}.csv" in grade(handins, out)
        assert (out / f"grades-edited-{number}.csv").read_bytes() == edited
    assert (out / "grades.csv").read_bytes() == clean
    write_handin(handins / "b", rms=WRONG_RMS)
    assert "edited" not in grade(handins, out).partition("Open ")[0]


def test_a_file_held_open_gets_a_clear_message(graded, monkeypatch, capsys):
    handins, out = graded
    write_handin(handins / "b", rms=WRONG_RMS)
    replace = type(out).replace

    def as_windows_does(self, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(type(out), "replace", as_windows_does)
    assert main(["grade", str(handins), "--out", str(out), "--allow-unsandboxed"]) == 2
    assert "Excel" in capsys.readouterr().err
    monkeypatch.undo()
    said = grade(handins, out)
    assert "(3 unchanged" in said
    assert "b: 100 -> 85" in said


def test_two_runs_cannot_share_a_folder(graded):
    with Store(graded[1]).locked():
        assert "Another autograder" in refusal(*graded)
    grade(*graded)


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_stopped_run_resumes_to_the_same_grades(autograder, tmp_path, how):
    handins = write_class(tmp_path / "in", 30)
    adjustments = "student_id;points;comment\r\ns004;2,5;很好\r\n".encode("gbk")
    for out in (clean := tmp_path / "clean", stopped := tmp_path / "stopped"):
        out.mkdir()
        (out / "adjustments.csv").write_bytes(adjustments)
    grade(handins, clean)
    with grading(handins, stopped, "--jobs", 2) as process:
        wait_until(lambda: pages_written(stopped) >= 3)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, how))
        said, _ = process.communicate(timeout=60)
    assert process.returncode != 0
    assert "Traceback" not in said
    wait_until(lambda: not alive(family), 20)
    export = autograder("export", "feedback", stopped, "--out", tmp_path / "feedback.zip")
    assert "did not finish" in export.stderr
    assert "unchanged" in grade(handins, stopped)
    assert (stopped / "grades.csv").read_bytes() == (clean / "grades.csv").read_bytes()
    assert (stopped / "adjustments.csv").read_bytes() == adjustments


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_run_stopped_amid_reports_leaves_no_process(tmp_path, how):
    handins, out = write_students(tmp_path / "in", *"abcdef"), tmp_path / "out"
    with grading(handins, out, "--reports", "--jobs", 2) as process:
        wait_until(lambda: pages_written(out))
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, how))
        process.communicate(timeout=60)
    assert len(family) > 2
    wait_until(lambda: not alive(family), 20)


def test_the_number_of_jobs_changes_no_score(tmp_path):
    handins = write_class(tmp_path / "in", 20)
    grade(handins, tmp_path / "one", "--jobs", 1)
    grade(handins, tmp_path / "eight", "--jobs", 8)
    assert totals(tmp_path / "one") == totals(tmp_path / "eight")


def test_workers_that_are_not_forked_write_the_same_files(graded, monkeypatch):
    handins, out = graded
    monkeypatch.setattr("autograder.gradebook.workers._can_fork", lambda: False)
    grade(handins, spawned := out.with_name("spawned"), "--lang", "zh")
    assert 'lang="zh"' in (spawned / "students" / "a" / "feedback.html").read_text("utf-8")
    grade(handins, spawned)
    for path in out.glob("students/*/*"):
        assert (spawned / path.relative_to(out)).read_bytes() == path.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_students_whom_a_killed_run_had_graded_stay_in_the_class(graded, tmp_path):
    handins, out = graded
    with grading(write_class(tmp_path / "more", 30), out, "--jobs", 1) as process:
        wait_until(lambda: pages_written(out) >= 5)
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.communicate(timeout=60)
    wait_until(lambda: not alive(family), 20)
    grade(handins, out)
    assert totals(out).items() >= {"a": "100", "s000": "100", "s001": "100"}.items()


@needs_deno
@pytest.mark.wasm
def test_asking_for_webassembly_regrades_and_auto_then_reuses(graded):
    handins, out = graded
    said = grade(handins / "a", out, "--sandbox", "wasm")
    assert "No score changed" in said
    assert {result["isolation"] for result in results_in(out).values()} == {"wasm"}
    assert "(3 unchanged" in grade(handins, out)
