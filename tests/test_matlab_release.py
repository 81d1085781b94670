"""The lab in MATLAB from release to grade, and on a machine that cannot run Octave."""

import re
import shutil
import sys
import zipfile

import pytest
import yaml
from authoring import built, edit, write
from grading import feedback, grades, run_here
from matlab import function, needs_octave, octave, reference, write_files, write_matlab
from releasing import NAME, WORK, copy_of, run
from sandboxes import grade_in, held_in, needs_deno
from support import EXERCISES, ROOT, needs_sandbox, run_autograder, write_handin

from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.languages.octave.shims import IGNORED
from autograder.publishing.matlab import matlab_faults, matlab_handout

pytestmark = [needs_octave, pytest.mark.slow]

SAMPLE_DEVIATION = """
@also_right()
def featureNormalize(X):
    return (X - X.mean(0)) / X.std(0, ddof=1), X.mean(0), X.std(0, ddof=1)
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    out = tmp_path_factory.mktemp("release")
    done = run_autograder("release", "--code", "matlab", "--out", out)
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture
def mine(release, tmp_path):
    return copy_of(release, tmp_path / "mine")


@pytest.fixture(scope="module")
def built_without_mistakes(tmp_path_factory):
    """Proving the known mistakes is most of a build, and is not what these tests are about."""
    course = tmp_path_factory.mktemp("course")
    left_out = shutil.ignore_patterns(
        "__pycache__", "regression_in_practice", "mistakes", "advice*"
    )
    for name in ("assignments", "solutions", "data", "report_template"):
        shutil.copytree(ROOT / name, course / name, ignore=left_out)
    # MATLAB's std divides by m - 1, which only the catalogue makes right.
    write(course / "solutions" / NAME, {"mistakes/right.py": SAMPLE_DEVIATION})
    built(course)
    return course


@pytest.fixture
def small_course(built_without_mistakes, tmp_path):
    return shutil.copytree(built_without_mistakes, tmp_path / "course")


@pytest.fixture
def no_octave(tmp_path):
    (tmp_path / "bin").mkdir()
    return {"PATH": str(tmp_path / "bin")}


def student(mine, *arguments, **settings):
    """Runs the release's own copy of the engine."""
    return run(sys.executable, "-m", *arguments, cwd=mine, check=False, **settings)


def test_the_release_holds_matlab_stubs_and_no_solution(mine):
    code = {path.name for path in (mine / WORK).iterdir() if path.suffix in (".m", ".py", ".ipynb")}
    assert code == {f"{name}.m" for name in EXERCISES} | {"test_public.py"}
    assert not any("SOLUTION" in (mine / WORK / f"{n}.m").read_text("utf-8") for n in EXERCISES)
    handout = (mine / WORK / "README.md").read_text("utf-8")
    assert not re.search(r"```python|NumPy|pandas|np\.|\.ipynb|<!-- /?(python|matlab)", handout)
    done = student(mine, "autograder", "check", WORK)
    assert (done.returncode, done.stdout.lower().count("not started")) == (1, 5), done.stdout


def test_the_handouts_code_prints_what_the_handout_says(mine):
    handout = (write_matlab(mine / WORK) / "README.md").read_text("utf-8")
    no_drawing = "".join(f"function {name}(varargin), end\n" for name in IGNORED)
    blocks = re.findall(r"(?s)```matlab\n(.*?)```", handout)
    printed = octave("\n".join(["1;", no_drawing, *blocks]), mine / WORK)
    assert printed.endswith("".join(re.findall(r"(?s)```text\n(.*?)```", handout)))
    assert len(blocks) > 10


def test_each_stubs_example_is_what_the_reference_gives(tmp_path):
    lines = []
    for name in EXERCISES:
        call, results = re.search(r"% >> (.*)\n((?:% .*\n)+)", reference(name)).groups()
        lines.append(f"{call};")
        for output, value in re.findall(r"% (\w+) = (.*)", results):
            lines.append(f"assert({output}, {value}, 1e-9); disp('{output}')")
    printed = octave("\n".join(lines), write_matlab(tmp_path))
    assert printed.split() == ["J", "theta", "J_history", "X_norm", "mu", "sigma", "theta", "RMS"]


def test_a_student_checks_submits_and_is_graded(mine, tmp_path):
    write_matlab(mine / WORK)
    assert student(mine, "autograder", "check", WORK).returncode == 0
    assert student(mine, "pytest", "-q", WORK).returncode == 0
    who = ["--id", "20270001", "--name", "Student 01"]
    done = student(mine, "autograder", "submit", WORK, *who, "--out", tmp_path / "class")
    assert done.returncode == 0, done.stdout + done.stderr
    (archive,) = (tmp_path / "class").glob("*.zip")
    packed = {name.rpartition("/")[2] for name in zipfile.ZipFile(archive).namelist()}
    assert {"report.pdf", *(f"{name}.m" for name in EXERCISES)} <= packed
    write_handin(tmp_path / "class" / "20270002")
    run_autograder("grade", tmp_path / "class", "--out", tmp_path / "out", "--allow-unsandboxed")
    totals = {id: row["total"] for id, row in grades(tmp_path / "out").items()}
    assert totals == {"20270001": "100", "20270002": "100"}


def test_ci_installs_octave_annotates_a_mistake_and_builds_the_report(mine, tmp_path):
    write_matlab(mine / WORK, rms="e = p - a;\nr = sqrt(mean(e ^ 2));")
    workflow = yaml.safe_load((mine / ".github/workflows/check.yml").read_text("utf-8"))
    scripts = [step.get("run", "") for step in workflow["jobs"]["check"]["steps"]]
    installing = next(i for i, script in enumerate(scripts) if "octave" in script)
    assert scripts[installing + 1] == "python -m autograder.platforms.ci check"
    assert "octave" in (mine / ".gitlab-ci.yml").read_text("utf-8")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(mine)}
    done = student(mine, "autograder.platforms.ci", "check", env=env)
    (annotation,) = [line for line in done.stdout.splitlines() if line.startswith("::error")]
    assert f"file=assignments/{NAME}/rms.m" in annotation
    assert "line=3" in annotation and ".^" in annotation
    assert student(mine, "autograder.platforms.ci", "report", env=env).returncode == 0
    report = (mine / "ci-results/report/report.html").read_text("utf-8")
    assert "3.630" in report and "Octave" in report


def test_a_reference_that_disagrees_with_the_key_is_not_released(small_course, tmp_path):
    edit(small_course / "solutions" / NAME / "rms.m", "sqrt(mean", "(mean")
    done = run_here("release", "--code", "matlab", "--out", tmp_path / "lab", cwd=small_course)
    assert done.returncode == 2 and "rms.m is meant to be right" in done.stderr
    assert not (tmp_path / "lab").exists()
    done = run_here("build", "--check", "--assignment", NAME, cwd=small_course)
    assert done.returncode == 1 and "rms.m is meant to be right" in done.stdout + done.stderr


def test_advice_for_a_mistake_that_is_gone_is_a_fault(course):
    path = course / "assignments" / NAME / "matlab" / "advice.toml"
    path.write_text('[advice]\nno-squares = "Square them."\n', "utf-8")
    (fault,) = matlab_faults(Course(course).assignment(NAME))
    assert "no-squares" in fault


def test_a_handout_with_a_block_that_has_no_matlab_is_refused():
    assignment = Course(ROOT).assignment(NAME)
    markdown = (assignment.folder / "README.md").read_text("utf-8") + "\n```python\npass\n```\n"
    with pytest.raises(UserError, match="one for each"):
        matlab_handout(assignment, markdown)


def test_a_course_from_before_matlab_advises_in_matlab(course, tmp_path):
    shutil.rmtree(course / "assignments" / NAME / "matlab")
    for name in EXERCISES:
        (course / "solutions" / NAME / f"{name}.m").unlink()
    work = write_matlab(tmp_path / "work", computeCost="J = sum(X * theta - y) / 2 / numel(y);")
    assert ".^2" in run_autograder("check", work, "--course", course).stdout


def mixed_class(folder):
    write_matlab(folder / "in_matlab")
    write_handin(folder / "in_python")
    templates = {"computeCost.m": function("computeCost", "m = length(y);\nJ = 0;")}
    write_files(write_handin(folder / "beside_templates"), templates)
    return folder


def test_without_octave_only_matlab_students_are_held_until_it_is_there(tmp_path, no_octave):
    handins, out = mixed_class(tmp_path / "class"), tmp_path / "out"
    done = run_autograder("grade", handins, "--out", out, "--allow-unsandboxed", env=no_octave)
    assert done.returncode == 0, done.stderr
    totals = {id: row["total"] for id, row in grades(out).items()}
    assert totals == {"in_matlab": "", "in_python": "100", "beside_templates": "100"}
    assert "apt install octave" in (out / "index.html").read_text("utf-8")
    run_autograder("grade", handins, "--out", out, "--allow-unsandboxed")
    assert grades(out)["in_matlab"]["total"] == "100"
    assert "100" in feedback(out, "in_matlab")


def test_without_octave_check_names_the_remedy_and_a_course_still_builds(small_course, no_octave):
    work = write_matlab(small_course / "work")
    done = run_autograder("check", work, env=no_octave)
    assert done.returncode == 2 and "octave-cli is not on the PATH" in done.stderr
    done = run_autograder("build", "--check", cwd=small_course, env=no_octave)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The MATLAB references were not checked" in done.stderr


@needs_sandbox
def test_an_octave_behind_a_script_is_guarded_too(tmp_path, no_octave):
    wrapper = tmp_path / "bin" / "octave-cli"
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("octave-cli")} "$@"\n')
    wrapper.chmod(0o755)
    handins, out = mixed_class(tmp_path / "class"), tmp_path / "out"
    run_autograder("grade", handins, "--out", out, env=no_octave)
    assert [row["total"] for row in grades(out).values()] == ["100", "100", "100"]


def test_a_live_check_holds_matlab_code_and_marks_python(small_course, tmp_path):
    course = small_course
    path = course / "assignments" / NAME / "test_public.py"
    checks = path.read_text("utf-8")
    old = "@points(1)\ndef test_rms_contract"
    live = '@pytest.mark.live\n@points(0.5)\ndef test_no_error(student):\n    """No error."""\n'
    live += "    assert student.rms(Y, Y + 1) == 1\n\n\n@points(0.5)\ndef test_rms_contract"
    path.write_text(checks.replace(old, live), "utf-8")
    done = run_autograder("build", "--assignment", NAME, cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    (fault,) = matlab_faults(Course(course).assignment(NAME))
    assert "test_no_error is a live check" in fault
    handins, out = mixed_class(tmp_path / "class"), tmp_path / "out"
    run_autograder("grade", handins, "--out", out, "--allow-unsandboxed", cwd=course)
    assert [row["total"] for row in grades(out).values()] == ["100", "", "100"]
    assert "Python code only" in (out / "index.html").read_text("utf-8")


@needs_deno
@pytest.mark.wasm
def test_under_webassembly_only_matlab_students_are_held(tmp_path, no_octave):
    """Installing Octave would not help, so nobody is told to."""
    grade_in("wasm", mixed_class(tmp_path / "class"), out := tmp_path / "out", env=no_octave)
    assert [row["total"] for row in grades(out).values()] == ["100", "", "100"]
    assert "only the native sandbox" in held_in(out)["in_matlab"]
