"""The commands around `grade`."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import handins
from benchmarks.grading import RUNS, numbers
from benchmarks.handins import make_class, make_student, write_class, write_modules
from benchmarks.measure import ROOT, run, seconds, seconds_in_turns, show

FIRST_RELEASE = "4c12616"
SECOND = "regression_in_practice"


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
    for name, style in (("vectorised", handins.VECTORISED), ("loops", handins.LOOPS)):
        work = write_modules(make_student(0, style, random.Random(seed), False), scratch / name)
        goal = 4 if style is handins.VECTORISED else None
        timed(f"report, {name}", "report", work, "--out", work / "report", most=goal)
        timed(f"submit, {name}", "submit", work, "--id", "1", "--name", "s1", "--out", scratch)
    second = ROOT / "solutions" / SECOND
    timed("report, second assignment", "report", second, "--out", scratch / "second", most=4)
    loops = ROOT / "tests" / "handins" / SECOND / "loops.py"
    second_options = ["--assignment", SECOND, "--out", scratch / "second-loops"]
    timed("report, second assignment, loops only", "report", loops, *second_options, most=60)
    for target in ("repo", "nbgrader", "gradescope", "classroom50"):
        timed(f"release {target}", "release", "--target", target, "--out", scratch / target)


def beside_first_release(scratch: Path, size: int, seed: int) -> None:
    """Beside the first release, each on its own course"""
    trees = [_checkout(FIRST_RELEASE, scratch / "old"), _checkout("HEAD", scratch / "new")]

    def compare(label: str, job: Callable[[Path], object], most: float, runs: int = RUNS) -> None:
        old, new = seconds_in_turns([partial(job, tree) for tree in trees], runs)
        show(f"{label} (was {old:.1f} s)", new, "s")
        show(f"  {label}, over the first release", new / old, "x", most=most)

    def command(*arguments: object) -> Callable[[Path], object]:
        return lambda tree: run(tree / ".venv" / "bin" / "autograder", *arguments, cwd=tree)

    def into_a_new_folder(*arguments: object) -> Callable[[Path], object]:
        return lambda tree: command(*arguments, scratch / f"out-{next(numbers)}")(tree)

    # With no cache of packages, as on a fresh machine.
    demo = ("env", "PIP_NO_CACHE_DIR=1", "UV_NO_CACHE=1", "make", "demo")
    compare("a first make demo", lambda tree: run(*demo, cwd=tree), 0.5, runs=1)
    folder = write_class(make_class(size, seed), scratch / "class")
    compare(f"grade, {size} students", into_a_new_folder("grade", folder, "--out"), 1)
    few = write_class(make_class(size // 10, seed), scratch / "few")
    reports = into_a_new_folder("grade", few, "--reports", "--out")
    compare(f"grade --reports, {size // 10} students", reports, 0.5)
    compare("build --check", command("build", "--check"), 0.5)
    compare("init", into_a_new_folder("init"), 0.25)


def _checkout(commit: str, folder: Path) -> Path:
    run("git", "clone", "--quiet", "--no-checkout", ROOT, folder)
    run("git", "checkout", "--quiet", commit, cwd=folder)
    return folder
