"""Finding Octave on this machine, and what a guarded child needs in order to run it."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from autograder.languages.octave.tokens import words
from autograder.protocol.errors import CannotMarkHere
from autograder.runtimes.runtime import Program
from autograder.wording import _

DRIVER = Path(__file__).with_name("driver")
OPTIONS = ("--norc", "--quiet", "--no-history", "--no-line-editing", "--no-window-system")
OLDEST_VERSION = 6
# A beginner's loops, which are quick in MATLAB, take Octave about this many times Python's time.
HANDICAP = 2
PATIENCE_SECONDS = 120
# The folders of Octave's library that it starts with. The rest are added if a name is undefined.
EVERYDAY = words("general statistics linear-algebra miscellaneous strings")
QUESTION = 'printf("%s\\n", version(), program_invocation_name(), OCTAVE_HOME(), path());'


def octave_program() -> Program:
    """Raises CannotMarkHere, with the remedy, if there is no Octave that works."""
    command = shutil.which("octave-cli")
    if command is None:
        raise CannotMarkHere(
            _(
                "MATLAB files are run by GNU Octave, and octave-cli is not on the PATH. Install "
                "it (`sudo apt install octave`, `brew install octave`, or on Windows from "
                "octave.org, adding its mingw64\\bin folder to the PATH), and run this again."
            )
        )
    program = _program_of(command)
    if isinstance(program, str):
        raise CannotMarkHere(
            _(
                "MATLAB files need GNU Octave {version} or later, but {command} gave: {output}. "
                "Install Octave afresh, and run this again.",
                version=OLDEST_VERSION,
                command=command,
                output=program,
            )
        )
    return program


@cache
def _program_of(command: str) -> Program | str:
    """Asks Octave where it and its library are. If it is unfit, this returns what it said."""
    # An Octave that was moved after it was built, as conda's is, must be told where it now is.
    prefix = Path(command).resolve().parent.parent
    home = {"OCTAVE_HOME": str(prefix)} if (prefix / "share" / "octave").is_dir() else {}
    own = {name: value for name, value in os.environ.items() if not name.startswith("OCTAVE_")}
    try:
        answer = subprocess.run(
            [command, *OPTIONS, "--eval", QUESTION],
            env=own | home,
            cwd=DRIVER.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    lines = os.fsdecode(answer.stdout).splitlines()
    major = lines[0].partition(".")[0] if len(lines) == 4 else ""
    if not major.isdigit() or int(major) < OLDEST_VERSION:
        return "".join([*lines, *os.fsdecode(answer.stderr).splitlines()][:1])[:200] or "-"
    # What is on the PATH may be a script that starts Octave, and the sandbox runs no script.
    itself = Path(shutil.which(lines[1]) or command).resolve()
    library = [folder for folder in lines[3].split(os.pathsep) if folder != "."]
    return _program(itself, Path(lines[2]), library)


def _program(command: Path, home: Path, library: list[str]) -> Program:
    everyday = [folder for folder in library if Path(folder).name in EVERYDAY]
    rest = [folder for folder in library if folder not in everyday]
    # newer/ comes last, so that it serves only an Octave that lacks what it holds.
    first = os.pathsep.join([str(DRIVER), *everyday])
    later = os.pathsep.join([*rest, str(DRIVER / "newer")])
    return Program(
        (str(command), *OPTIONS, "--no-init-path", "--path", first, "--eval", "autograder_serve"),
        readable=(str(DRIVER), str(home / "share" / "octave"), str(home / "lib")),
        environment=(("OCTAVE_HOME", str(home)), ("AUTOGRADER_LIBRARY", later)),
        handicap=HANDICAP,
    )
