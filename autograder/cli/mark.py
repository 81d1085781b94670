"""`autograder mark`: mark written work, and settle held students, in a browser."""

import getpass
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.options import add_course_option
from autograder.course.errors import UserError
from autograder.course.text import one_line
from autograder.wording import _, course_text, use_language

if TYPE_CHECKING:
    from autograder.course.layout import Assignment
    from autograder.gradebook.records import Gradebook

MAX_PORT = 65535
MAX_NAME = 60


def port_number(text: str) -> int:
    if not (text.isdecimal() and int(text) <= MAX_PORT):
        raise ArgumentTypeError(_("give a whole number up to {most}", most=MAX_PORT))
    return int(text)


def marker_name(text: str) -> str:
    name = " ".join(one_line(text).split())
    if not 0 < len(name) <= MAX_NAME:
        raise ArgumentTypeError(_("give a name of 1 to {most} characters", most=MAX_NAME))
    return name


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help=_("the folder from `grade`"))
    add("--marker", type=marker_name, metavar="NAME", help=_("who marks (default: your login)"))
    add("--port", type=port_number, default=0, metavar="N", help=_("default: any free port"))
    add("--no-browser", action="store_true", help=_("only print the page's address"))
    add_course_option(parser)


def run(options: Namespace) -> int:
    from autograder.gradebook.results import open_results
    from autograder.gradebook.store import Store
    from autograder.marking_page.desk import Desk
    from autograder.marking_page.server import serve

    folder: Path = options.results.resolve()
    book = Store(options.results).read_book()
    assignment = _assignment(options, book)
    if assignment:
        assignment.course.use_wording(options.lang)
    else:
        use_language(options.lang or book.language)
    if book.course is None and not book.questions:
        # Results of version 0.1 hold no questions, and an export needs them to add up the marks.
        with open_results(folder, assignment=assignment):
            pass
    desk = Desk(folder, options.marker or _login(), assignment)

    def announce(address: str) -> None:
        title = one_line(course_text(book.title))
        print(_("Marking {title} as {marker}.", title=title, marker=desk.marker))
        print(address)
        print(_("Every change is saved at once. Press Ctrl-C to stop."), flush=True)

    before = len(desk.entries.history.actions)
    serve(desk, options.port, announce, browser=not options.no_browser)
    desk.refresh()
    if len(desk.entries.history.actions) > before:
        try:
            with open_results(folder):
                print(_("grades.csv and the students' pages are up to date."))
        except UserError as error:
            print(_("Your marks are saved, and the next `grade` or `export` applies them."))
            print(error)
    return 0


def _assignment(options: Namespace, book: "Gradebook") -> "Assignment | None":
    """A marker needs no course, unless one is named or the results lack their questions."""
    from autograder.gradebook.courses import course_of

    try:
        return course_of(options.results, book, options.course).assignment(book.assignment)
    except UserError:
        if options.course or (book.course is None and not book.questions):
            raise
        return None


def _login() -> str:
    try:
        return marker_name(getpass.getuser())
    except (KeyError, OSError, ImportError, ArgumentTypeError) as error:
        raise UserError(_("This account has no name to mark under. Give --marker NAME.")) from error
