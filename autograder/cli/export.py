"""`autograder export`: grades and feedback, in the form that a platform takes back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_assignment_options
from autograder.course.errors import UserError
from autograder.course.text import one_line
from autograder.intake.lms import SHEET_SYSTEMS
from autograder.wording import _, use_language


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "target",
        choices=(*SHEET_SYSTEMS, "nbgrader", "feedback"),
        type=str.lower,
        help=_("where the grades go; `feedback` zips the feedback pages, named by id"),
    )
    add("results", type=Path, metavar="RESULTS", help=_("the folder from `grade`"))
    add("--sheet", type=Path, metavar="FILE", help=_("the sheet downloaded from Canvas or Moodle"))
    add(
        "--column",
        metavar="TITLE",
        help=_("the column to fill in (default: the assignment's name; in Moodle, the grade)"),
    )
    add(
        "--out",
        type=Path,
        metavar="PATH",
        required=True,
        help=_("the filled-in CSV (its feedback zip goes beside it), gradebook.db, or the zip"),
    )
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.gradebook.export import export_feedback, export_nbgrader, export_sheet
    from autograder.gradebook.results import open_results

    lms = SHEET_SYSTEMS.get(options.target)
    if lms and not options.sheet:
        raise UserError(_("Give --sheet, the grade sheet downloaded from {lms}.", lms=lms.title))
    if not lms and (options.sheet or options.column):
        raise UserError(_("--sheet and --column are for canvas and moodle. Leave them out."))
    with open_results(options.results, options.lang) as results:
        book = results.book
        use_language(book.language)
        if options.assignment not in (None, book.assignment):
            raise UserError(
                _(
                    "{path} holds {name}. Give the right results.",
                    path=options.results,
                    name=book.assignment,
                )
            )
        if lms:
            lines = export_sheet(lms, results, options.sheet, options.column, options.out)
        elif options.target == "nbgrader":
            lines = export_nbgrader(book, options.out)
        else:
            lines = export_feedback(results, options.out)
    warnings = (_("Warning: {warning}", warning=warning) for warning in book.warnings)
    for line in (*lines, *warnings):
        # Names come from students, and must not steer the terminal.
        print(one_line(line))
    return 0
