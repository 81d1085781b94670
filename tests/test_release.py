"""`autograder release`: what goes out, what never does, and what it will not overwrite."""

import base64
import json
import random
import re
import shutil
import sys

import pytest
from releasing import (
    NAME,
    ROOT_BEFORE_MEAN,
    WORK,
    advice_for_root_before_mean,
    files_in,
    instructors_check,
    new_environment,
    released,
    run,
    says,
)
from support import EXERCISES, REFERENCE, ROOT, write_handin

from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.publishing.handout import handout_html
from autograder.publishing.leaks import refuse_leaks

pytestmark = pytest.mark.slow
TARGETS = ["repo", "nbgrader", "gradescope", "classroom50"]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    return files_in(released(tmp_path_factory.mktemp("shipped")))


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """A release, and the scripts of a new environment that has only it installed."""
    folder = tmp_path_factory.mktemp("student")
    repo = released(folder / "实验 三")
    scripts = new_environment(folder / "venv", "-r", repo / "pyproject.toml")
    run(scripts / "pip", "install", "-e", ".", cwd=repo)
    return repo, scripts


def refused(autograder, *arguments):
    done = autograder("release", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    return done.stderr


def test_the_installed_release_stands_alone(student):
    repo, scripts = student
    where = "import autograder, sys; print(autograder.__file__, *sys.path, sep='\\n')"
    engine, *path = run(scripts / "python", "-c", where, cwd=repo.parent).stdout.splitlines()
    assert engine == str(repo / "autograder" / "__init__.py")
    assert str(ROOT) not in path
    assert "nbgrader" not in run(scripts / "pip", "list").stdout
    offered = re.findall(r"^    (\w+) ", run(scripts / "autograder", "--help").stdout, re.M)
    assert offered == ["check", "report", "submit"]


def test_right_work_gets_full_marks_and_wrong_work_the_named_mistake(student, tmp_path):
    repo, scripts = student

    def check():
        done = run(scripts / "autograder", "check", "--json", tmp_path / "r", cwd=repo, check=False)
        return done.returncode, json.loads((tmp_path / "r").read_text("utf-8"))

    status, untouched = check()
    assert (status, {e["status"] for e in untouched["exercises"]}) == (1, {"not_started"})

    write_handin(repo / WORK)
    status, right = check()
    assert (status, right["score"]) == (0, right["max_score"])
    assert f"{right['score']:g}/100" in run(scripts / "pytest", cwd=repo).stdout

    write_handin(repo / WORK, rms=ROOT_BEFORE_MEAN)
    status, wrong = check()
    assert status == 1
    assert wrong == instructors_check(repo / WORK, tmp_path)
    plain = run(scripts / "pytest", cwd=repo, check=False)
    assert plain.returncode == 1
    assert says(plain.stdout, advice_for_root_before_mean(tmp_path))


def test_the_script_checks_reports_and_submits_from_any_folder(student, tmp_path):
    repo, scripts = student
    script = write_handin(repo / WORK, rms=ROOT_BEFORE_MEAN) / "run.py"
    original = script.read_text("utf-8")

    def press_run(action):
        edited = original.replace('ACTION = "check"', f'ACTION = "{action}"')
        edited = edited.replace('ID = ""', 'ID = "007"').replace('NAME = ""', 'NAME = "Student 07"')
        script.write_text(edited, "utf-8")
        # An editor's output pane on Windows may be cp1252.
        ascii_pane = {"PYTHONIOENCODING": "ascii"}
        return run(scripts / "python", script, cwd=tmp_path, env=ascii_pane, check=False)

    assert says(press_run("check").stdout, advice_for_root_before_mean(tmp_path))
    press_run("Report")
    assert (repo / WORK / "report" / "report.pdf").read_bytes().startswith(b"%PDF")
    press_run("submit")
    assert len(list((repo / WORK).glob("*007*.zip"))) == 1
    assert '"check", "report" or "submit"' in press_run("hand in").stderr


def test_nothing_secret_is_shipped(shipped):
    forbidden = r"^solutions|^\.git/|test_hidden|/mistakes/|seed\.txt|practice"
    forbidden += "|(gradebook|intake|marking_page|publishing)/"
    assert [name for name in shipped if re.search(forbidden, name)] == []
    everything = b"\n".join(shipped.values()).decode(errors="replace")
    assert (REFERENCE / "seed.txt").read_text("utf-8").strip() not in everything
    for name in EXERCISES:
        solution = (REFERENCE / f"{name}.py").read_text("utf-8").split("BEGIN SOLUTION")[1]
        assert max(map(str.strip, solution.splitlines()), key=len) not in everything


def test_the_handout_page_has_its_formulas_and_pictures(shipped):
    page = shipped[f"assignments/{NAME}/handout.html"].decode()
    assert '<math display="block"' in page
    assert not re.search(r"\\(theta|frac|sum)|\$\$|<script", page)
    pictures = re.findall(r'<img src="([^"]+)"', page)
    carried = {base64.b64decode(each.removeprefix("data:image/png;base64,")) for each in pictures}
    assert carried == {content for name, content in shipped.items() if "/figures/" in name}
    assert all(f"def {name}(" in page for name in EXERCISES)


def test_prices_are_not_formulas_and_a_broken_formula_is_named():
    page = handout_html("<T>", "From $5 to $10, and $x^2$.", {}, {}).decode()
    assert "From $5 to $10, and" in page
    assert (page.count("<math"), page.count("<title>&lt;T&gt;")) == (1, 1)
    with pytest.raises(UserError, match=r"\\fraction"):
        handout_html("T", r"$\fraction{1}{2}$", {}, {})


def test_the_authors_own_attempts_and_files_stay_behind(course, shipped, tmp_path):
    folder = course / WORK
    (folder / "rms.py").write_text("def rms(p, a):\n    return ((p - a) ** 2).mean() ** 0.5\n")
    for path in (folder / "answers.md", folder / "notes.txt", course / "data" / "grades.csv"):
        path.write_text("private")
    assert files_in(released(tmp_path / "out", course=course)) == shipped


@pytest.mark.parametrize(
    ("secret", "into", "target"),
    [
        ("gradientDescent.py", "data/README.md", "classroom50"),
        ("rms.py", f"assignments/{NAME}/README.md", "nbgrader"),
        ("normalEqn.py", f"report_template/{NAME}/helpers.py", "repo"),
        ("mistakes/*.py", f"assignments/{NAME}/figures/draw.py", "repo"),
        ("test_hidden.py", "data/README.md", "gradescope"),
        ("key.json", f"assignments/{NAME}/figures/key.json", "repo"),
        ("seed.txt", f"assignments/{NAME}/README.md", "repo"),
    ],
)
def test_a_leak_stops_the_release(autograder, course, tmp_path, secret, into, target):
    with (course / into).open("ab") as file:
        file.write(b"\n" + min(REFERENCE.glob(secret)).read_bytes())
    message = refused(autograder, "--course", course, "--target", target, "--out", tmp_path / "o")
    assert "would give students" in message
    assert not (tmp_path / "o").exists()


def test_a_solution_is_found_however_it_is_spaced():
    generator = random.Random(7)
    for name in EXERCISES * 2:
        source = (REFERENCE / f"{name}.py").read_text("utf-8").split("BEGIN SOLUTION")[1]
        spaced = re.sub(" +", lambda _: generator.choice(["", " ", "\t", "\r\n  "]), source)
        with pytest.raises(UserError, match="would give students"):
            refuse_leaks(Course(ROOT), {"notes.md": spaced.encode()})


@pytest.mark.parametrize("name", Course(ROOT).names)
def test_every_assignment_is_released_alone_and_checks(autograder, tmp_path, name):
    assert autograder("release", "--assignment", name, "--out", tmp_path).returncode == 0
    assert [path.name for path in (tmp_path / "assignments").iterdir()] == [name]
    done = autograder("check", cwd=tmp_path)
    assert (done.returncode, "not started" in done.stdout) == (1, True), done.stderr


def test_a_stale_key_is_not_released(autograder, course, tmp_path):
    with (course / WORK / "test_public.py").open("a") as checks:
        checks.write("\nCHANGED = 1\n")
    assert "build" in refused(autograder, "--course", course, "--out", tmp_path / "out")


@pytest.mark.parametrize("target", TARGETS)
def test_someone_elses_folder_is_left_alone(autograder, tmp_path, target):
    (tmp_path / "thesis.tex").write_text("mine")
    assert "did not write" in refused(autograder, "--out", tmp_path, "--target", target)
    assert files_in(tmp_path) == {"thesis.tex": b"mine"}


def test_a_release_is_updated_in_place_until_someone_edits_it(autograder, course, tmp_path):
    out = tmp_path / "out"
    (out / ".git").mkdir(parents=True)
    (course / WORK / "figures" / "old.svg").write_text("<svg/>")
    released(out, course=course)
    (out / "SYLLABUS.md").write_text("mine")
    (course / WORK / "figures" / "old.svg").rename(course / WORK / "figures" / "new.svg")
    released(out, course=course)
    assert [path.name for path in (out / WORK).rglob("*.svg")] == ["new.svg"]
    assert (out / "SYLLABUS.md").read_text() == "mine"

    (out / WORK / "rms.py").write_text(ROOT_BEFORE_MEAN)
    before = files_in(out)
    assert "rms.py was edited" in refused(autograder, "--out", out)
    assert "--target repo" in refused(autograder, "--out", out, "--target", "nbgrader")
    assert files_in(out) == before


def test_other_bad_requests_get_one_line(autograder, course, tmp_path):
    assert "inside" in refused(autograder, "--course", course, "--out", course / WORK / "out")
    assert "invalid choice" in refused(autograder, "--out", tmp_path / "o", "--target", "canvas")
    shutil.rmtree(course / "solutions")
    assert "solutions" in refused(autograder, "--course", course, "--out", tmp_path / "o")


def test_a_key_goes_stale_with_the_stand_ins_edition_and_not_with_its_source(tmp_path):
    repo = released(tmp_path / "repo")
    with (repo / "autograder/languages/python/stand_in.py").open("a") as source:
        source.write("# A new comment.\n")
    check = (sys.executable, "-m", "autograder", "check")
    assert run(*check, cwd=repo, check=False).returncode == 1
    key = repo / WORK / "key.json"
    content = json.loads(key.read_bytes())
    content["sources"]["the grader"] = "another edition"
    key.write_text(json.dumps(content), "utf-8")
    done = run(*check, cwd=repo, check=False)
    assert done.returncode == 2
    assert "stale" in done.stderr
