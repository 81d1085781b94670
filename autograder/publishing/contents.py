"""What a release may hold. Nothing goes out unless it is listed here or by its target."""

import importlib.metadata
import re
from pathlib import Path

import polib

from autograder.checking.dialect import ADVICE_FILE
from autograder.checking.keys import read_key, released_key
from autograder.course.datasets import Datasets
from autograder.course.errors import UserError
from autograder.course.layout import (
    COURSE_SETTINGS_FILE,
    ENGINE,
    SETTINGS_FILE,
    TRANSLATIONS,
    Assignment,
)
from autograder.publishing.texts import data_notes
from autograder.publishing.translation import translated_prose
from autograder.wording import CATALOGUES, SOURCE_LANGUAGE, _, language

# A relative path, with forward slashes, and its content.
Files = dict[str, bytes]

ENGINE_PARTS = [
    *["__init__.py", "__main__.py", "student.py"],
    *["wording", "course", "protocol", "runtimes", "languages", "marking", "feedback"],
    *["live", "checking", "report", "platforms"],
    *[f"cli/{name}.py" for name in ("__init__", "options", "check", "report", "submit")],
]

CHECKING = ["chardet", "msgspec", "numpy", "polib", "psutil", "pytest"]
# A hand-in that uses these must get the same score everywhere.
SCIENTIFIC = ["matplotlib", "pandas", "scikit-learn"]
LIBRARIES = [*CHECKING, *SCIENTIFIC]
STUDENT_TOOLS = ["pillow", "typst", "watchfiles"]
SANDBOX = ["py-landlock", "pyseccomp"]


def files_under(root: Path, *parts: str) -> Files:
    """The files at or below each of `parts`, without caches and hidden files."""
    found = (path for part in parts for path in [root / part, *(root / part).rglob("*")])
    named = {path.relative_to(root).as_posix(): path for path in found if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in sorted(named.items())
        if not re.search(r"(^|/)(\.|__pycache__/)", name)
    }


def inside(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def template(path: str, /, **values: str) -> bytes:
    """A file of templates/, with each `@name@` filled in. Markdown is in the current language."""
    text = (Path(__file__).parent / "templates" / path).read_text("utf-8")
    if path.endswith(".md"):
        text = translated_prose(text, _)
    return re.sub(r"@([a-z_]+)@", lambda found: values[found[1]], text).encode()


def requirements(*names: str) -> list[str]:
    """This package's own requirement for each of `names`."""
    try:
        required = importlib.metadata.requires("linreg-autograder") or []
    except importlib.metadata.PackageNotFoundError as error:
        raise UserError(
            _("Install the package first: run `pip install -e .` in its folder.")
        ) from error
    by_name = {re.split(r"[^\w-]", line)[0]: line for line in required if "extra ==" not in line}
    return [by_name.get(name, name) for name in sorted(names)]


def requirements_file(*names: str) -> bytes:
    return "".join(f"{line}\n" for line in requirements(*names)).encode()


def checker(assignment: Assignment) -> Files:
    """The smallest course that runs the public checks: engine, settings, checks, key and data."""
    course = assignment.course
    datasets = Datasets(course)
    live = read_key(assignment, hidden=False).live
    public = [
        *(course.root / name for name in (live.files if live else ())),
        assignment.folder / SETTINGS_FILE,
        assignment.checks_file(hidden=False),
        assignment.folder / TRANSLATIONS,
        *assignment.folder.glob(f"*/{ADVICE_FILE}"),
        course.data / "datasets.toml",
        *(path for name in datasets.listed for path in datasets.paths(name)),
    ]
    notes = translated_prose(data_notes(course))
    return {
        **({"data/README.md": notes.encode()} if notes else {}),
        **inside("autograder", files_under(ENGINE, *ENGINE_PARTS)),
        "autograder/LICENSE": template("LICENSE"),
        **_language_files(),
        assignment.key_file(hidden=False).relative_to(course.root).as_posix(): released_key(
            assignment
        ),
        **files_under(course.root, *(str(path.relative_to(course.root)) for path in public)),
    }


def _language_files() -> Files:
    """What makes a release speak the current language with no --lang."""
    if language() == SOURCE_LANGUAGE:
        return {}
    files = {f"assignments/{COURSE_SETTINGS_FILE}": f'language = "{language()}"\n'.encode()}
    if (sentences := CATALOGUES / language() / "student.po").is_file():
        files["autograder/student.mo"] = polib.pofile(str(sentences)).to_binary()
    return files


def hidden_key(assignment: Assignment) -> Files:
    """The hidden key, and the translations of its checks' sentences."""
    root = assignment.course.root
    secret = [assignment.key_file(hidden=True), assignment.solutions / TRANSLATIONS]
    return files_under(root, *(str(path.relative_to(root)) for path in secret))


def report_template(assignment: Assignment) -> Files:
    """The template, without what is named after another assignment."""
    course = assignment.course
    # One that is still being written may have only its solutions so far.
    others = {*course.names, *(path.name for path in course.solutions.iterdir())} - {
        assignment.name
    }
    return {
        name: content
        for name, content in files_under(course.root, course.report_template.name).items()
        if not others & set(re.split(r"[/.]", name))
    }
