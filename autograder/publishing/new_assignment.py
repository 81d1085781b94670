"""Start a new assignment from a small one that is sound, for its author to edit."""

import re
import shutil
import tempfile
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import COURSE_SETTINGS_FILE, ENGINE, SETTINGS_FILE, Assignment, Course
from autograder.publishing.build import build, new_seed
from autograder.publishing.contents import template
from autograder.publishing.new_course import language_setting
from autograder.wording import _

# It becomes the name of folders, of a notebook, and of the project in a student's release.
NAME = re.compile(r"[A-Za-z0-9]([\w-]{0,58}[A-Za-z0-9])?", re.ASCII)
# Each file, by its place in the course, and its template.
TEMPLATES = {
    f"assignments/{{name}}/{SETTINGS_FILE}": "assignment.toml.txt",
    "assignments/{name}/README.md": "README.md.txt",
    "assignments/{name}/test_public.py": "test_public.py.txt",
    "solutions/{name}/weightedMean.py": "weightedMean.py.txt",
    "solutions/{name}/test_hidden.py": "test_hidden.py.txt",
    "solutions/{name}/mistakes/weightedMean.py": "mistakes.py.txt",
}


def course_to_add_to(chosen: Path | None, here: Path) -> Course:
    """The chosen course, else the nearest at or above here, else a new one that starts here."""
    here = (chosen or here).resolve()
    around = map(Course, (here,) if chosen else (here, *here.parents))
    course = next((each for each in around if each.names), Course(here))
    if course.root.is_relative_to(ENGINE) or (course.names and not course.solutions.is_dir()):
        raise UserError(
            _(
                "{folder} is not an instructor's course. Run this in yours, or in a new folder.",
                folder=course.root,
            )
        )
    return course


def start_assignment(course: Course, name: str) -> Assignment:
    """A failure leaves the course as it was."""
    _require_free(course, name)
    title = re.sub(r"[_-]+", " ", name).capitalize()
    with tempfile.TemporaryDirectory() as scratch:
        draft = Course(Path(scratch).resolve())
        for place, source in TEMPLATES.items():
            content = template(f"assignment/{source}", title=title, **_starter_sentences())
            write_atomically(draft.root / place.format(name=name), content)
        assignment = draft.assignment(name)
        new_seed(assignment)
        if faults := build(assignment):
            raise UserError(faults[0])
        _settle_the_course(course, name)
        for folder in (assignment.solutions, assignment.folder):
            shutil.copytree(folder, course.root / folder.relative_to(draft.root))
    return course.assignment(name)


def _starter_sentences() -> dict[str, str]:
    """All that a student reads of the new assignment, so that it is in the course's language."""
    return {
        "handout": _(
            r"The weighted mean is $\sum w_i x_i / \sum w_i$. It has no value if the weights add "
            "up to 0."
        ),
        "returns": _(
            "Return the mean of the values, each counted by its weight. Both have shape (m,)."
        ),
        "raises": _("Raise ValueError if the weights add up to 0."),
        "three_values": _("The mean of 2, 4 and 9 with weights 1, 3 and 2."),
        "no_weight": _("Weights that add up to 0 raise ValueError."),
        "many_values": _("The mean of many values."),
        "plain_mean": _("You take the plain mean. Each value must count by its weight."),
        "no_error": _("Look at the weights before you divide by their sum."),
    }


def _require_free(course: Course, name: str) -> None:
    if not NAME.fullmatch(name):
        raise UserError(
            _(
                "{name!r} cannot name an assignment. Use up to 60 letters from A to Z and digits, "
                "with _ or - between them.",
                name=name,
            )
        )
    # Windows and macOS do not tell letter cases apart.
    for taken in (*course.assignments.glob("*"), *course.solutions.glob("*")):
        if taken.name.lower() == name.lower():
            raise UserError(_("{path} already exists. Choose another name.", path=taken))


def _settle_the_course(course: Course, name: str) -> None:
    """A course's first assignment is its default, and stays so when a second arrives."""
    settings = course.assignments / COURSE_SETTINGS_FILE
    if len(course.names) <= 1 and not settings.exists():
        default = next(iter(course.names), name)
        language = "" if course.names else language_setting()
        write_atomically(settings, f'default = "{default}"\n{language}')
