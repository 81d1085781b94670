"""`autograder submit`. Hand-ins and names are made up."""

import csv
import json
import random
import zipfile

import pytest
from reporting import shrink_report
from support import EXERCISES, ROOT, write_handin

from autograder import __version__
from autograder.course.layout import Course
from autograder.course.writeup import MANIFEST_FILE, Manifest, SubmitRules
from autograder.report.packing import files_to_check, packing_list

pytestmark = pytest.mark.slow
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


def test_the_archive_holds_what_the_student_made_and_names_the_rest(autograder, course, tmp_path):
    shrink_report(course)
    work = write_handin(tmp_path / "work", plots="# reads points.csv")
    made = {"answers.md", "points.csv", "essay.docx", "实验报告.PDF", "img/cost.png", "draft.m"}
    for name in (*made, "diary.txt", "film.mp4", ".env", "~$essay.docx"):
        (work / name).parent.mkdir(exist_ok=True)
        (work / name).write_text("Because.", "utf-8")
    (work / "broken.ipynb").write_text("{", "utf-8")
    assert autograder(
        "report", work, "--out", work / "report", "--lang", "zh", cwd=course
    ).returncode in (0, 2)
    done = autograder("submit", work, "--out", work, *WHO, cwd=course)
    assert done.returncode == 0, done.stderr
    files = contents(work / ARCHIVE)
    reports = {f"report/report.{kind}" for kind in ("pdf", "html", "json")}
    assert set(files) == CODE | reports | made | {"plots.py", "broken.ipynb", MANIFEST_FILE}
    assert "Left out: diary.txt, film.mp4." in done.stdout
    report = json.loads(files["report/report.json"])
    assert report["student"] == {"id": "007", "name": "Student 01"}
    assert report["questions"][0]["answer"] == "Because."
    assert report["language"] == "zh"


def test_the_manifest_records_what_was_checked(autograder, quick_course, tmp_path):
    work = write_handin(tmp_path / "work", rms="\n\ndef rmse(p, a):\n    return 1.0\n")
    assert autograder("submit", work, *WHO, cwd=quick_course).returncode == 0
    manifest = json.loads(contents(quick_course / ARCHIVE)[MANIFEST_FILE])
    assert manifest["definitions"]["rms"] == {
        "name": "rmse",
        "file": "rms.py",
        "line": 3,
        "cell": None,
    }
    assert manifest["public_scores"]["rms"] == 0 < manifest["public_scores"]["normalEqn"]
    assert manifest["version"].startswith(f"{__version__}+")


def test_code_that_needs_a_file_which_would_be_left_out_is_not_packed(
    autograder, quick_course, tmp_path
):
    source = """
        import pathlib
        def rms(p, a):
            (path,) = pathlib.Path(__file__).parent.glob("*.cfg")
            return ((p - a) ** 2).mean() ** float(path.read_text())
    """
    work = write_handin(tmp_path / "work", rms=source)
    (work / "power.cfg").write_text("0.5")
    done = autograder("submit", work, *WHO, cwd=quick_course)
    assert done.returncode == 2 and "rms needs a file that would not be packed" in done.stderr
    assert not (quick_course / ARCHIVE).exists()
    with (work / "rms.py").open("a") as code:
        code.write("# power.cfg\n")
    assert autograder("submit", work, *WHO, cwd=quick_course).returncode == 0
    assert contents(quick_course / ARCHIVE)["power.cfg"] == b"0.5"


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
    own = {"answers.md", "report.toml", "linear_regression.ipynb", MANIFEST_FILE}
    assert set(contents(quick_course / ARCHIVE)) == CODE | own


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


def test_a_handouts_picture_is_packed_only_if_an_answer_shows_it(course):
    assignment = Course(course).assignment("linear_regression")
    (assignment.folder / "answers.md").write_text("## scaling\n![](figures/rates.png)", "utf-8")
    packed = packing_list(assignment, assignment.folder).files
    assert [name for name in packed if name.endswith(".png")] == ["figures/rates.png"]


def test_a_check_copies_only_the_code_and_what_it_names(tmp_path):
    work = write_handin(tmp_path, plots="# reads points.csv")
    for name in ("points.csv", "essay.docx", "cost.png", "answers.md"):
        (work / name).write_text("1")
    needed = files_to_check(Course(ROOT).assignment("linear_regression"), work)
    assert set(needed) == CODE | {"plots.py", "points.csv"}


def test_a_folder_with_no_code_is_refused(autograder, tmp_path):
    done = autograder("submit", *WHO, cwd=tmp_path)
    assert done.returncode == 2 and "no code file or notebook" in done.stderr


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
