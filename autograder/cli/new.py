"""`autograder new`: write a small, sound assignment to edit."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_course_option
from autograder.wording import _


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=_("what its two folders are called"))
    add_course_option(parser)


def run(options: Namespace) -> int:
    from autograder.publishing.new_assignment import course_to_add_to, start_assignment

    assignment = start_assignment(course_to_add_to(options.course, Path.cwd()), options.name)
    print(
        _(
            "Wrote the assignment {name}, which is sound as it stands. Make it your own:\n"
            "  {public}: the handout, the settings and the public checks\n"
            "  {secret}: the reference, the known mistakes and the hidden checks\n"
            "After each change, run `autograder build --assignment {name}`.",
            name=assignment.name,
            public=assignment.folder,
            secret=assignment.solutions,
        )
    )
    return 0
