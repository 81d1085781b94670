"""The student's notebook, run in a real kernel."""

import json
import re
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from releasing import (
    NAME,
    WORK,
    copy_of,
    fill_in,
    new_environment,
    released,
    run,
)
from support import EXERCISES, REFERENCE, ROOT

from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.publishing.notebook import notebook_text


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released(tmp_path_factory.mktemp("release"))


@pytest.fixture
def notebook(release, tmp_path):
    return copy_of(release, tmp_path / "mine") / WORK / f"{NAME}.ipynb"


def execute(path):
    """The output of each code cell of the notebook."""
    content = nbformat.read(path, 4)
    NotebookClient(
        content, timeout=300, resources={"metadata": {"path": str(path.parent)}}
    ).execute()
    cells = [cell for cell in content.cells if cell.cell_type == "code"]
    return ["".join(output.get("text", "") for output in cell.outputs) for cell in cells]


@pytest.mark.parametrize("name", Course(ROOT).names)
def test_the_notebook_is_valid_and_checks_below_each_stub(name):
    assignment = Course(ROOT).assignment(name)
    content = nbformat.reads(notebook_text(assignment), 4)
    nbformat.validate(content)
    sources = [cell.source for cell in content.cells]
    for exercise in assignment.settings.exercises:
        stub = sources[sources.index(f'student.check("{exercise.name}")') - 1]
        assert f"def {exercise.name}(" in stub and "NotImplementedError" in stub
        assert not any(f"from {exercise.name} import" in source for source in sources)


def test_a_misplaced_exercise_is_named(course):
    with (course / WORK / "README.md").open("a") as handout:
        handout.write("\n<!-- exercise: rmz -->\n")
    with pytest.raises(UserError, match="rmz"):
        notebook_text(Course(course).assignment(NAME))


@pytest.mark.slow
def test_a_student_goes_from_the_first_cell_to_the_zip(autograder, notebook, tmp_path):
    fill_in(notebook)
    text = notebook.read_text("utf-8")
    filled = text.replace(r"id=\"\", name=\"\"", r"id=\"007\", name=\"Student 07\"")
    notebook.write_text(re.sub(r"\*\\u270e[^*]*\*", "Too small is slow.", filled, count=1), "utf-8")
    outputs = execute(notebook)
    for name in EXERCISES:
        assert any(f"✔ {name}" in output for output in outputs[:-1])
    assert (notebook.parent / "report" / "report.pdf").is_file()
    assert "Too small is slow." in (notebook.parent / "report" / "report.html").read_text("utf-8")
    (archive,) = notebook.parent.glob("*.zip")
    assert any(name.endswith(notebook.name) for name in zipfile.ZipFile(archive).namelist())

    (tmp_path / "handins").mkdir()
    archive.rename(tmp_path / "handins" / archive.name)
    autograder("grade", tmp_path / "handins", "--out", tmp_path / "out", "--allow-unsandboxed")
    assert json.loads((tmp_path / "out/students/007/result.json").read_bytes())["score"] == 100


@pytest.mark.slow
def test_the_script_installs_what_is_missing_or_too_old(notebook, release, tmp_path):
    scripts = new_environment(tmp_path / "venv", "-r", release / "requirements.txt")
    run(sys.executable, "-m", "uv", "pip", "install", "--python", scripts.parent, "chardet<6")
    run(scripts / "pip", "uninstall", "--yes", "msgspec")
    (notebook.parent / "rms.py").write_bytes((REFERENCE / "rms.py").read_bytes())
    first, second = (run(scripts / "python", notebook.parent / "run.py").stdout for _ in range(2))
    assert first.startswith("Installing chardet") and "msgspec" in first and "numpy" not in first
    assert "✔ rms" in first
    assert "Installing" not in second
