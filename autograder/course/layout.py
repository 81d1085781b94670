"""Where a course and its assignments keep their files."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import read_toml
from autograder.course.settings import Settings, Table
from autograder.wording import SOURCE_LANGUAGE, _, languages, use_language

ENGINE = Path(__file__).resolve().parents[1]
SETTINGS_FILE = "assignment.toml"
COURSE_SETTINGS_FILE = "course.toml"
# In an assignment's folder, and in that of its solutions, this holds a CODE.po for each language.
TRANSLATIONS = "translations"


class CourseSettings(Table, frozen=True):
    default: str = ""
    language: str = SOURCE_LANGUAGE


@dataclass(frozen=True)
class Course:
    root: Path

    @property
    def assignments(self) -> Path:
        return self.root / "assignments"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def report_template(self) -> Path:
        return self.root / "report_template"

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.assignments.glob(f"*/{SETTINGS_FILE}"))

    @property
    def settings(self) -> CourseSettings:
        path = self.assignments / COURSE_SETTINGS_FILE
        return read_toml(path, CourseSettings) if path.is_file() else CourseSettings()

    def use_wording(self, language: str | None = None) -> None:
        """Word all that follows in `language`, by default the course's, with its translations."""
        code = language_code(language or self.settings.language)
        folders = (self.assignments, self.solutions)
        translated = [self.data, *(top / name for top in folders for name in self.names)]
        use_language(code, [folder / TRANSLATIONS for folder in translated])

    def assignment(self, name: str | None = None, path: Path | None = None) -> "Assignment":
        """The assignment called `name`, else the one that `path` is in, else the default."""
        name = name or self._name_around(path or Path.cwd()) or self._default_name()
        if name not in self.names:
            raise UserError(
                _(
                    "{course} has no assignment {name!r}. Choose from: {names}.",
                    course=self.root,
                    name=name,
                    names=", ".join(self.names) or "-",
                )
            )
        return Assignment(self, name, read_toml(self.assignments / name / SETTINGS_FILE, Settings))

    def _name_around(self, path: Path) -> str | None:
        path, names = path.resolve(), self.names
        for folder in (path, *path.parents):
            in_course = folder.parent in (self.assignments, self.solutions)
            if folder.name in names and (in_course or (folder / SETTINGS_FILE).is_file()):
                return folder.name
        return None

    def _default_name(self) -> str:
        if default := self.settings.default:
            return default
        if len(self.names) != 1:
            raise UserError(
                _("Name an assignment with --assignment: {names}.", names=", ".join(self.names))
            )
        return self.names[0]


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    settings: Settings

    @property
    def folder(self) -> Path:
        """All that a student sees."""
        return self.course.assignments / self.name

    @property
    def solutions(self) -> Path:
        """All that is secret. A student's release has no such folder."""
        return self.course.solutions / self.name

    def checks_file(self, *, hidden: bool) -> Path:
        return self.solutions / "test_hidden.py" if hidden else self.folder / "test_public.py"

    def key_file(self, *, hidden: bool) -> Path:
        return (self.solutions if hidden else self.folder) / "key.json"

    @property
    def seed_file(self) -> Path:
        return self.solutions / "seed.txt"


def language_code(typed: str) -> str:
    """The language that a person means by `zh`, `ZH` or `zh_CN`."""
    spelling = typed.strip().lower().replace("-", "_")
    known = {code.lower(): code for code in languages()}
    if code := known.get(spelling) or known.get(spelling.partition("_")[0]):
        return code
    raise UserError(
        _(
            "There is no language {typed!r}. Choose from: {codes}.",
            typed=typed,
            codes=", ".join(known.values()),
        )
    )


def carried_course() -> Course:
    """The course inside the installed package, or around it in a checkout or a release."""
    packed = ENGINE / "_course"
    return Course(packed if packed.is_dir() else ENGINE.parent)


def find_course(folder: Path | None = None) -> Course:
    """The course in `folder`, else the nearest at or above here, else the carried one."""
    if folder is not None:
        if not (course := Course(folder.resolve())).names:
            raise UserError(
                _(
                    "{folder} is not a course: it has no assignments/<name>/assignment.toml. "
                    "Make one with `autograder init`.",
                    folder=folder,
                )
            )
        return course
    here = Path.cwd().resolve()
    nearest = (course for course in map(Course, (here, *here.parents)) if course.names)
    return next(nearest, carried_course())
