"""What the tests of `grade` share. Every hand-in and name here is made up."""

import csv
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
from support import ROOT, run_autograder, write_handin

EXAMPLES = ROOT / "examples" / "handins"
NO_ROOT = "import numpy as np\ndef rms(a, b):\n    return np.mean((a - b) ** 2)\n"


def grade(handins, out, *options, **settings):
    done = run_autograder(
        "grade", handins, "--out", out, "--allow-unsandboxed", *options, **settings
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(handins, out, *options, **settings):
    done = run_autograder(
        "grade", handins, "--out", out, "--allow-unsandboxed", *options, **settings
    )
    assert done.returncode == 2, done.stdout + done.stderr
    assert len(done.stderr.strip().splitlines()) == 1, done.stderr
    return done.stderr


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
