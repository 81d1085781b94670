"""`python -m benchmarks [SECTION ...]` prints each figure, and exits 1 if a goal is missed."""

import argparse
import csv
import itertools
import platform
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import handins, peers
from benchmarks.handins import Student, make_class, make_student, write_class, write_modules
from benchmarks.measure import CORES, ROOT, missed, peak_megabytes, run, seconds, show, start

RUNS = 3
# Each of otter's students is a process of its own, so a sample gives its time a student.
OTTER_SAMPLE = 20
RUNAWAYS = {
    "loop": "\nwhile True:\n    pass",
    "print": "\nwhile True:\n    print('x' * 100)",
}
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


def beside_peers(scratch: Path, size: int, seed: int) -> None:
    """A class, beside other graders"""
    students, checks = make_class(size, seed), peers.plain_checks(hidden=True)
    ours = first_run_seconds(students, write_class(students, scratch / "class"), runs=RUNS)
    show(f"autograder grade, {size} students", ours, "s")
    arithmetic = peers.arithmetic_seconds(checks, students)
    show("the students' own arithmetic", arithmetic, "s")
    show("  autograder over the arithmetic", ours / arithmetic, "x")
    sample = students[:OTTER_SAMPLE]
    for name, kind, graded, goal in (
        ("one pytest process a student", peers.Pytest, students, 10),
        ("nbgrader", peers.Nbgrader, students, 30),
        ("otter", peers.Otter, sample, None),
    ):
        theirs = seconds(kind(checks, graded, scratch / kind.__name__).grade) * size / len(graded)
        show(name, theirs, "s")
        show(f"  {name} over autograder", theirs / ours, "x", least=goal)


def scale(scratch: Path, size: int, seed: int) -> None:
    """A larger class, a regrade and runaway code"""
    students, many = make_class(size, seed), make_class(10 * size, seed + 1)
    folder, large = write_class(students, scratch / "class"), write_class(many, scratch / "large")
    first = first_run_seconds(students, folder, runs=RUNS)
    show(f"a student, of {size}", each := 1000 * first / size, "ms")
    tenfold = 1000 * first_run_seconds(many, large, runs=1) / len(many)
    show(f"a student, of {len(many)}", tenfold, "ms", most=round(each, 2))
    memory = peak_megabytes("autograder", "grade", large, "--out", scratch / "memory")
    show(f"memory of all processes, {len(many)} students", memory, "MB", most=500)

    def regrade() -> None:
        with (folder / students[0].id / "rms.py").open("a") as file:
            file.write("# changed\n")
        grade(students, folder, scratch / "again")

    regrade()
    show("grading again after one change", again := seconds(regrade, RUNS), "s")
    show("  over the first run", again / first, "x", most=0.25)

    # A small class, so that no other student's time hides the runaway's.
    few = students[:4]
    calm = write_class(few, scratch / "calm")
    base = first_run_seconds(few, calm, runs=RUNS)
    base_memory = peak_megabytes("autograder", "grade", calm, "--out", scratch / "calm-results")
    for name, body in RUNAWAYS.items():
        wild = [few[0].with_body("computeCost", body), *few[1:]]
        path = write_class(wild, scratch / name)
        show(f"an endless {name} adds", first_run_seconds(wild, path, runs=1) - base, "s", most=5)
        memory = peak_megabytes("autograder", "grade", path, "--out", scratch / f"{name}-results")
        show(f"  memory that the {name} adds", memory - base_memory, "MB", most=25)


def student_loop(scratch: Path, size: int, seed: int) -> None:
    """One student's check"""
    checks = peers.plain_checks(hidden=False)
    for label, heavy, goal in (("numpy only", False, 1 / 1.5), ("pandas and pyplot", True, 2)):
        student = make_student(0, handins.VECTORISED, random.Random(seed), heavy)
        pytest = peers.Pytest(checks, [student], scratch / label / "pytest")
        nbgrader = peers.Nbgrader(checks, [student], scratch / label / "nbgrader")
        (work,), (notebook,) = pytest.folders, nbgrader.notebooks
        ours = seconds(lambda: run("autograder", "check", work), 7)  # noqa: B023
        show(f"autograder check, {label}", ours, "s")
        plain = seconds(lambda: pytest.check(work), 7)  # noqa: B023
        show("  plain pytest over autograder", plain / ours, "x", least=round(goal, 2))
        validate = seconds(lambda: nbgrader.validate(notebook), RUNS)  # noqa: B023
        show("  nbgrader validate over autograder", validate / ours, "x", least=5)
    show("from a save to the result, with --watch", watch_seconds(work), "s", most=0.3)
    show("autograder --help", seconds(lambda: run("autograder", "--help"), 7), "s")


def watch_seconds(work: Path) -> float:
    with start("autograder", "check", work, "--watch") as process:
        try:
            assert process.stdout
            results = (line for line in process.stdout if line.startswith("Save a file"))
            next(results)
            times = []
            for _ in range(7):
                time.sleep(0.5)
                with (work / "rms.py").open("a") as file:
                    file.write("# changed\n")
                times.append(seconds(lambda: next(results)))
            return statistics.median(times)
        finally:
            process.terminate()


def commands(scratch: Path, size: int, seed: int) -> None:
    """The other commands"""

    def timed(label: str, *arguments: object, most: float | None = None) -> None:
        show(label, seconds(lambda: run("autograder", *arguments)), "s", most=most)

    for count in (size // 10, size):
        students = make_class(count, seed)
        for form in ("modules", "notebook", "zip"):
            folder = write_class(students, scratch / f"{form}-{count}", form)
            out = scratch / f"results-{form}-{count}"
            timed(f"grade, {count} students, each as {form}", "grade", folder, "--out", out)
        sheet = scratch / f"canvas-{count}.csv"
        rows = ["Student,ID,SIS User ID,Section,Linear regression (1)", "Points Possible,,,,100"]
        rows += [f"Student {n},{n},{student.id},A," for n, student in enumerate(students)]
        sheet.write_text("\n".join(rows))
        for target, name in (("canvas", "up.csv"), ("nbgrader", "book.db"), ("feedback", "f.zip")):
            options = ["--sheet", sheet] if target == "canvas" else []
            options += ["--out", scratch / f"{count}-{name}"]
            timed(f"export {target}, {count} students", "export", target, out, *options)
    for count in (2, size // 10):
        folder = write_class(students[:count], scratch / f"reported-{count}")
        out = scratch / f"reports-{count}"
        timed(f"grade --reports, {count} students", "grade", folder, "--out", out, "--reports")
    for name, style in (("vectorised", handins.VECTORISED), ("loops", handins.LOOPS)):
        work = write_modules(make_student(0, style, random.Random(seed), False), scratch / name)
        goal = 4 if style is handins.VECTORISED else None
        timed(f"report, {name}", "report", work, "--out", work / "report", most=goal)
        timed(f"submit, {name}", "submit", work, "--id", "1", "--name", "s1", "--out", scratch)
    second = ROOT / "solutions" / "regression_in_practice"
    timed("report, second assignment", "report", second, "--out", scratch / "second", most=4)
    for target in ("repo", "nbgrader", "gradescope", "classroom50"):
        timed(f"release {target}", "release", "--target", target, "--out", scratch / target)
    timed("build --check", "build", "--check")
    timed("init", "init", scratch / "course")


SECTIONS = {"peers": beside_peers, "scale": scale, "check": student_loop, "commands": commands}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    if options.students < 20:
        parser.error("give at least 20 students")
    print(f"Python {platform.python_version()} on {CORES} {platform.machine()} cores")
    for name in options.sections or SECTIONS:
        print(f"\n{SECTIONS[name].__doc__}")
        with tempfile.TemporaryDirectory() as scratch:
            SECTIONS[name](Path(scratch), options.students, options.seed)
    return 1 if missed else 0


sys.exit(main())
