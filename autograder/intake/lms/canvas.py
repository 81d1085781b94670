"""Canvas: the names in its download, its gradebook, and what it takes back."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from autograder.course.errors import UserError
from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.ids import fold
from autograder.intake.lms.base import (
    GradeColumn,
    SheetLms,
    Upload,
    by_student,
    checked_maximum,
    packed_from,
)
from autograder.intake.names import DATE, WORK_WORDS, NameReader, split_suffix
from autograder.intake.people import Columns, Person
from autograder.intake.records import LmsIdentity, Student
from autograder.intake.sheets import Line, Sheet
from autograder.wording import N_, _, message

# <name>[_LATE]_<user>_<attachment>_<file>. A group's has the group's name and one member's id.
NAME = re.compile(
    r"(?P<label>(?:(?P<anonymous>(?:LATE_)?anon)_(?P<token>[^\W_]+)"
    r"|(?P<name>[^A-Z\s+]*?)(?P<late>_LATE)?_(?P<user>\d+))"
    r"_(?P<attachment>\d+|text(?=\.html$)|link(?=\.html$)))(?:_(?P<file>.+)|(?<!\d)\.html)"
)
# A second upload of lab.v2.py is lab-1.v2.py, and the ninth gets a UUID there.
SECOND_UPLOAD = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.|$)")
# The columns that say who is who, folded, in the order that the import wants.
IDENTITY_TITLES = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid"),
    *("integrationid", "rootaccount", "section"),
)
TEST_STUDENT = ("studenttest", "teststudent", "学生测试", "测试学生")
MAX_CHOICES = 20


class Canvas(SheetLms):
    key, title = "canvas", "Canvas"
    numbers_its_users = shows_its_numbers = takes_stale_cells = True
    wrong_sheet = N_(
        "{path} is not the gradebook that Canvas exports, with the columns Student, ID and "
        "Section. Download that."
    )
    out_of_range = N_(
        "Out of range: {student} has {grade} of {maximum}. Canvas will take it as it is."
    )

    def read_name(self, entry: Entry) -> Upload | None:
        if entry.is_folder or not (found := NAME.fullmatch(entry.name)):
            return None
        user, person = found["user"] or f"anon_{found['token']}", found["name"] or ""
        late = bool(found["late"]) or found["anonymous"] == "LATE_anon"
        if not found["file"]:  # a text entry or a link
            return Upload(entry, LmsIdentity(self.key, user), person, "entry.html", late=late)
        identity = LmsIdentity(self.key, user, found["label"])
        return Upload(entry, identity, person, found["file"], int(found["attachment"]), late=late)

    def genuine(self, uploads: list[Upload], names: NameReader) -> list[Upload]:
        """Names that students typed, such as lab_3_2021001_Li.zip, fit the pattern too."""
        uploads = [upload for upload in uploads if not _names_two_students(upload, names)]
        if _one_user_made_every_archive(uploads):
            return []
        like_work = {
            person for person in {u.person for u in uploads} if WORK_WORDS.fullmatch(person)
        }
        typed = like_work - _group_names([u for u in uploads if u.person in like_work])
        return [upload for upload in uploads if upload.person not in typed]

    def pack(self, uploads: list[Upload], survey: Survey) -> list[Packed]:
        return [_latest_uploads(theirs, survey) for theirs in by_student(uploads)]

    def owns(self, columns: Columns) -> bool:
        sheet, titles = columns.sheet, set(columns.sheet.titles)
        if not {"id", "section"} <= titles:
            return False
        if "student" in titles:
            return True
        # An instructor's own list may split names too, but it has no line of points.
        ids = sheet.column("ID")
        has_points = any(not line[ids] for line in sheet.rows[:1])
        return {"lastname", "firstname"} <= titles and (has_points or "sisloginid" in titles)

    def people(self, columns: Columns) -> list[Person]:
        sheet, ids = columns.sheet, columns.sheet.column("ID")
        people = [
            columns.person(line, LmsIdentity(self.key, user))
            for line in sheet.rows
            if (user := sheet.identifier(line, ids))
        ]
        return [p for p in people if p.number or fold(p.student.name) not in TEST_STUDENT]

    def grade_column(
        self, sheet: Sheet, lines: list[Line], chosen: str | None, titles: Sequence[str]
    ) -> GradeColumn:
        column = _column_titled(sheet, [chosen] if chosen else titles)
        ids = sheet.column("ID")
        nobodys = [line for line in sheet.rows if not line[ids] and line[column]]
        if any("readonly" in fold(line[column]) for line in nobodys):
            title = sheet.header[column].strip()
            raise UserError(
                _("Canvas works out {title!r} itself. Give another --column.", title=title)
            )
        # In any language, Points Possible is the line of numbers that belongs to no student.
        titled = [line for line in nobodys if "pointspossible" in map(fold, line.cells)]
        points = titled or [line for line in nobodys if line[column][0].isdigit()]
        maximum = checked_maximum(sheet, sheet.number(points[0], column)) if points else None
        return GradeColumn(column, maximum)

    def uploaded_columns(self, sheet: Sheet, grades: int) -> list[int]:
        """Canvas takes any cell that differs as a change, so a stale column would undo grades."""
        return [*sheet.columns(*IDENTITY_TITLES), grades]

    def is_locked(self, sheet: Sheet, line: Line, grades: int) -> bool:
        return fold(line[grades]) in ("ex", "excused")

    def feedback_name(self, student: Student, person: Person, file: str) -> str | None:
        lms = student.lms
        return f"{lms.label}_{file}" if lms and lms.system == self.key and lms.label else None

    def advice(self, *, late_penalty: bool, unplaced_pages: int) -> list[str]:
        lines = []
        if unplaced_pages:
            lines.append(
                _(
                    "Feedback pages named by id: {count}. Canvas takes back only those whose "
                    "hand-in came in its own download.",
                    count=unplaced_pages,
                )
            )
        if late_penalty:
            lines.append(
                _(
                    "These grades have the late penalty taken off. If Canvas's own late policy "
                    "is on for this course, it would deduct again: turn it off before you import."
                )
            )
        return lines


def _names_two_students(upload: Upload, names: NameReader) -> bool:
    """As pair_2021001_2021002_lab.py does."""
    return names.is_on_roster(str(upload.attempt)) and bool(names.partners(upload.identity.label))


def _one_user_made_every_archive(uploads: list[Upload]) -> bool:
    """Then the "name" and the short "id" are the assignment's, as in regression_3_<number>_."""
    if len({upload.person for upload in uploads}) != 1 or not uploads[0].person:
        return False
    whole = {u.attempt for u in uploads if u.entry.holds_files or u.file.endswith(".ipynb")}
    stems = {split_suffix(_first_name(upload.file))[0] for upload in uploads}
    return len(whole) > 1 and len(stems) > 1 and all(len(u.identity.id) < 5 for u in uploads)


def _group_names(uploads: list[Upload]) -> set[str]:
    """Of names such as project1, those that go with one user each, as a group's do."""
    pairs = {(upload.person, upload.identity.id) for upload in uploads}
    names, users = Counter(name for name, user in pairs), Counter(user for name, user in pairs)
    groups = {name: user for name, user in pairs if names[name] == users[user] == 1}
    # With no other group beside it, lab_3_ and lab_2027_ are an assignment's number and a year.
    return {
        name
        for name, user in groups.items()
        if len(groups) > 1 or (len(user) > 2 and not DATE.fullmatch(user))
    }


@lru_cache(maxsize=256)
def _first_name(file: str) -> str:
    """What a file was called, if Canvas renamed it for being uploaded twice."""
    return SECOND_UPLOAD.sub("", file, count=1)


def _latest_uploads(uploads: list[Upload], survey: Survey) -> Packed:
    """One student's files, less each that a later upload replaces."""
    by_name = defaultdict(list)
    for upload in uploads:
        by_name[_first_name(upload.file)].append(upload)
    kept: list[Upload] = []
    replaced: list[Upload] = []
    for name, alike in by_name.items():
        if len(alike) == 1 or _are_versions(name, alike, survey):
            kept.append(replace(alike[-1], file=name))
            replaced += alike[:-1]
        else:
            kept += alike
    packed = packed_from(sorted(kept, key=lambda upload: upload.attempt))
    packed.submission.attempt = uploads[-1].attempt
    packed.submission.late = any(upload.late for upload in uploads)
    packed.submission.notes += [
        message("{name} was left out for a later upload.", name=upload.entry.name)
        for upload in replaced
    ]
    return packed


def _are_versions(name: str, uploads: list[Upload], survey: Survey) -> bool:
    """lab-1.py and lab-2.py may be two uploads of lab.py, or two parts of the work."""
    files = {upload.file for upload in uploads}
    if len(files) == 1 or name in files or survey.names.is_exercise(split_suffix(name)[0]):
        return True
    *earlier, latest = survey.exercises_in([upload.entry for upload in uploads])
    return all(defined and defined <= latest for defined in earlier)


def _column_titled(sheet: Sheet, titles: Sequence[str]) -> int:
    """An assignment's column. In an export, its id follows the title in brackets."""
    columns = {
        place: sheet.header[place].strip()
        for place, title in enumerate(sheet.titles)
        if title not in ("", "notes", *IDENTITY_TITLES)
    }
    wanted = set(map(fold, titles))
    found = [place for place, title in columns.items() if title in titles] or [
        place
        for place, title in columns.items()
        if wanted & {fold(title), fold(re.sub(r"[(（]\d+[)）]$", "", title))}
    ]
    if len(found) == 1:
        return found[0]
    if found:
        fault = N_(
            "{path} has several columns titled {title!r}. Give --column with one of: {choices}."
        )
    elif columns:
        fault = N_("{path} has no column titled {title!r}. Give --column with one of: {choices}.")
    else:
        fault = N_("{path} has no column titled {title!r}. Make the assignment in Canvas first.")
    choices = "; ".join(columns[place] for place in (found or list(columns))[:MAX_CHOICES])
    raise UserError(_(fault, path=sheet.path, title=titles[0], choices=choices))
