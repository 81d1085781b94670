"""What the tests of `grade` share. Every hand-in and name here is made up."""

import csv
import io
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from datetime import UTC, datetime
from uuid import uuid4

import psutil
from msgspec.structs import replace
from support import ROOT, run_autograder, write_handin

from autograder.cli import main
from autograder.gradebook.markers.log import Log
from autograder.gradebook.markers.records import Action, Change, Mark
from autograder.gradebook.results import open_results
from autograder.gradebook.store import Store
from autograder.wording import worded_in

EXAMPLES = ROOT / "examples" / "handins"
# No known mistake explains this, so its score does not depend on the catalogue's prices.
WRONG_RMS = (
    "import numpy as np\ndef rms(a, b):\n    return np.sin(np.sum(a) - 3 * np.sum(b)) + 71\n"
)
NO_ROOT = "import numpy as np\ndef rms(a, b):\n    return np.mean((a - b) ** 2)\n"


def run_here(*arguments, cwd=ROOT):
    """The command's own `main`, which spares each call the start of a Python."""
    said, complained = io.StringIO(), io.StringIO()
    with chdir(cwd), redirect_stdout(said), redirect_stderr(complained), worded_in("en"):
        status = main(list(map(str, arguments)))
    return subprocess.CompletedProcess(arguments, status, said.getvalue(), complained.getvalue())


def run_grade(handins, out, *options, **settings):
    # Typst's threads, which other tests start in this process, do not survive a fork.
    run = run_autograder if "env" in settings or "--reports" in options else run_here
    return run("grade", handins, "--out", out, "--allow-unsandboxed", *options, **settings)


def grade(handins, out, *options, **settings):
    done = run_grade(handins, out, *options, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(handins, out, *options, **settings):
    done = run_grade(handins, out, *options, **settings)
    assert done.returncode == 2, done.stdout + done.stderr
    assert len(done.stderr.strip().splitlines()) == 1, done.stderr
    return done.stderr


def refresh(out):
    """Apply the adjustments and the marks, as `export` does. Returns the warnings."""
    with open_results(out) as results:
        return list(map(str, results.book.warnings))


def adjust(out, text, encoding="utf-8"):
    (out / "adjustments.csv").write_bytes(text.encode(encoding))
    return refresh(out)


def enter(out, *values):
    """Save marks, rubric items or decisions as the marking page does, for the work as it is."""
    book = Store(out).read_book()
    work = {row.id: row.work for row in book.rows}
    points = {question.id: question.points for question in book.questions}

    def as_saved(mark):
        answer = work[mark.student].of(mark.question)
        return replace(mark, answer=answer, out_of=points[mark.question])

    changes = [Change(as_saved(value) if isinstance(value, Mark) else value) for value in values]
    action = Action(1, uuid4().hex, book.assignment, "m", datetime.now(UTC), tuple(changes))
    Log(out, book.assignment).append("m", [action])


def kept(out, name):
    """The text of each kept file of this name."""
    return sorted(path.read_text("utf-8") for path in out.glob(f"instructor/handins/*/{name}"))


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def totals(out):
    return {key: row["total"] for key, row in grades(out).items()}


def feedback(out, student):
    return (out / "students" / student / "feedback.html").read_text("utf-8")


def add_settings(course, text):
    path = course / "assignments" / "linear_regression" / "assignment.toml"
    path.write_text(f"{path.read_text('utf-8')}\n{text}\n", "utf-8")


def write_class(folder, size):
    """Copies of the examples that end by themselves."""
    examples = [path for path in sorted(EXAMPLES.iterdir()) if path.name < "11"]
    for number in range(size):
        shutil.copytree(examples[number % len(examples)], folder / f"s{number:03}")
    return folder


def write_students(folder, *ids):
    for student in ids:
        write_handin(folder / student)
    return folder


@contextmanager
def running(*arguments, **settings):
    """A Python process that is ended, with all that it started, when the block is left."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, **{"cwd": ROOT, **pipes, **settings}) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                family = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                for child in psutil.wait_procs(family, timeout=5)[1]:
                    child.kill()


def grading(handins, out, *options):
    command = ("-m", "autograder", "grade", handins, "--out", out, "--allow-unsandboxed")
    return running(*command, *options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def pages_written(out):
    return len(list(out.glob("students/*/feedback.html")))


def alive(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(lives, processes))
