"""`autograder release`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_assignment_options, chosen_assignment

NEXT_STEP = {
    "repo": "Push it as a new repository, or zip it, for your students.",
    "nbgrader": "Keep it private. In that folder, run `nbgrader generate_assignment {name}`.",
    "gradescope": "Upload {name}-gradescope.zip under Configure Autograder. Keep it private.",
    "classroom50": "Copy its files to CLASSROOM/autograders/ASSIGNMENT/ in your classroom50 repo.",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument(
        "--target", choices=NEXT_STEP, default="repo", help="what to write (default: repo)"
    )
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.publishing.release import release

    assignment = chosen_assignment(options)
    release(assignment, options.target, options.out)
    print(f"Wrote {assignment.name} to {options.out}. Students can read no solution in it.")
    print(NEXT_STEP[options.target].format(name=assignment.name))
    return 0
