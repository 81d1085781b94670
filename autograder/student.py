"""The student's commands without a terminal: for notebook cells, and for run.py.

This needs only the standard library, so that it can install the rest. Each command runs in a
process of its own, so nothing that the student's cells did to their kernel can change a result.
"""

from __future__ import annotations

import ast
import functools
import gettext
import importlib.metadata
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

__all__ = ["check", "identify", "prepare", "report", "run_script", "score", "submit"]

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
# The folder that the notebook was opened in. Its cells may move elsewhere later.
OPENED_IN = Path.cwd()
# A release in another language carries this file's sentences, which are needed before any library.
SENTENCES = Path(__file__).with_suffix(".mo")

_identity = {"student_id": "", "name": ""}


class Stopped(Exception):
    """Ends a cell, and the cells queued after it, with one line in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def prepare() -> None:
    """Install into this Python what requirements.txt lists, if any of it is missing or too old."""
    if sys.version_info < OLDEST_PYTHON:
        version = sys.version.split()[0]
        _stop(_("This is Python {version}. Choose Python 3.11 or later.").format(version=version))
    listed = ROOT / "requirements.txt"
    lines = listed.read_text("utf-8").splitlines() if listed.is_file() else []
    if needed := [line for line in lines if re.match(r"\w", line) and not _installed(line)]:
        _install(needed)
    if shell := _shell():
        _settle_into(shell)


def identify(student_id: object = "", name: object = "") -> None:
    """Say who you are, for the report and the zip."""
    _identity.update(student_id=str(student_id).strip(), name=str(name).strip())
    if all(_identity.values()):
        print(_("The report and the zip will be for {name}, id {student_id}.").format(**_identity))
    else:
        print(_("Put your student id and your name between the quotes, and run this cell again."))


def check(exercise: object = None) -> None:
    """Run the public checks on the functions as this notebook last ran them."""
    nbgrader = os.environ.get("NBGRADER_EXECUTION")
    if nbgrader == "autograde":
        return  # score() shows these checks along with the hidden ones.
    # A function itself serves as well as its name.
    done = _command("check", only=str(getattr(exercise, "__name__", exercise or "")))
    # `nbgrader validate` counts a cell as failed when it writes to stderr.
    print(done.stdout, end="", file=sys.stderr if nbgrader and done.returncode else sys.stdout)


def report(lang: str = "", student_id: object = "", name: object = "") -> None:
    """Build the report from the saved work, into report/."""
    print(_command("report", lang=lang, **_who(student_id, name)).stdout, end="")


def submit(student_id: object = "", name: object = "", lang: str = "") -> None:
    """Check the saved work, and pack it into the zip to hand in."""
    print(_command("submit", lang=lang, **_who(student_id, name)).stdout, end="")


def run_script(action: str, student_id: str, name: str) -> None:
    """What run.py does."""
    prepare()
    action = action.strip().lower()
    if action == "check":
        check()
    elif action == "report":
        report(student_id=student_id, name=name)
    elif action == "submit":
        submit(student_id, name)
    else:
        problem = _('ACTION is {action!r}. Make it "check", "report" or "submit".')
        _stop(problem.format(action=action))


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
        fault = _("{student} was not marked on {assignment}: {error}")
        with (course / "autograder-faults.log").open("a", encoding="utf-8") as log:
            print(
                fault.format(student=ROOT.parent.name, assignment=ROOT.name, error=error), file=log
            )
        return {}


def _(sentence: str) -> str:
    if not SENTENCES.is_file():
        return sentence
    return gettext.GNUTranslations(io.BytesIO(SENTENCES.read_bytes())).gettext(sentence)


def _stop(reason: str) -> None:
    raise (Stopped if _shell() else SystemExit)(reason) from None


def _installed(requirement: str) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)[:3]]

    try:
        found = numbers(importlib.metadata.version(re.split(r"[^\w-]", requirement)[0]))
    except importlib.metadata.PackageNotFoundError:
        return False
    bounds = re.findall(r"(>=|<)([\d.]+)", requirement)
    return all((found >= numbers(bound)) == (sign == ">=") for sign, bound in bounds)


def _install(requirements: list[str]) -> None:
    notice = _("Installing {libraries}. This can take a few minutes, once.")
    print(notice.format(libraries=", ".join(requirements)), flush=True)
    pip = _python("-m", "pip", "install", "--quiet", *requirements)
    if pip.returncode:
        print(pip.stdout)
        _stop(_("pip could not install them. README.md shows another way."))
    importlib.invalidate_caches()
    print(_("Installed. In a notebook, restart the kernel if an import now fails."))


def _python(*arguments: str, cwd: Path = ROOT, given: str = "") -> subprocess.CompletedProcess[str]:
    """Run Python where `autograder` is the engine in `cwd`, and collect all that it writes."""
    # Jupyter asks its children for colour, which would be stored in the notebook.
    plain = {"PYTHONIOENCODING": "utf-8", "NO_COLOR": "1", "PYTHONSAFEPATH": ""}
    try:
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=cwd,
            env={**os.environ, **plain},
            input=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except KeyboardInterrupt:
        _stop(_("Stopped, as you asked. Run it again when you are ready."))
    # An editor on Windows may show only its local code page.
    shown = getattr(sys.stdout, "encoding", None) or "utf-8"
    if not shown.lower().startswith("utf"):
        done.stdout = done.stdout.translate(str.maketrans("✔✘", "+x"))
    done.stdout = done.stdout.encode(shown, "replace").decode(shown)
    return done


def _who(student_id: object, name: object) -> dict[str, str]:
    given = {"student_id": student_id, "name": name}
    return {key: str(value or _identity[key]) for key, value in given.items()}


def _command(action: str, **options: str) -> subprocess.CompletedProcess[str]:
    """Its fields are those of `Request` in platforms/notebook.py."""
    request: dict[str, object] = {"action": action, "opened_in": str(OPENED_IN), **options}
    if shell := _shell():
        request["cells"] = list(shell.history_manager.input_hist_raw[1:])
        request["notebook"] = _notebook_path(shell, save=action != "check")
    return _python("-m", "autograder.platforms.notebook", given=json.dumps(request))


def _shell() -> Any:
    """The notebook's kernel. A script has none."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _notebook_path(shell: Any, *, save: bool) -> str:
    """Where the notebook is saved, if the program that shows it tells us."""
    if "google.colab" in sys.modules:
        # Colab keeps the notebook on Drive, and hands over its content on request.
        path = OPENED_IN / "from-colab.ipynb"
        if save or not path.exists():
            ask = importlib.import_module("google.colab._message").blocking_request
            path.write_text(json.dumps(ask("get_ipynb", timeout_sec=60)["ipynb"]), "utf-8")
        return str(path)
    return str(shell.user_ns.get("__vsc_ipynb_file__") or shell.user_ns.get("__session__") or "")


def _settle_into(shell: Any) -> None:
    if not any(isinstance(each, _OurCommands) for each in shell.ast_transformers):
        shell.ast_transformers.append(_OurCommands(shell))
    # The handout's cells find the data from the assignment's folder, where its README.md is.
    folders = [path.parent for path in ROOT.glob("assignments/*/README.md")]
    if len(folders) == 1 and folders[0] != Path.cwd().resolve():
        sys.path.insert(0, str(OPENED_IN))
        os.chdir(folders[0])


class _OurCommands(ast.NodeTransformer):
    """Keeps `student.check(...)` working after a cell has used `student` for something else."""

    def __init__(self, shell: Any) -> None:
        self.variables = shell.user_ns

    def visit_Call(self, call: ast.Call) -> ast.AST:
        command = call.func
        if (
            isinstance(command, ast.Attribute)
            and command.attr in __all__
            and getattr(command.value, "id", "") == "student"
            and not hasattr(self.variables.get("student"), command.attr)
        ):
            module = ast.parse("__import__('autograder.student').student", mode="eval").body
            command.value = ast.copy_location(module, command.value)
        return self.generic_visit(call)
