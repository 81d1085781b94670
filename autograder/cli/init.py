"""`autograder init`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")


def run(options: Namespace) -> int:
    from autograder.publishing.new_course import start_course

    start_course(options.folder)
    print(
        f"Wrote a course with its own hidden inputs to {options.folder}. Keep it private.\n"
        "In that folder, try:\n"
        "  autograder grade examples/handins --out results\n"
        "  autograder release --out ../for-students"
    )
    return 0
