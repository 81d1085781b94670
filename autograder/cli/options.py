"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.errors import UserError
from autograder.wording import _

if TYPE_CHECKING:
    from autograder.course.layout import Assignment


def add_course_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--course", type=Path, metavar="DIR", help=_("the course (default: the nearest one)")
    )


def add_assignment_options(parser: ArgumentParser) -> None:
    add_course_option(parser)
    parser.add_argument("--assignment", metavar="NAME", help=_("which of its assignments"))


def add_work_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, metavar="PATH", help=_("your folder, code file or notebook")
    )
    add_assignment_options(parser)


def chosen_assignment(options: Namespace, path: Path | None = None) -> "Assignment":
    from autograder.course.layout import find_course

    return find_course(options.course).assignment(options.assignment, path)


def chosen_work(options: Namespace) -> tuple["Assignment", Path]:
    """The assignment, and the folder or file that holds a student's work on it."""
    from autograder.languages.handin import is_code

    path: Path = options.path or Path.cwd()
    if not path.exists():
        raise UserError(
            _("{path} does not exist. Give your folder, code file or notebook.", path=path)
        )
    if not path.is_dir() and not is_code(path):
        raise UserError(
            _("{path} is not a folder, a code file or a notebook. Give one of those.", path=path)
        )
    assignment = chosen_assignment(options, path)
    return assignment, assignment.folder if path.resolve() == assignment.course.root else path
