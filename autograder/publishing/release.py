"""One assignment, made ready for students or for a platform."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import ENGINE, Assignment
from autograder.publishing import contents
from autograder.publishing.contents import Files, files_under, inside, template
from autograder.publishing.destination import write_release
from autograder.publishing.leaks import refuse_leaks
from autograder.publishing.nbgrader_notebook import source_notebook
from autograder.publishing.repository import student_repository
from autograder.publishing.stubs import stub_of
from autograder.wording import _


def nbgrader_course(assignment: Assignment) -> Files:
    name = assignment.name
    # nbgrader hands out all of source/ but the notebook's solutions, so the key stays outside it.
    released = {
        **contents.checker(assignment),
        **files_under(assignment.folder, "figures"),
        "requirements.txt": contents.requirements_file(*contents.LIBRARIES),
    }
    notebook = f"{name}.ipynb"
    refuse_leaks(assignment.course, {**released, notebook: source_notebook(assignment, stub_of)})
    released = _with_feedback_zipped(released)
    return {
        **inside(f"source/{name}", {**released, notebook: source_notebook(assignment, str)}),
        **inside(f"hidden/{name}", contents.checker(assignment) | contents.hidden_key(assignment)),
        "nbgrader_config.py": template("nbgrader_config.txt"),
    }


def gradescope_zip(assignment: Assignment) -> Files:
    files = {
        **inside("course", contents.checker(assignment)),
        "requirements.txt": contents.requirements_file(*contents.LIBRARIES, *contents.SANDBOX),
        "setup.sh": template("gradescope/setup.sh"),
        "run_autograder": template("gradescope/run_autograder"),
    }
    refuse_leaks(assignment.course, files)
    files |= inside("course", contents.hidden_key(assignment))
    return {f"{assignment.name}-gradescope.zip": _zipped(files)}


def _zipped(files: Files) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count in a zip made on Windows too
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _with_feedback_zipped(files: Files) -> Files:
    """nbgrader hands out no folder called feedback, so that part of the engine goes in a zip."""
    part = {name: files[name] for name in files if name.startswith("autograder/feedback/")}
    others = {name: files[name] for name in files if name not in part}
    others["autograder/__init__.py"] += b'\n__path__.append(__path__[0] + "/feedback.zip")\n'
    others["autograder/feedback.zip"] = _zipped(
        {name.removeprefix("autograder/"): content for name, content in part.items()}
    )
    return others


def classroom50_bundle(assignment: Assignment) -> Files:
    # The entry point must be called autograder.py, so the package of that name is a folder down.
    course = contents.checker(assignment)
    course["requirements.txt"] = contents.requirements_file(*contents.LIBRARIES)
    files = {**inside("course", course), "autograder.py": template("classroom50.py")}
    refuse_leaks(assignment.course, files)
    return files


PLATFORMS: dict[str, Callable[[Assignment], Files]] = {
    "nbgrader": nbgrader_course,
    "gradescope": gradescope_zip,
    "classroom50": classroom50_bundle,
}


def release(assignment: Assignment, target: str, out: Path, code: str = "python") -> None:
    """`code` is the programming language of the stubs."""
    course = assignment.course
    for source in (
        ENGINE,
        course.assignments,
        course.solutions,
        course.data,
        course.report_template,
    ):
        if out.resolve().is_relative_to(source):
            raise UserError(
                _(
                    "{out} is inside {source}, which releases are made from. Name another.",
                    out=out,
                    source=source,
                )
            )
    if code != "python" and target == "nbgrader":
        raise UserError(
            _("nbgrader takes Python notebooks only. Leave out --code, or choose another --target.")
        )
    with Marker(assignment, hidden=True):
        pass  # It refuses a stale key, which would fail for every student.
    write_release(
        out,
        student_repository(assignment, code) if target == "repo" else PLATFORMS[target](assignment),
        target,
        assignment.name,
        shared=target in ("nbgrader", "gradescope"),
        once=["nbgrader_config.py"],
    )
