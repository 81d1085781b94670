"""`report` as a plain function, for the terminal, a notebook cell or a script."""

from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.report.build import build_report
from autograder.report.choices import UNNAMED, Author
from autograder.report.output import DOCUMENTS
from autograder.wording import _, ngettext


def report(assignment: Assignment, work: Path, out: Path, author: Author = UNNAMED) -> int:
    """Write the report to `out`. Without a PDF, the rest is written and UserError says why.

    What `author` leaves blank comes from report.toml.
    """
    with Marker(assignment, hidden=False, sandbox="off") as marker:
        built = build_report(marker, work, out, author)
    warn(built.warnings)
    print(
        ngettext(
            "Wrote {documents} and {count} figure to {out}",
            "Wrote {documents} and {count} figures to {out}",
            len(built.figures),
            documents=", ".join(name for name in DOCUMENTS if name in built.documents),
            out=out,
        )
    )
    if built.pdf_problem:
        raise UserError(built.pdf_problem)
    return 0


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(_("Warning: {warning}", warning=warning))
