"""`autograder check`: the public checks, on a student's own machine."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.options import add_work_options, chosen_work
from autograder.course.errors import UserError
from autograder.wording import _

if TYPE_CHECKING:
    from autograder.checking.marker import Marker


def add_arguments(parser: ArgumentParser) -> None:
    add_work_options(parser)
    parser.add_argument("--only", metavar="EXERCISE", help=_("check one function"))
    parser.add_argument("--watch", action="store_true", help=_("check again whenever you save"))
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help=_("also write the result as JSON")
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help=_("also write it as JUnit XML"))


def run(options: Namespace) -> int:
    from autograder.checking.marker import Marker
    from autograder.languages.handin import is_code

    assignment, work = chosen_work(options)
    for target in filter(None, (options.json, options.junit)):
        if (
            is_code(target)
            or target.suffix.lower() in (".md", ".toml")
            or target.name == "key.json"
        ):
            raise UserError(
                _("{path} is no place for a result. Name a .json or .xml file.", path=target)
            )
    with Marker(assignment) as marker:
        return _watch(marker, work, options) if options.watch else _check(marker, work, options)


def _check(marker: "Marker", work: Path, options: Namespace) -> int:
    import msgspec

    from autograder.course.files import write_atomically
    from autograder.feedback.terminal import is_modern_console, needs_plain_signs, render
    from autograder.feedback.wording import worded

    scorecard = marker.mark(work, options.only)
    colour = is_modern_console() and _is_screen() and not os.environ.get("NO_COLOR")
    print(render(scorecard, colour=colour, plain=needs_plain_signs()), flush=True)
    if options.json:
        encoded = msgspec.json.encode(worded(scorecard.for_student()))
        write_atomically(options.json, msgspec.json.format(encoded) + b"\n")
    if options.junit:
        from autograder.feedback.junit import junit_xml

        write_atomically(options.junit, junit_xml(scorecard))
    return 0 if all(exercise.status == "passed" for exercise in scorecard.exercises) else 1


def _is_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def _watch(marker: "Marker", work: Path, options: Namespace) -> int:
    from watchfiles import watch

    from autograder.languages.handin import is_clutter, is_code

    work = work.resolve()

    def matters(_change: object, name: str) -> bool:
        path = Path(name)
        inside = path.is_relative_to(work) and is_code(path)
        return inside and not any(map(is_clutter, path.relative_to(work).parts))

    # Editors save by replacing a file, so its folder is watched.
    folder = work if work.is_dir() else work.parent
    saves = watch(
        folder, watch_filter=matters, step=20, rust_timeout=50, yield_on_timeout=True,
        recursive=work.is_dir(),
    )  # fmt: skip
    for turn, changes in enumerate(saves):
        if changes or turn == 0:
            if turn:
                print("\x1b[H\x1b[2J" if _is_screen() and sys.platform != "win32" else "-" * 60)
            try:
                _check(marker, work, options)
            except FileNotFoundError as error:
                print(_("{path} has gone.", path=error.filename))
            print(_("Save a file to check again. Press Ctrl-C to stop."), flush=True)
    return 0
