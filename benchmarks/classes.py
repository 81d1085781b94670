"""A whole class: beside other graders, at ten times the size, and in MATLAB."""

from pathlib import Path

from benchmarks import peers
from benchmarks.grading import RUNS, first_run_seconds, grade, peer_seconds
from benchmarks.handins import make_class, write_class
from benchmarks.matlab_class import write_matlab_class
from benchmarks.measure import own_share_of_cpu, peak_megabytes, seconds, show

RUNAWAYS = {
    "loop": "\nwhile True:\n    pass",
    "print": "\nwhile True:\n    print('x' * 100)",
}


def beside_peers(scratch: Path, size: int, seed: int) -> None:
    """A class, beside other graders"""
    students, checks = make_class(size, seed), peers.plain_checks(hidden=True)
    ours = first_run_seconds(students, write_class(students, scratch / "class"), runs=RUNS)
    show(f"autograder grade, {size} students", ours, "s")
    arithmetic = peers.arithmetic_seconds(checks, students)
    show("the students' own arithmetic", arithmetic, "s")
    show("  autograder over the arithmetic", ours / arithmetic, "x")
    for name, goal in (("pytest", 20), ("nbgrader", 30), ("otter", None)):
        show(name, theirs := peer_seconds(name, size, seed), "s")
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
    share = own_share_of_cpu("autograder", "grade", large, "--out", scratch / "share")
    show(f"the coordinator's share of CPU time, {len(many)} students", share, "x", most=0.1)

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


def in_matlab(scratch: Path, size: int, seed: int) -> None:
    """The same class in MATLAB"""
    students = make_class(size, seed)
    folder = write_matlab_class(students, scratch / "class", seed)
    ours = first_run_seconds(students, folder, runs=RUNS)
    show(f"autograder grade, {size} students", ours, "s")
    theirs = peer_seconds("pytest", size, seed)
    show("one pytest process for each Python student", theirs, "s")
    show("  pytest over autograder", theirs / ours, "x", least=3)
