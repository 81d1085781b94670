"""`autograder translate`: list an assignment's own text for a translator."""

from argparse import ArgumentParser, Namespace

from autograder.cli.options import add_assignment_options, chosen_assignment
from autograder.course.errors import UserError
from autograder.wording import SOURCE_LANGUAGE, _, language


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--check", action="store_true", help=_("write nothing; fail on a missing or stale entry")
    )
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.course.layout import ENGINE
    from autograder.publishing.course_catalogues import catalogue_faults, update_catalogues

    assignment, code = chosen_assignment(options), language()
    if code == SOURCE_LANGUAGE:
        raise UserError(_("Name the language to translate into, as in --lang zh."))
    if options.check:
        faults = catalogue_faults(assignment, code)
        print("\n".join(faults) or _("{name} is fully translated.", name=assignment.name))
        return 1 if faults else 0
    if assignment.course.root.is_relative_to(ENGINE):
        raise UserError(_("Run this in your own course, or name it with --course DIR."))
    for path, count in update_catalogues(assignment, code).items():
        print(_("Wrote {path}. Entries still to translate: {count}.", path=path, count=count))
    return 0
