"""Start an instructor's own course from the one that this package carries."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import COURSE_SETTINGS_FILE, Assignment, Course, carried_course
from autograder.publishing.build import reseed
from autograder.publishing.contents import files_under, template
from autograder.wording import SOURCE_LANGUAGE, _, language

FOLDERS = ["assignments", "solutions", "data", "report_template", "examples"]
SEEDS_TRIED = 3
ASSIGNMENTS_AT_ONCE = 2


def start_course(folder: Path) -> None:
    """Copy the course to `folder`, with new seeds. A failure leaves `folder` as it was."""
    if folder.exists() and (folder.is_file() or any(p.name != ".git" for p in folder.iterdir())):
        raise UserError(
            _("{folder} already exists and is not empty. Name a new folder.", folder=folder)
        )
    carried = carried_course().root
    files = files_under(carried, *FOLDERS) | {
        "README.md": template("course/README.md"),
        ".gitignore": template("course/gitignore"),
        ".gitattributes": template("gitattributes"),
    }
    files[f"assignments/{COURSE_SETTINGS_FILE}"] += language_setting().encode()
    with tempfile.TemporaryDirectory() as scratch:
        course = Course(Path(scratch, "course").resolve())
        for name, content in files.items():
            (course.root / name).parent.mkdir(parents=True, exist_ok=True)
            (course.root / name).write_bytes(content)
        # While one assignment waits for its children, another has the use of this process.
        with ThreadPoolExecutor(ASSIGNMENTS_AT_ONCE) as pool:
            list(pool.map(_give_a_seed, map(course.assignment, course.names)))
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(course.root, folder, ignore=ignore, dirs_exist_ok=True)


def language_setting() -> str:
    """The line that makes a new course speak the language that it was started in."""
    return "" if language() == SOURCE_LANGUAGE else f'language = "{language()}"\n'


def _give_a_seed(assignment: Assignment) -> None:
    # A seed may draw inputs on which two mistakes look alike.
    for _attempt in range(SEEDS_TRIED):
        if not (faults := reseed(assignment)):
            return
    raise UserError(
        _(
            "{name} is not sound with a new seed, so nothing was written: {fault}",
            name=assignment.name,
            fault=faults[0],
        )
    )
