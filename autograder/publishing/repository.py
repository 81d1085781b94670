"""The repository that students get: one assignment, in one programming language."""

import json
import re
from dataclasses import dataclass

from autograder import __version__
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.publishing import contents, matlab
from autograder.publishing.contents import Files, files_under, inside, template
from autograder.publishing.leaks import refuse_leaks
from autograder.publishing.notebook import notebook_text
from autograder.publishing.texts import handout_source, python_handout, python_stub
from autograder.publishing.translation import translated_prose
from autograder.report.answers import ANSWERS_FILE, blank_answers
from autograder.report.choices import CHOICES_FILE
from autograder.wording import _, course_text, language

LANGUAGE_SETTING = re.compile(rb'^language = "en"', re.MULTILINE)


@dataclass(frozen=True)
class Edition:
    """All that depends on the programming language of the stubs."""

    handout: str
    # By exercise.
    stubs: dict[str, str]
    stub_suffix: str
    # What else the assignment's folder holds.
    files: Files
    # A sentence and some sections for the README.
    needs: str
    other_ways: str
    # The lines that install the language, in the CI file of each service.
    github_set_up: str = ""
    gitlab_set_up: str = ""


def python_edition(assignment: Assignment) -> Edition:
    script = template(
        "repo/run.py",
        purpose=_("Press Run in your editor to check your functions. No terminal is needed."),
        on_action=_(
            '"check" marks your functions, "report" builds your report, "submit" packs the zip.'
        ),
        on_identity=_("For the report and the zip. Keep the quotes."),
    )
    exercises = [exercise.name for exercise in assignment.settings.exercises]
    return Edition(
        handout=python_handout(assignment),
        stubs={name: python_stub(assignment, name) for name in exercises},
        stub_suffix=".py",
        files={
            f"{assignment.name}.ipynb": notebook_text(assignment, language()).encode(),
            "run.py": script,
        },
        needs=_("You need Python 3.11 or later. Choose one of three ways to work."),
        other_ways=template("repo/python_ways.md", name=assignment.name).decode(),
    )


def matlab_edition(assignment: Assignment) -> Edition:
    stubs = matlab.matlab_files(assignment)
    if faults := matlab.matlab_faults(assignment):
        raise UserError(_("Nothing was written. {fault}", fault=faults[0]))
    install = "apt-get install -qq --no-install-recommends octave"
    return Edition(
        handout=matlab.matlab_handout(assignment, handout_source(assignment)),
        stubs={name.removesuffix(".m"): stub.decode() for name, stub in stubs.items()},
        stub_suffix=".m",
        files={},
        needs=_(
            "You write in MATLAB or GNU Octave. To check your work and build the report, you also "
            "need Python 3.11 or later, and Octave on your PATH."
        ),
        other_ways=template("repo/matlab_ways.md", name=assignment.name).decode(),
        github_set_up=(
            "      - name: Add Octave\n"
            "        run: >\n"
            "          command -v octave-cli >/dev/null ||\n"
            f"          {{ sudo apt-get update -qq && sudo {install}; }}\n"
        ),
        gitlab_set_up=(
            f"    - command -v octave-cli >/dev/null || {{ apt-get update -qq && {install}; }}\n"
        ),
    )


EDITIONS = {"python": python_edition, "matlab": matlab_edition}


def student_repository(assignment: Assignment, code: str) -> Files:
    name, edition = assignment.name, EDITIONS[code](assignment)
    libraries = [*contents.LIBRARIES, *contents.STUDENT_TOOLS]
    files = {
        **contents.checker(assignment),
        **contents.report_template(assignment),
        **inside(f"assignments/{name}", _work_folder(assignment, edition)),
        "README.md": template(
            "repo/README.md",
            name=name,
            title=course_text(assignment.settings.title),
            needs=edition.needs,
            other_ways=edition.other_ways.strip(),
        ),
        "pyproject.toml": template(
            "repo/pyproject.txt",
            name=name,
            version=__version__,
            dependencies=json.dumps(contents.requirements(*libraries), indent=4),
        ),
        "requirements.txt": contents.requirements_file(*libraries),
        ".github/workflows/check.yml": template("repo/github.yml", set_up=edition.github_set_up),
        ".gitlab-ci.yml": template("repo/gitlab.yml", set_up=edition.gitlab_set_up),
        ".gitignore": template("repo/gitignore"),
        ".gitattributes": template("gitattributes"),
    }
    refuse_leaks(assignment.course, files)
    return files


def _work_folder(assignment: Assignment, edition: Edition) -> Files:
    """What students fill in is made afresh: the course's copies may hold the author's attempts."""
    from autograder.publishing.handout import handout_html

    handout, title = translated_prose(edition.handout), course_text(assignment.settings.title)
    figures = files_under(assignment.folder, "figures")
    choices = {
        name: LANGUAGE_SETTING.sub(f'language = "{language()}"'.encode(), content)
        for name, content in files_under(assignment.folder, CHOICES_FILE).items()
    }
    return {
        **figures,
        **choices,
        **{name + edition.stub_suffix: stub.encode() for name, stub in edition.stubs.items()},
        **edition.files,
        ANSWERS_FILE: blank_answers(assignment, language()).encode(),
        "README.md": handout.encode(),
        "handout.html": handout_html(title, handout, figures, edition.stubs),
    }
