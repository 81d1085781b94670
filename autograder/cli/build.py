from argparse import ArgumentParser, Namespace

from autograder.cli.options import add_assignment_options, chosen_assignment


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a stale file")
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.publishing.build import build

    assignment = chosen_assignment(options)
    faults = build(assignment, check=options.check)
    for fault in faults:
        print(fault)
    if faults:
        unwritten = "" if options.check else ", so its keys were not recorded"
        print(f"{assignment.name} is not sound{unwritten}. Faults: {len(faults)}.")
        return 1
    print(f"{assignment.name} is sound, and its generated files are current.")
    return 0
