"""A beginner's slips in the released notebook, against a real kernel. The work is made up."""

import json
import re
import shutil
import time
import zipfile

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from releasing import (
    ENDLESS,
    NAME,
    ROOT_BEFORE_MEAN,
    WORK,
    advice_for_root_before_mean,
    copy_of,
    fill_in,
    released,
    says,
)
from reporting import shrink_report
from support import EXERCISES

from autograder.course.writeup import MANIFEST_FILE

pytestmark = pytest.mark.slow

RIGHT_RMS = "def rms(p, a):\n    errors = p - a\n    return (errors**2).mean() ** 0.5"
CHECK_RMS = 'student.check("rms")'
SUBMIT = 'student.submit("007", "Student 07")'


class Notebook:
    """A notebook on disk, and a kernel that has run its first cell."""

    def __init__(self, path):
        self.path = path
        self.manager, self.client = start_new_kernel(cwd=path.parent)
        self.count = 0
        self.first_output = self.run(self.cells[0])

    @property
    def cells(self):
        return [cell.source for cell in nbformat.read(self.path, 4).cells]

    def cell_of(self, name):
        return next(cell for cell in self.cells if f"def {name}(" in cell)

    def save_with(self, *sources):
        content = nbformat.read(self.path, 4)
        content.cells += map(nbformat.v4.new_code_cell, sources)
        nbformat.write(content, self.path)

    def run(self, *sources, interrupt=False):
        """The output of the last of these cells, tracebacks included."""
        for source in sources:
            shown = []

            def note(message, shown=shown):
                content = message["content"]
                shown.extend(content.get("traceback") or [content.get("text", "")])
                if interrupt and message["msg_type"] == "execute_input":
                    time.sleep(1.5)
                    self.manager.interrupt_kernel()

            self.client.execute_interactive(
                source, output_hook=note, timeout=300, allow_stdin=False
            )
            self.count += 1
        return "\n".join(filter(None, shown))

    def archive(self):
        found = list(self.path.parent.glob("*007*.zip"))
        if not found:
            return None
        with zipfile.ZipFile(found[0]) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released(tmp_path_factory.mktemp("release"))


@pytest.fixture
def opened():
    """Opens notebooks, and ends their kernels afterwards."""
    notebooks = []

    def open_notebook(path):
        notebooks.append(Notebook(path))
        return notebooks[-1]

    yield open_notebook
    for notebook in notebooks:
        notebook.client.stop_channels()
        notebook.manager.shutdown_kernel(now=True)


@pytest.fixture
def mine(release, tmp_path):
    """The student's copy. It has no report, which would only make these tests slow."""
    top = copy_of(release, tmp_path / "mine")
    shutil.rmtree(top / "report_template")
    return top / WORK / f"{NAME}.ipynb"


def test_the_check_cell_follows_the_kernel_through_slips(opened, mine, tmp_path):
    fill_in(mine)
    (mine.parent / "tools.py").write_text("def root(x):\n    return x ** 0.5\n")
    notebook = opened(mine)

    after_restart = notebook.run(notebook.cell_of("computeCost"), "student.check()")
    assert "✔ computeCost" in after_restart
    assert len(re.findall("run (its|that) cell", after_restart)) == 4
    assert "not started" not in after_restart and ".py" not in after_restart
    assert (
        "10/20" in after_restart and "10/100" in after_restart and "to be decided" in after_restart
    )

    assert "IndentationError" in notebook.run(RIGHT_RMS.replace("    errors", "errors"), CHECK_RMS)
    notebook.run(RIGHT_RMS.replace("    return", "  return"))
    assert f"cell {notebook.count}, line 3" in notebook.run(CHECK_RMS)
    assert says(notebook.run(ROOT_BEFORE_MEAN, CHECK_RMS), advice_for_root_before_mean(tmp_path))

    right = "from tools import root\ndef rms(p, a):\n    return root(((p - a) ** 2).mean())"
    clean = notebook.run("%cd ..", "student = 'Student 07'", right, "student.check(rms)")
    assert "✔ rms" in clean and "Error" not in clean and "Note" not in clean
    assert notebook.run("print(student)").strip() == "Student 07"

    assert "✔ rms" not in notebook.run(ROOT_BEFORE_MEAN, CHECK_RMS)
    notebook.run(ENDLESS)
    stopped = notebook.run(CHECK_RMS, interrupt=True)
    assert stopped == "Stopped, as you asked. Run it again when you are ready."


def test_a_variable_of_the_notebook_is_named_and_no_good_cell_is_blamed(opened, mine):
    notebook = opened(mine)
    loading = "import numpy as np\nrows = np.loadtxt('../../data/ex1data1.txt', delimiter=',')"
    cost = "def computeCost(X, y, theta):\n    return ((X @ theta - y) ** 2).sum() / (2 * m)"
    shown = notebook.run(
        loading, "y = rows[:, 1]\nm = len(y)", cost, 'student.check("computeCost")'
    )
    assert "✘ computeCost" in shown and re.search(r"\bm\b", shown)
    assert "FileNotFoundError" not in shown and "Skipped" not in shown


def test_submit_stops_until_the_saved_work_is_what_was_checked(opened, mine):
    with_helper = "def rms(p, a):\n    return root(((p - a) ** 2).mean()) * ONE"
    helper = "def root(x):\n    return x ** 0.5"
    fill_in(mine, rms=with_helper)
    notebook = opened(mine)

    assert "✔ rms" in notebook.run(helper, "ONE = 1", with_helper, CHECK_RMS)
    assert says(notebook.run(SUBMIT), "not in the saved notebook: root [2]")
    notebook.save_with(helper)
    assert says(notebook.run(SUBMIT), "rms gives another result from the saved notebook")
    notebook.save_with("ONE = 1", ROOT_BEFORE_MEAN)
    assert says(notebook.run(ROOT_BEFORE_MEAN, SUBMIT), "holds more than one rms")
    assert "student.identify" in notebook.run(with_helper, "student.submit()")
    assert notebook.archive() is None

    (mine.parent / "broken.ipynb").write_text("{")
    (mine.parent / "report.docx").write_text("Mine.")
    assert "Hand in" in notebook.run("student.identify(7007, 'Student 07')", "student.submit()")
    files = notebook.archive()
    assert {"report.docx", mine.name} <= files.keys()
    manifest = json.loads(files[MANIFEST_FILE])
    assert manifest["id"] == "7007"
    assert notebook.cells[manifest["definitions"]["rms"]["cell"] - 1] == with_helper


def test_check_and_submit_name_the_same_cell(opened, mine):
    fill_in(mine, rms=ROOT_BEFORE_MEAN, normalEqn="def normalEqn(X, y):\n    return X / 0 + oops")
    notebook = opened(mine)
    checked = notebook.run("1", ROOT_BEFORE_MEAN, CHECK_RMS)
    packed = notebook.run(SUBMIT)
    assert re.findall(r"cell (\d+)", checked) == re.findall(r"cell (\d+)", packed) == ["3"]


def test_the_report_is_packed_in_the_language_that_the_student_read(opened, release, tmp_path):
    shrink_report(top := copy_of(release, tmp_path / "mine"))
    notebook = opened(top / WORK / f"{NAME}.ipynb")
    notebook.run('student.report(lang="zh")', SUBMIT)
    assert json.loads(notebook.archive()["report/report.json"])["language"] == "zh"
    notebook.run('student.submit("007", "Student 07", lang="en")')
    assert json.loads(notebook.archive()["report/report.json"])["language"] == "en"


def test_opened_alone_it_asks_for_the_zip_and_then_works(opened, mine, tmp_path):
    (alone := tmp_path / "far" / "from" / "home").mkdir(parents=True)
    path = alone / "my copy.ipynb"
    shutil.copy(mine, path)
    fill_in(path)
    notebook = opened(path)
    assert "Put the zip" in notebook.first_output and "Error" not in notebook.first_output

    shutil.make_archive(alone / "lab", "zip", tmp_path, "mine")
    assert notebook.run(notebook.cells[0], notebook.cells[0]) == ""
    assert notebook.run("print(len(open('../../data/ex1data1.txt').readlines()))").strip() == "97"
    packed = notebook.run(*map(notebook.cell_of, EXERCISES), SUBMIT)
    assert all(f"✔ {name}" in packed for name in EXERCISES)
    assert notebook.archive().keys() == {path.name, MANIFEST_FILE}
