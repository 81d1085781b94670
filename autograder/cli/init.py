"""`autograder init`: copy the course into a new folder, with a private seed."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.wording import _


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help=_("a new or empty folder"))


def run(options: Namespace) -> int:
    from autograder.publishing.new_course import start_course

    start_course(options.folder)
    print(
        _(
            "Wrote a course with its own hidden inputs to {folder}. Keep it private.\n"
            "In that folder, try:\n"
            "  autograder grade examples/handins --out results\n"
            "  autograder release --out ../for-students",
            folder=options.folder,
        )
    )
    return 0
