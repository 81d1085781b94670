"""`autograder release`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.options import add_assignment_options, chosen_assignment
from autograder.wording import N_, _

NEXT_STEP = {
    "repo": N_("Push it as a new repository, or zip it, for your students."),
    "nbgrader": N_("Keep it private. In that folder, run `nbgrader generate_assignment {name}`."),
    "gradescope": N_("Upload {name}-gradescope.zip under Configure Autograder. Keep it private."),
    "classroom50": N_(
        "Copy its files to CLASSROOM/autograders/ASSIGNMENT/ in your classroom50 repo."
    ),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=_("where to write"))
    parser.add_argument(
        "--target", choices=NEXT_STEP, default="repo", help=_("what to write (default: repo)")
    )
    parser.add_argument(
        "--code",
        choices=("python", "matlab"),
        default="python",
        type=str.lower,
        help=_("the language of the stubs (default: python)"),
    )
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.publishing.release import release

    assignment = chosen_assignment(options)
    release(assignment, options.target, options.out, options.code)
    print(
        _(
            "Wrote {name} to {out}. Students can read no solution in it.",
            name=assignment.name,
            out=options.out,
        )
    )
    print(_(NEXT_STEP[options.target], name=assignment.name))
    return 0
