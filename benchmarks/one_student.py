"""What one student waits for."""

import random
import statistics
import time
from functools import partial
from pathlib import Path

from benchmarks import handins, peers
from benchmarks.grading import RUNS
from benchmarks.handins import make_student
from benchmarks.measure import run, seconds, seconds_in_turns, show, start

SHORT_RUNS = 11


def student_loop(scratch: Path, size: int, seed: int) -> None:
    """One student's check"""
    checks = peers.plain_checks(hidden=False)
    for label, heavy, goal in (("numpy only", False, 1 / 1.5), ("pandas and pyplot", True, 2)):
        student = make_student(0, handins.VECTORISED, random.Random(seed), heavy)
        pytest = peers.Pytest(checks, [student], scratch / label / "pytest")
        nbgrader = peers.Nbgrader(checks, [student], scratch / label / "nbgrader")
        (work,), (notebook,) = pytest.folders, nbgrader.notebooks
        jobs = partial(run, "autograder", "check", work), partial(pytest.check, work)
        ours, plain = seconds_in_turns(jobs, SHORT_RUNS)
        show(f"autograder check, {label}", ours, "s")
        show("  plain pytest over autograder", plain / ours, "x", least=round(goal, 2))
        validate = seconds(partial(nbgrader.validate, notebook), RUNS)
        show("  nbgrader validate over autograder", validate / ours, "x", least=5)
    show("from a save to the result, with --watch", watch_seconds(work), "s", most=0.3)
    show("autograder --help", seconds(lambda: run("autograder", "--help"), SHORT_RUNS), "s")
    short, long = (chained_seconds(work, count) for count in (2_000, 20_000))
    show("check, with 2,000 chained statements", short, "s")
    show("check, with 20,000", long, "s", most=round(10 * short, 2))


def chained_seconds(work: Path, count: int) -> float:
    """The function needs a constant that the last of `count` statements gives."""
    chain = ["v0 = 0.5", *(f"v{number + 1} = v{number}" for number in range(count))]
    function = f"def rms(p, a):\n    return ((p - a) ** 2).mean() ** v{count}"
    (work / "rms.py").write_text("\n".join([*chain, function]))
    return seconds(lambda: run("autograder", "check", work), RUNS)


def watch_seconds(work: Path) -> float:
    with start("autograder", "check", work, "--watch") as process:
        try:
            assert process.stdout
            results = (line for line in process.stdout if line.startswith("Save a file"))
            next(results)
            times = []
            for _ in range(SHORT_RUNS):
                time.sleep(0.5)
                with (work / "rms.py").open("a") as file:
                    file.write("# changed\n")
                times.append(seconds(lambda: next(results)))
            return statistics.median(times)
        finally:
            process.terminate()
