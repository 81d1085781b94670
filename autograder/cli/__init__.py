"""The `autograder` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib.util
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from autograder import __version__
from autograder.course.errors import UserError

COMMANDS = {
    "check": "run the public checks on your functions",
    "report": "build the lab report from your functions",
    "submit": "check, then pack code, answers and report into one zip",
    "grade": "grade a folder or an archive of hand-ins",
    "export": "fill in the LMS's grade sheet, or nbgrader's gradebook",
    "release": "write what goes out to students or to a platform",
    "build": "regenerate stubs, notebook and keys, and prove the assignment sound",
    "init": "copy the course into a new folder, with a private seed",
    "data": "put the original datasets in a course",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def build_parser(chosen: str) -> Parser:
    parser = Parser(prog="autograder", description="Check, grade and publish an assignment.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        # A student's release leaves out the instructor's commands.
        if importlib.util.find_spec(f"{__name__}.{name}") is None:
            continue
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # The arrays here are small: a pool of BLAS threads only slows start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = build_parser(arguments[0] if arguments else "").parse_args(arguments)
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
        remedy = "Set PYTHONUTF8=1 and run again"
        print(f"autograder: this locale cannot spell {error.object!a}. {remedy}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
