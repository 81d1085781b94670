"""The `autograder` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import atexit
import gc
import importlib.util
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from autograder import __version__
from autograder.course.errors import UserError
from autograder.course.layout import find_course, language_code
from autograder.feedback.columns import wrapped
from autograder.wording import N_, _, languages, use_language

OBJECTS_BETWEEN_COLLECTIONS = 50_000
COMMANDS = {
    "check": N_("run the public checks on your functions"),
    "report": N_("build the lab report from your functions"),
    "submit": N_("check, then pack code, answers and report into one zip"),
    "grade": N_("grade a folder or an archive of hand-ins"),
    "mark": N_("mark written work in a browser, and settle held students"),
    "export": N_("fill in the LMS's grade sheet, or nbgrader's gradebook"),
    "release": N_("write what goes out to students or to a platform"),
    "build": N_("regenerate stubs, notebook and keys, and prove the assignment sound"),
    "init": N_("copy the course into a new folder, with a private seed"),
    "new": N_("add a small assignment to edit"),
    "translate": N_("list an assignment's own text for translation"),
    "fetch": N_("download the WebAssembly sandbox, for grading with no network"),
    "data": N_("put the original datasets in a course"),
}


# argparse words these through gettext, so they are listed for our catalogues.
ARGPARSE_SENTENCES = (
    N_("usage: "),
    N_("options"),
    N_("positional arguments"),
    N_("show this help message and exit"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
    N_("expected one argument"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
    N_("invalid %(type)s value: %(value)r"),
)


class HelpFormatter(argparse.HelpFormatter):
    def _split_lines(self, text: str, width: int) -> list[str]:
        """argparse counts characters, but a Chinese one takes two columns."""
        return wrapped(" ".join(text.split()), width)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(_("{problem}. See `{command} --help`.", problem=message, command=self.prog))


def add_language_option(parser: Parser, default: str | None) -> None:
    parser.add_argument(
        "--lang",
        type=language_code,
        default=default,
        metavar="|".join(languages()),
        help=_("the language to write in (default: the course's)"),
    )


def build_parser(chosen: str) -> Parser:
    parser = Parser(
        prog="autograder",
        description=_("Check, grade and publish an assignment."),
        formatter_class=HelpFormatter,
    )
    parser.add_argument(
        "--version",
        action="version",
        version=__version__,
        help=_("show program's version number and exit"),
    )
    add_language_option(parser, default=None)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        # A student's release leaves out the instructor's commands.
        if importlib.util.find_spec(f"{__name__}.{name}") is None:
            continue
        command = commands.add_parser(
            name, help=_(summary), description=_(summary), formatter_class=HelpFormatter
        )
        if name == chosen:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            # A default here would replace a --lang that was given before the command's name.
            add_language_option(command, default=argparse.SUPPRESS)
            command.set_defaults(run=module.run)
    return parser


def choose_wording(arguments: list[str]) -> None:
    """The language is settled before the arguments are parsed, so that help and errors use it."""
    vars(argparse)["_"] = _
    early = Parser(prog="autograder", add_help=False, allow_abbrev=False)
    early.add_argument("--lang")
    early.add_argument("--course", type=Path)
    options = early.parse_known_args(arguments)[0]
    if options.lang:
        use_language(language_code(options.lang))
    try:
        course = find_course(options.course)
    except UserError:
        # `new` may start a course there. Any other command gives this error itself.
        return
    course.use_wording(options.lang)


def collect_garbage_seldom() -> None:
    """Most of what a command makes lasts until its end. Workers that are forked inherit this."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Python collects once more on its way out, but not what is frozen.
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    collect_garbage_seldom()
    # The arrays here are small: a pool of BLAS threads only slows start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        choose_wording(arguments)
        chosen = next((argument for argument in arguments if argument in COMMANDS), "")
        options = build_parser(chosen).parse_args(arguments)
        status = int(options.run(options))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader has had enough. Python would complain again as it flushed on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (UserError, OSError) as error:
        print(f"autograder: {error}", file=sys.stderr)
        return 2
    except UnicodeEncodeError as error:
        if sys.getfilesystemencoding() == "utf-8":
            raise
        problem = _(
            "This locale cannot spell {text!a}. Set PYTHONUTF8=1 and run again.", text=error.object
        )
        print(f"autograder: {problem}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
