"""Timing `autograder grade` on a generated class."""

import csv
import functools
import itertools
import tempfile
from pathlib import Path

from benchmarks import peers
from benchmarks.handins import Student, make_class
from benchmarks.measure import run, seconds

RUNS = 3
# Each of otter's students is a process of its own, so a sample gives its time a student.
OTTER_SAMPLE = 20
PEERS: dict[str, type[peers.Pytest | peers.Nbgrader | peers.Otter]] = {
    "pytest": peers.Pytest,
    "nbgrader": peers.Nbgrader,
    "otter": peers.Otter,
}
numbers = itertools.count()


def grade(students: list[Student], folder: Path, out: Path, *options: str) -> None:
    run("autograder", "grade", folder, "--out", out, *options)
    require_full_marks_for({student.id for student in students if not student.wrong}, out, 100)


def require_full_marks_for(right: set[str], out: Path, maximum: int) -> None:
    """A time counts only if these students, and no others, got full marks."""
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        full = {row["student_id"] for row in csv.DictReader(file) if row["total"] == str(maximum)}
    if wrongly := full ^ right:
        raise SystemExit(f"Wrong grades for {sorted(wrongly)}.")


def first_run_seconds(students: list[Student], folder: Path, *options: str, runs: int) -> float:
    outs = (folder.with_name(f"results-{number}") for number in numbers)
    return seconds(lambda: grade(students, folder, next(outs), *options), runs)


@functools.cache
def peer_seconds(name: str, size: int, seed: int) -> float:
    """Another grader's time for a class. It is slow, so the sections of one run share it."""
    students = make_class(size, seed)[: OTTER_SAMPLE if name == "otter" else size]
    with tempfile.TemporaryDirectory() as scratch:
        peer = PEERS[name](peers.plain_checks(hidden=True), students, Path(scratch, name))
        return seconds(peer.grade) * size / len(students)
