"""`autograder submit`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_work_options, chosen_work
from autograder.cli.report import add_report_options, skip_garbage_collection


def add_arguments(parser: ArgumentParser) -> None:
    add_work_options(parser)
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="the zip's folder (default: here)"
    )
    add_report_options(parser)


def run(options: Namespace) -> int:
    skip_garbage_collection()
    from autograder.report.commands import submit

    return submit(*chosen_work(options), options.out, options.id, options.name, options.lang)
