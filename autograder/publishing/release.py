"""One assignment, made ready for students or for a platform."""

import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path

from autograder import __version__
from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import ENGINE, Assignment
from autograder.publishing import contents
from autograder.publishing.contents import Files, files_under, inside, template
from autograder.publishing.destination import write_release
from autograder.publishing.leaks import refuse_leaks
from autograder.publishing.nbgrader_notebook import source_notebook
from autograder.publishing.notebook import notebook_text, read_text
from autograder.publishing.stubs import stub_of
from autograder.report.answers import blank_answers

LIBRARIES = [*contents.CHECKING, *contents.SCIENTIFIC]


def student_repository(assignment: Assignment) -> Files:
    from autograder.publishing.handout import handout_html

    name, settings = assignment.name, assignment.settings
    handout = read_text(assignment)
    libraries = [*LIBRARIES, *contents.STUDENT_TOOLS]
    # What students fill in is made afresh: the copies in the course may hold the author's attempts.
    folder = {
        **files_under(assignment.folder, "figures", "report.toml"),
        **{
            f"{e.name}.py": stub_of(read_text(assignment, e.name)).encode()
            for e in settings.exercises
        },
        f"{name}.ipynb": notebook_text(assignment).encode(),
        "answers.md": blank_answers(assignment).encode(),
        "README.md": handout.encode(),
        "handout.html": handout_html(settings.title, handout),
        "run.py": template("repo/run.py"),
    }
    files = {
        **contents.checker(assignment),
        **contents.report_template(assignment),
        **inside(f"assignments/{name}", folder),
        "README.md": template("repo/README.md", name=name, title=settings.title),
        "pyproject.toml": template(
            "repo/pyproject.txt",
            name=name,
            version=__version__,
            dependencies=json.dumps(contents.requirements(*libraries), indent=4),
        ),
        "requirements.txt": contents.requirements_file(*libraries),
        ".github/workflows/check.yml": template("repo/github.yml"),
        ".gitlab-ci.yml": template("repo/gitlab.yml"),
        ".gitignore": template("repo/gitignore"),
        ".gitattributes": template("gitattributes"),
    }
    refuse_leaks(assignment.course, files)
    return files


def nbgrader_course(assignment: Assignment) -> Files:
    name = assignment.name
    # nbgrader hands out all of source/ but the notebook's solutions, so the key stays outside it.
    released = {
        **contents.checker(assignment),
        **files_under(assignment.folder, "figures"),
        "requirements.txt": contents.requirements_file(*LIBRARIES),
    }
    notebook = f"{name}.ipynb"
    refuse_leaks(assignment.course, {**released, notebook: source_notebook(assignment, stub_of)})
    return {
        **inside(f"source/{name}", {**released, notebook: source_notebook(assignment, str)}),
        **inside(f"hidden/{name}", contents.checker(assignment) | contents.hidden_key(assignment)),
        "nbgrader_config.py": template("nbgrader_config.txt"),
    }


def gradescope_zip(assignment: Assignment) -> Files:
    files = {
        **inside("course", contents.checker(assignment)),
        "requirements.txt": contents.requirements_file(*LIBRARIES, *contents.SANDBOX),
        "setup.sh": template("gradescope/setup.sh"),
        "run_autograder": template("gradescope/run_autograder"),
    }
    refuse_leaks(assignment.course, files)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (files | inside("course", contents.hidden_key(assignment))).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count in a zip made on Windows too
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return {f"{assignment.name}-gradescope.zip": packed.getvalue()}


def classroom50_bundle(assignment: Assignment) -> Files:
    # The entry point must be called autograder.py, so the package of that name is a folder down.
    course = contents.checker(assignment)
    course["requirements.txt"] = contents.requirements_file(*LIBRARIES)
    files = {**inside("course", course), "autograder.py": template("classroom50.py")}
    refuse_leaks(assignment.course, files)
    return files


TARGETS: dict[str, Callable[[Assignment], Files]] = {
    "repo": student_repository,
    "nbgrader": nbgrader_course,
    "gradescope": gradescope_zip,
    "classroom50": classroom50_bundle,
}


def release(assignment: Assignment, target: str, out: Path) -> None:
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
                f"{out} is inside {source}, which releases are made from. Name another."
            )
    with Marker(assignment, hidden=True):
        pass  # It refuses a stale key, which would fail for every student.
    write_release(
        out,
        TARGETS[target](assignment),
        target,
        assignment.name,
        shared=target in ("nbgrader", "gradescope"),
        once=["nbgrader_config.py"],
    )
