"""`autograder report`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_work_options, chosen_work
from autograder.report.choices import Author
from autograder.wording import _


def add_report_options(parser: ArgumentParser) -> None:
    parser.add_argument("--id", help=_("your student id (default: report.toml's)"))
    parser.add_argument("--name", help=_("your name (default: report.toml's)"))


def add_arguments(parser: ArgumentParser) -> None:
    add_work_options(parser)
    parser.add_argument(
        "--out", type=Path, default=Path("report"), metavar="DIR", help=_("where (default: report)")
    )
    add_report_options(parser)


def chosen_author(options: Namespace) -> Author:
    return Author(id=options.id or "", name=options.name or "", language=options.lang or "")


def run(options: Namespace) -> int:
    from autograder.report.commands import report

    return report(*chosen_work(options), options.out, chosen_author(options))
