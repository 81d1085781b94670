"""Timing `autograder grade` on a generated class."""

import csv
import itertools
from pathlib import Path

from benchmarks.handins import Student
from benchmarks.measure import run, seconds

RUNS = 3
numbers = itertools.count()


def grade(students: list[Student], folder: Path, out: Path, *options: str) -> None:
    """A time counts only if the grades are right."""
    run("autograder", "grade", folder, "--out", out, *options)
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        full = {row["student_id"] for row in csv.DictReader(file) if row["total"] == "100"}
    if wrongly := full ^ {student.id for student in students if not student.wrong}:
        raise SystemExit(f"Wrong grades for {sorted(wrongly)}.")


def first_run_seconds(students: list[Student], folder: Path, *options: str, runs: int) -> float:
    outs = (folder.with_name(f"results-{number}") for number in numbers)
    return seconds(lambda: grade(students, folder, next(outs), *options), runs)
