"""The student's commands without a terminal: for notebook cells, and for run.py.

This needs only the standard library, so that it can install the rest. Each command runs in a
process of its own, so nothing that the student's cells did to their kernel can change a result.
"""

from __future__ import annotations

import functools
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
# A top-level function and its name, found as text because it may have a syntax error.
FUNCTION = re.compile(r"^def[ \t]+(\w+).*(?:\n[ \t)#].*|\n$)*", re.MULTILINE)


def prepare() -> None:
    """Install into this Python what requirements.txt lists, if any of it is missing or too old."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"This is Python {sys.version.split()[0]}. Choose Python 3.11 or later.")
    listed = ROOT / "requirements.txt"
    lines = listed.read_text("utf-8").splitlines() if listed.is_file() else []
    if needed := [line for line in lines if re.match(r"\w", line) and not _installed(line)]:
        print(f"Installing {', '.join(needed)}. This can take a few minutes, once.", flush=True)
        pip = _python("-m", "pip", "install", "--quiet", *needed)
        if pip.returncode:
            sys.exit(f"{pip.stdout}\npip could not install them. README.md shows another way.")
        importlib.invalidate_caches()
        print("Installed. In a notebook, restart the kernel if an import now fails.")


def check(exercise: str | None = None) -> None:
    """Run the public checks on the functions as this notebook last ran them."""
    nbgrader = os.environ.get("NBGRADER_EXECUTION")
    if nbgrader == "autograde":
        return  # score() shows these checks along with the hidden ones.
    folder, only = _work_folder(), ["--only", exercise] if exercise else []
    if exercise and _cells_run() and exercise not in _last_cells(_cells_run()):
        print(f"No cell that defines {exercise} has been run since this kernel started.")
    with tempfile.TemporaryDirectory() as scratch:
        live = _live_copy(folder, Path(scratch)) if _cells_run() else folder
        done = _command("check", live, *only)
    # `nbgrader validate` counts a cell as failed when it writes to stderr.
    print(done.stdout, end="", file=sys.stderr if nbgrader and done.returncode else sys.stdout)


def report(lang: str = "", student_id: str = "", name: str = "") -> None:
    """Build the report from the saved work, into report/."""
    folder = _work_folder()
    _on_saved_work("report", out=folder / "report", lang=lang, id=student_id, name=name)


def submit(student_id: str = "", name: str = "") -> None:
    """Check the saved work, and pack it into the zip to hand in."""
    _on_saved_work("submit", out=_work_folder(), id=student_id, name=name)


def run_script(action: str, student_id: str, name: str) -> None:
    """What run.py does."""
    prepare()
    action = action.strip().lower()
    if action == "check":
        print(_command("check", _work_folder()).stdout, end="")
    elif action == "report":
        report(student_id=student_id, name=name)
    elif action == "submit":
        submit(student_id, name)
    else:
        sys.exit(f'ACTION is {action!r}. Make it "check", "report" or "submit".')


def score(exercise: str) -> float | None:
    """The value of an nbgrader test cell: the exercise's points, hidden checks included."""
    if os.environ.get("NBGRADER_EXECUTION") != "autograde":
        return None
    marks = _nbgrader_marks()
    if exercise not in marks:
        # An error here would be recorded as the student's zero. More than the maximum makes
        # nbgrader stop on this hand-in and name it.
        return float("inf")
    print(marks[exercise]["text"])
    return float(marks[exercise]["score"])


@functools.cache
def _nbgrader_marks() -> dict[str, Any]:
    # This file is in COURSE/autograded/STUDENT/ASSIGNMENT/autograder/.
    course = ROOT.parents[2]
    try:
        marker = "autograder.platforms.nbgrader_marks"
        done = _python("-m", marker, str(ROOT), cwd=course / "hidden" / ROOT.name)
        if done.returncode:
            raise OSError(done.stdout)
        return dict(json.loads(done.stdout.splitlines()[-1]))
    except OSError as error:
        with (course / "autograder-faults.log").open("a", encoding="utf-8") as log:
            log.write(f"{ROOT.parent.name} was not marked on {ROOT.name}: {error}\n")
        return {}


def _installed(requirement: str) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)[:3]]

    try:
        found = numbers(importlib.metadata.version(re.split(r"[^\w-]", requirement)[0]))
    except importlib.metadata.PackageNotFoundError:
        return False
    bounds = re.findall(r"(>=|<)([\d.]+)", requirement)
    return all((found >= numbers(bound)) == (sign == ">=") for sign, bound in bounds)


def _python(*arguments: str, cwd: Path = ROOT) -> subprocess.CompletedProcess[str]:
    """Run Python where `autograder` is the engine in `cwd`, and collect all that it writes."""
    # Jupyter asks its children for colour, which would be stored in the notebook.
    plain = {"PYTHONIOENCODING": "utf-8", "NO_COLOR": "1", "PYTHONSAFEPATH": ""}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env={**os.environ, **plain},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    # An editor on Windows may show only its local code page.
    shown = getattr(sys.stdout, "encoding", None) or "utf-8"
    done.stdout = done.stdout.encode(shown, "replace").decode(shown)
    return done


def _command(command: str, work: Path, *options: str) -> subprocess.CompletedProcess[str]:
    return _python("-m", "autograder", command, str(work), f"--assignment={_name()}", *options)


def _on_saved_work(command: str, **options: object) -> None:
    folder = _work_folder()
    if unsaved := _unsaved_functions(folder):
        print(
            f"Nothing was written: the {', '.join(unsaved)} that you ran is not the one on disk.\n"
            "Run each cell that you changed, save the notebook (Ctrl+S), and run this cell again."
        )
        return
    given = [f"--{option}={value}" for option, value in options.items() if value]
    print(_command(command, folder, *given).stdout, end="")


@functools.cache
def _name() -> str:
    """The assignment. A release has one; in a whole course, it is the one being worked in."""
    names = sorted(path.parent.name for path in ROOT.glob("assignments/*/assignment.toml"))
    return Path.cwd().name if Path.cwd().name in names else names[0]


def _work_folder() -> Path:
    folder = ROOT / "assignments" / _name()
    # nbgrader's release has no handout there: its notebook lies beside the engine.
    return folder if (folder / "README.md").is_file() or any(folder.glob("*.ipynb")) else ROOT


def _exercises() -> list[str]:
    from autograder.course.layout import Course

    return [exercise.name for exercise in Course(ROOT).assignment(_name()).settings.exercises]


def _cells_run() -> list[str]:
    """Every cell that this kernel has run, in order. Outside a notebook there are none."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return list(shell.history_manager.input_hist_raw[1:]) if shell else []


def _last_cells(cells: list[str]) -> dict[str, int]:
    """For each function, the index of the cell that defined it last."""
    return {name: index for index, cell in enumerate(cells) for name in FUNCTION.findall(cell)}


def _live_copy(folder: Path, scratch: Path) -> Path:
    """A hand-in of the cells that were run, numbered as Jupyter numbers them, and their helpers."""
    exercises, cells = _exercises(), _cells_run()
    last = _last_cells(cells)

    def current(index: int) -> str:
        """A cell with blank lines for each attempt that a later one replaced."""
        return FUNCTION.sub(
            lambda found: found[0] if last[found[1]] == index else "\n" * found[0].count("\n"),
            cells[index],
        )

    notebook = [{"cell_type": "code", "source": current(index)} for index in range(len(cells))]
    text = json.dumps({"nbformat": 4, "cells": notebook})
    (scratch / f"{_name()}.ipynb").write_text(text, "utf-8")
    for module in folder.glob("*.py"):
        if not (module.stem in exercises and module.stem in last):
            shutil.copy(module, scratch)
    return scratch


def _unsaved_functions(folder: Path) -> list[str]:
    """The exercises whose last-run cell is in no saved notebook. Their old code would go out."""
    cells = _cells_run()
    latest = {name: cells[index].strip() for name, index in _last_cells(cells).items()}
    saved = {
        "".join(cell["source"]).strip()
        for path in (folder.glob("*.ipynb") if latest else [])
        for cell in json.loads(path.read_bytes() or "{}").get("cells", [])
    }
    return [name for name in _exercises() if name in latest and latest[name] not in saved]
