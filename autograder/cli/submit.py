"""`autograder submit`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_work_options, chosen_work
from autograder.cli.report import add_report_options, chosen_author
from autograder.wording import _


def add_arguments(parser: ArgumentParser) -> None:
    add_work_options(parser)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(),
        metavar="DIR",
        help=_("the zip's folder (default: here)"),
    )
    add_report_options(parser)


def run(options: Namespace) -> int:
    from autograder.report.submitting import submit

    return submit(*chosen_work(options), options.out, chosen_author(options))
