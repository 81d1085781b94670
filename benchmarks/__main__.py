"""`python -m benchmarks [SECTION ...]` prints each figure, and exits 1 if a goal is missed."""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import classes, commands, live, marking, one_student, webassembly
from benchmarks.measure import CORES, missed

SECTIONS = {
    "peers": classes.beside_peers,
    "scale": classes.scale,
    "matlab": classes.in_matlab,
    "wasm": webassembly.in_webassembly,
    "live": live.live_class,
    "marking": marking.marking_page,
    "similarity": marking.similarity,
    "check": one_student.student_loop,
    "commands": commands.commands,
    "first-release": commands.beside_first_release,
}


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
