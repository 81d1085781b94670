"""A whole class in the WebAssembly sandbox, which is the default on Windows and macOS."""

from pathlib import Path

from benchmarks.grading import first_run_seconds, peer_seconds
from benchmarks.handins import make_class, write_class
from benchmarks.measure import peak_megabytes, run, show

WASM = ("--sandbox", "wasm")


def in_webassembly(scratch: Path, size: int, seed: int) -> None:
    """A class in WebAssembly, beside nbgrader with no sandbox"""
    students = make_class(size, seed)
    few = students[: size // 5]
    folder, small = write_class(students, scratch / "class"), write_class(few, scratch / "small")
    # The download and the snapshot are made once for a machine, and not for each class.
    run("autograder", "fetch")
    first_run_seconds(few[:1], write_class(few[:1], scratch / "one"), *WASM, runs=1)

    ours = first_run_seconds(students, folder, *WASM, runs=1)
    show(f"autograder grade --sandbox wasm, {size} students", ours, "s")
    theirs = peer_seconds("nbgrader", size, seed)
    show("nbgrader", theirs, "s")
    show("  nbgrader over autograder", theirs / ours, "x", least=2)

    base = peak_megabytes("autograder", "grade", small, "--out", scratch / "small-results", *WASM)
    show(f"memory of all processes, {len(few)} students", base, "MB")
    peak = peak_megabytes("autograder", "grade", folder, "--out", scratch / "results", *WASM)
    show(f"memory of all processes, {size} students", peak, "MB", most=round(1.2 * base))
