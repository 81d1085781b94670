"""`autograder submit`. Hand-ins and names are made up."""

import csv
import json
import random
import zipfile

import pytest
from support import EXERCISES, write_handin

from autograder.course.writeup import MANIFEST_FILE, Manifest, SubmitRules

WHO = ("--id", "007", "--name", "Student 01")
ARCHIVE = "linear_regression+007+Student 01.zip"
CODE = {f"{name}.py" for name in EXERCISES}


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def quick_course(course):
    """A course without a report, for the tests that are not about one."""
    (course / "report_template" / "linear_regression" / "experiments.py").unlink()
    return course


def test_the_archive_holds_code_answers_and_report_and_nothing_private(autograder, tmp_path):
    work = write_handin(tmp_path, plots="# reads points.csv")
    for name in ("answers.md", "points.csv", "diary.txt", "passport.pdf", ".env"):
        (work / name).write_text("Because.", "utf-8")
    done = autograder("submit", *WHO, cwd=work)
    assert done.returncode == 0, done.stderr
    files = contents(work / ARCHIVE)
    reports = {f"report/report.{kind}" for kind in ("pdf", "html", "json")}
    assert set(files) == CODE | reports | {"plots.py", "points.csv", "answers.md", MANIFEST_FILE}
    report = json.loads(files["report/report.json"])
    assert report["student"] == {"id": "007", "name": "Student 01"}
    assert report["questions"][0]["answer"] == "Because."


def test_grade_reads_back_the_exact_id_and_name(autograder, quick_course, tmp_path):
    settings = quick_course / "assignments" / "linear_regression" / "assignment.toml"
    text = settings.read_text("utf-8").replace('"{assignment}+{id}+{name}"', '"实验三+{id}+{name}"')
    settings.write_text(text, "utf-8")
    work, handins = write_handin(tmp_path / "work"), tmp_path / "handins"
    people = {"0012": "学生甲", "AB-7_x": "Student+02 / B"}
    for id, name in people.items():
        done = autograder(
            "submit", work, "--id", id, "--name", name, "--out", handins, cwd=quick_course
        )
        assert done.returncode == 0, done.stderr
    assert (handins / "实验三+0012+学生甲.zip").is_file()
    done = autograder("grade", handins, "--out", "out", "--allow-unsandboxed", cwd=quick_course)
    assert done.returncode == 0, done.stderr
    rows = csv.DictReader((quick_course / "out" / "grades.csv").read_text("utf-8-sig").splitlines())
    graded = {row["student_id"]: (row["name"], float(row["total"])) for row in rows}
    assert graded == {id: (name, 100) for id, name in people.items()}


def test_untouched_stubs_are_packed_with_a_warning(autograder, quick_course):
    done = autograder("submit", *WHO, cwd=quick_course)
    assert done.returncode == 0, done.stderr
    assert f"Warning: Still untouched, and worth 0 points: {', '.join(EXERCISES)}." in done.stdout
    assert set(contents(quick_course / ARCHIVE)) >= CODE


@pytest.mark.parametrize(
    ("broken", "text", "warning"),
    [
        ("report_template/linear_regression/experiments.py", "import absent", "could not be built"),
        ("assignments/linear_regression/key.json", "{}", "checks could not run"),
    ],
)
def test_the_code_is_packed_whatever_fails(autograder, course, tmp_path, broken, text, warning):
    (course / broken).write_text(text, "utf-8")
    done = autograder("submit", write_handin(tmp_path / "work"), *WHO, cwd=course)
    assert (done.returncode, done.stderr) == (0, "")
    assert warning in done.stdout
    assert set(contents(course / ARCHIVE)) == CODE | {MANIFEST_FILE}


def test_id_and_name_come_from_the_settings_or_are_asked_for(autograder, quick_course):
    done = autograder("submit", cwd=quick_course)
    assert done.returncode == 2
    assert "Give --id, or fill in `id` in report.toml" in done.stderr
    settings = quick_course / "assignments" / "linear_regression" / "report.toml"
    settings.write_text('id = "007"\nname = " Student 01"', "utf-8")
    assert autograder("submit", cwd=quick_course).returncode == 0
    assert contents(quick_course / ARCHIVE)["report.toml"] == settings.read_bytes()


def test_only_an_untouched_earlier_archive_is_replaced(autograder, quick_course, tmp_path):
    work = write_handin(tmp_path / "work", rms=None)
    assert autograder("submit", work, *WHO, cwd=quick_course).returncode == 0
    assert autograder("submit", write_handin(work), *WHO, cwd=quick_course).returncode == 0
    with zipfile.ZipFile(quick_course / ARCHIVE, "a") as archive:
        archive.writestr("essay.docx", "my own")
    done = autograder("submit", work, *WHO, cwd=quick_course)
    assert done.returncode == 2 and "Move it away" in done.stderr
    assert {"essay.docx", "rms.py"} <= set(contents(quick_course / ARCHIVE))


def test_a_folder_with_no_code_is_refused(autograder, tmp_path):
    done = autograder("submit", *WHO, cwd=tmp_path)
    assert done.returncode == 2 and "no .py file or notebook" in done.stderr


def test_any_id_and_name_make_one_portable_file_name():
    rng = random.Random(0)
    for _ in range(300):
        id, name = ("".join(rng.choices('./\\:*?"<>| {}a学', k=rng.randint(1, 100))) for _ in "ab")
        found = SubmitRules("{id}{name}").file_name(Manifest(assignment="a", id=id, name=name))
        assert not set(found) & set('/\\:*?"<>|') and len(found.encode()) < 255


@pytest.mark.parametrize("pattern", ["{name}", "{id}+{学号}", "{id.__class__}{id}"])
def test_a_pattern_must_tell_students_apart_and_name_known_fields(pattern):
    with pytest.raises(ValueError, match="archive must hold"):
        SubmitRules(pattern)
