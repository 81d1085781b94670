"""nbgrader: its submitted/ folder, and writing scores to its gradebook."""

from collections.abc import Collection
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.ids import IdIndex, fold
from autograder.intake.lms.base import Lms
from autograder.intake.records import LmsIdentity, Student, Submission
from autograder.intake.times import set_time
from autograder.wording import _, message

# A written answer's cell has this before the question's id.
ANSWER_CELL = "answer-"
TIMESTAMP_FILE = "timestamp.txt"
COURSE_MARKS = {"source", "gradebook.db", "nbgrader_config.py"}


class Nbgrader(Lms):
    key = "nbgrader"

    def read_class(
        self, entries: dict[str, Entry], parent: str, survey: Survey
    ) -> list[Packed] | None:
        """submitted/<student>/<assignment>/, or the course folder around it."""
        if "submitted" in entries and entries.keys() & COURSE_MARKS:
            entries, parent = entries["submitted"].children, "submitted"
        wanted = _assignment_folders(list(entries.values()), parent, survey.names.assignment)
        if not wanted:
            return None
        handins, stamps = [], {}
        for entry in entries.values():
            work = next((child for name, child in entry.children.items() if name in wanted), None)
            if work is None:
                survey.set_aside(entry, message("It holds no folder {name}.", name=min(wanted)))
                continue
            student = Student(entry.name, lms=LmsIdentity(self.key, entry.name))
            handins.append(Packed(Submission(student, source=work.path), [work.as_item()]))
            if stamp := work.children.get(TIMESTAMP_FILE):
                stamps[stamp.members[0]] = handins[-1].submission
        for submission, text in zip(stamps.values(), survey.peek(list(stamps)), strict=True):
            set_time(submission, decode(text[:100]))
        return handins


def _assignment_folders(entries: list[Entry], parent: str, assignment: str) -> set[str]:
    """What the assignment's folder is called in each student's. Nothing, for another layout."""
    students = [entry for entry in entries if entry.is_folder]
    stamped = [_stamped_folders(student) for student in students]
    # One student's timestamp.txt must not change how a class is read.
    mostly_stamped = 2 * sum(map(bool, stamped)) > len(students)
    if not mostly_stamped and parent != "submitted":
        return set()
    names = {name for student in students for name in student.children}
    titled = {name for name in names if fold(name) == fold(assignment)}
    if titled or not mostly_stamped:
        return titled
    if len(others := set().union(*stamped)) > 1:
        raise UserError(
            _(
                "This nbgrader folder has no assignment {name!r}, but {others}. "
                "Rename the right one, or give --assignment.",
                name=assignment,
                others=", ".join(sorted(others)),
            )
        )
    return others


def _stamped_folders(student: Entry) -> set[str]:
    inside = student.depth + 1
    paths = (member.parts for member in student.members if member.parts[-1] == TIMESTAMP_FILE)
    return {parts[inside] for parts in paths if len(parts) == inside + 2}


class Points(NamedTuple):
    """What an assignment is worth. Exercises and questions go by their ids in nbgrader."""

    name: str
    exercises: dict[str, float]
    questions: dict[str, float]
    written: float


class Scores(NamedTuple):
    """What one student got, by the same ids."""

    student: Student
    time: datetime | None
    exercises: dict[str, float]
    questions: dict[str, float]
    earned: float | None  # in all, before the late penalty. None while written work is unmarked.
    late_penalty: float | None  # None leaves nbgrader's own as it is


def write_gradebook(path: Path, points: Points, scores: list[Scores]) -> list[tuple[Student, str]]:
    """Set the auto scores, all or none. Returns each cell whose manual score outranks ours."""
    # These take seconds to import, so nothing but this export may wait for them.
    from nbgrader import api
    from sqlalchemy import URL
    from sqlalchemy.exc import DatabaseError

    path.parent.mkdir(parents=True, exist_ok=True)
    url = URL.create("sqlite", database=str(path))
    try:
        _start_gradebook(api, url, path)
        with closing(api.Gradebook(url)) as gradebook:
            writer = GradebookWriter(api, gradebook, points)
            with gradebook.db.no_autoflush:
                manual = [(each.student, cell) for each in scores for cell in writer.write(each)]
            gradebook.db.commit()
    except DatabaseError as error:
        raise UserError(
            _(
                "Cannot write to {path}: {cause}. Give nbgrader's gradebook.db, close whatever "
                "has it open, and run `nbgrader db upgrade` if it is an old one.",
                path=path,
                cause=error.orig,
            )
        ) from error
    return manual


def _start_gradebook(api: Any, url: Any, path: Path) -> None:
    """Make a new gradebook's tables here: nbgrader would need the `alembic` command on the PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader import dbutil
    from sqlalchemy import NullPool, create_engine, inspect

    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not (tables := inspect(connection).get_table_names()):
            api.Base.metadata.create_all(connection)
            migrations = ScriptDirectory(dbutil.ALEMBIC_DIR)
            MigrationContext.configure(connection).stamp(migrations, "head")
        elif "submitted_assignment" not in tables:
            raise UserError(
                _("{path} is another program's database. Give nbgrader's gradebook.db.", path=path)
            )


class GradebookWriter:
    """Uses the tables directly. nbgrader's own calls commit one by one, too slowly for a class."""

    def __init__(self, api: Any, gradebook: Any, points: Points) -> None:
        self._api, self._db, self._points = api, gradebook.db, points
        self._assignment = assignment = self._find_or_add_assignment(gradebook.course_id)
        cells = {cell.name: cell for book in assignment.notebooks for cell in book.grade_cells}
        if absent := [name for name in points.exercises if name not in cells]:
            raise UserError(
                _(
                    "In this gradebook, {assignment} has no test cell {cell}. Generate it from "
                    "`autograder release --target nbgrader`, or give a new file as --out.",
                    assignment=points.name,
                    cell=absent[0],
                )
            )
        self._exercises = {name: cells[name] for name in points.exercises}
        self._answers = {
            name.removeprefix(ANSWER_CELL): cell
            for name, cell in cells.items()
            if name.startswith(ANSWER_CELL) and cell.max_score
        }
        self._students = IdIndex((student.id, student) for student in self._db.query(api.Student))
        self._submissions = {each.student_id: each for each in assignment.submissions}

    def _find_or_add_assignment(self, course_id: str) -> Any:
        api, db, points = self._api, self._db, self._points
        assignment = db.query(api.Assignment).filter_by(name=points.name).one_or_none()
        if assignment is None:
            db.add(assignment := api.Assignment(name=points.name, course_id=course_id))
        if not assignment.notebooks and not assignment.submissions:
            db.add(notebook := api.Notebook(name=points.name, assignment=assignment))
            cells = [(name, most, "code") for name, most in points.exercises.items()]
            # Results of version 0.1 know the written work's points, and not its questions.
            answers = points.questions or {"all": points.written}
            cells += [(ANSWER_CELL + id, most, "markdown") for id, most in answers.items() if most]
            for name, most, kind in cells:
                db.add(api.GradeCell(name=name, notebook=notebook, max_score=most, cell_type=kind))
            db.flush()
            db.expire_all()
        return assignment

    def write(self, scores: Scores) -> list[str]:
        """Returns the cells that have a manual score."""
        submission, by_cell = self._submission_of(scores), self._auto_scores(scores)
        grades = [g for book in submission.notebooks for g in book.grades if g.cell_id in by_cell]
        for grade in grades:
            grade.auto_score, grade.needs_manual_grade = by_cell[grade.cell_id], False
        if scores.late_penalty is not None:
            submission.notebooks[0].late_submission_penalty = scores.late_penalty
        return [grade.name for grade in grades if grade.manual_score is not None]

    def _submission_of(self, scores: Scores) -> Any:
        api, db, student = self._api, self._db, scores.student
        lms = student.lms
        own_id = lms.id if lms and lms.system == Nbgrader.key else student.id
        found = next(filter(None, map(self._students.find, (own_id, *student.aliases))), None)
        if found is None:
            db.add(found := api.Student(id=own_id, last_name=student.name or None))
        if found.id in self._submissions:
            return self._submissions[found.id]
        db.add(submission := api.SubmittedAssignment(assignment=self._assignment, student=found))
        if scores.time:
            submission.timestamp = scores.time.astimezone(UTC).replace(tzinfo=None)
        for notebook in self._assignment.notebooks:
            db.add(copy := api.SubmittedNotebook(notebook=notebook, assignment=submission))
            for cell in (*notebook.grade_cells, *notebook.task_cells):
                db.add(api.Grade(cell_id=cell.id, notebook=copy))
            for cell in (*notebook.solution_cells, *notebook.task_cells):
                db.add(api.Comment(cell_id=cell.id, notebook=copy))
        return submission

    def _auto_scores(self, scores: Scores) -> dict[str, float]:
        """By cell. They come to what the student earned."""
        points = self._points
        placed = [
            (cell, scores.exercises.get(name, 0), points.exercises[name])
            for name, cell in self._exercises.items()
        ]
        placed += [
            (cell, scores.questions[name], points.questions[name])
            for name, cell in self._answers.items()
            if name in scores.questions and points.questions.get(name)
        ]
        by_cell = {cell.id: score * cell.max_score / most for cell, score, most in placed}
        if scores.earned is not None:
            rest = round(scores.earned - sum(score for cell, score, most in placed), 2)
            takers = self._takers(by_cell)
            for cell in takers:
                share = cell.max_score / sum(taker.max_score for taker in takers)
                by_cell[cell.id] = round(by_cell.get(cell.id, 0) + rest * share, 6)
        return by_cell

    def _takers(self, scored: Collection[str]) -> list[Any]:
        """The cells that share an adjustment, which has no cell of its own."""
        answers = list(self._answers.values()) if self._points.written else []
        unmarked = [cell for cell in answers if cell.id not in scored]
        return unmarked or answers or list(self._exercises.values())
