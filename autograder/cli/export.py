"""`autograder export`: grades and feedback, in the form that a platform takes back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_assignment_options
from autograder.course.errors import UserError

SHEET_TARGETS = ("canvas", "moodle")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "target",
        choices=(*SHEET_TARGETS, "nbgrader", "feedback"),
        type=str.lower,
        help="where the grades go; `feedback` zips the feedback pages, named by id",
    )
    parser.add_argument("results", type=Path, metavar="RESULTS", help="the folder from `grade`")
    parser.add_argument(
        "--sheet", type=Path, metavar="FILE", help="the sheet downloaded from Canvas or Moodle"
    )
    parser.add_argument(
        "--column",
        metavar="TITLE",
        help="the column to fill in (default: the assignment's name; in Moodle, the grade)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PATH",
        required=True,
        help="the filled-in CSV (its feedback zip goes beside it), gradebook.db, or the zip",
    )
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.gradebook.export import export_feedback, export_sheet
    from autograder.gradebook.results import open_results

    if options.target in SHEET_TARGETS and not options.sheet:
        raise UserError(f"Give --sheet, the grade sheet downloaded from {options.target.title()}.")
    if options.target not in SHEET_TARGETS and (options.sheet or options.column):
        raise UserError("--sheet and --column are for canvas and moodle. Leave them out.")
    with open_results(options.results, options.lang) as results:
        book = results.book
        if options.assignment not in (None, book.assignment):
            raise UserError(f"{options.results} holds {book.assignment}. Give the right results.")
        if options.target == "nbgrader":
            from autograder.gradebook.export_nbgrader import export_nbgrader

            lines = export_nbgrader(book, options.out)
        elif options.target == "feedback":
            lines = export_feedback(results, options.out)
        else:
            lines = export_sheet(
                options.target, results, options.sheet, options.column, options.out
            )
    for line in (*lines, *(f"Warning: {warning}" for warning in book.warnings)):
        # Names come from students, and must not steer the terminal.
        print("".join(letter if letter.isprintable() else " " for letter in line))
    return 0
