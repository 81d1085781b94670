"""`autograder build`: generate an assignment's files and keys, and prove it sound."""

from argparse import ArgumentParser, Namespace

from autograder.cli.options import add_assignment_options, chosen_assignment
from autograder.wording import _


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--check", action="store_true", help=_("write nothing; fail on a stale file")
    )
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.publishing.build import build

    assignment = chosen_assignment(options)
    faults = build(assignment, check=options.check)
    for fault in faults:
        print(fault)
    name, count = assignment.name, len(faults)
    if not faults:
        print(_("{name} is sound, and its generated files are current.", name=name))
    elif options.check:
        print(_("{name} is not sound. Faults: {count}.", name=name, count=count))
    else:
        print(
            _(
                "{name} is not sound, so its keys were not recorded. Faults: {count}.",
                name=name,
                count=count,
            )
        )
    return 1 if faults else 0
