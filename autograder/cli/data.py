"""`autograder data`: put the original datasets in place of the stand-ins."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_course_option
from autograder.course.errors import UserError
from autograder.wording import _


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DIR",
        help=_("take the files from this folder (default: download them)"),
    )
    add_course_option(parser)


def run(options: Namespace) -> int:
    from autograder.course.layout import ENGINE, find_course
    from autograder.publishing.originals import install_originals

    course = find_course(options.course)
    chosen = options.course is not None or Path.cwd().resolve().is_relative_to(course.root)
    if not chosen or course.root.is_relative_to(ENGINE):
        raise UserError(
            _(
                "The course inside the installed package is never changed. Make your own with "
                "`autograder init DIR`, and run this there or with --course DIR."
            )
        )
    if installed := install_originals(course, options.source):
        files, names = ", ".join(installed), ", ".join(course.names)
        print(_("Installed the originals of {files} in {folder}.", files=files, folder=course.data))
        print(_("Recorded the keys of {names}. Release again to pass them on.", names=names))
    else:
        print(_("{folder} holds no stand-ins. Nothing was changed.", folder=course.data))
    return 0
