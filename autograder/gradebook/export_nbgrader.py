"""Writing scores to nbgrader's gradebook. Only auto scores are set, so manual ones stand."""

import re
from contextlib import closing
from datetime import UTC
from pathlib import Path
from typing import Any

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil
from sqlalchemy import URL, NullPool, create_engine, inspect
from sqlalchemy.exc import DatabaseError

from autograder.course.errors import UserError
from autograder.gradebook.export import left_out, who
from autograder.gradebook.records import Gradebook, Row
from autograder.intake.submission import IdIndex

WRITTEN_CELL = "answer-"


def export_nbgrader(book: Gradebook, out: Path) -> list[str]:
    """All or nothing. Returns what to tell the instructor."""
    path = out / "gradebook.db" if out.is_dir() else out
    # Written work that is still unmarked may be marked in nbgrader.
    rows = [row for row in book.rows if row.total is not None or row.status == "unmarked"]
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        _prepare(path)
        with closing(api.Gradebook(URL.create("sqlite", database=str(path)))) as gradebook:
            remarks = _write(gradebook, book, rows)
            gradebook.db.commit()
    except DatabaseError as error:
        raise UserError(
            f"Cannot write to {path}: {error.orig}. Give nbgrader's gradebook.db, close "
            "whatever has it open, and run `nbgrader db upgrade` if it is an old one."
        ) from error
    others = (row for row in book.rows if row.total is None and row.status != "unmarked")
    return [f"Wrote to {path}, with students: {len(rows)}.", *remarks, *left_out(others)]


def _prepare(path: Path) -> None:
    """Start a new gradebook here: nbgrader would need the `alembic` command on the PATH."""
    engine = create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool)
    with engine.begin() as connection:
        if not (tables := inspect(connection).get_table_names()):
            api.Base.metadata.create_all(connection)
            migrations = ScriptDirectory(dbutil.ALEMBIC_DIR)
            MigrationContext.configure(connection).stamp(migrations, "head")
        elif "submitted_assignment" not in tables:
            raise UserError(f"{path} is another program's database. Give nbgrader's gradebook.db.")


def _write(gradebook: Any, book: Gradebook, rows: list[Row]) -> list[str]:
    # nbgrader's own update_or_create calls commit one by one, which a class cannot wait for.
    db = gradebook.db
    assignment = _assignment(gradebook, book)
    cells = [cell for notebook in assignment.notebooks for cell in notebook.grade_cells]
    by_name = {_unescaped(cell.name, book): cell for cell in cells}
    if absent := [name for name in book.exercises if name not in by_name]:
        raise UserError(
            f"In this gradebook, {book.assignment} has no test cell {absent[0]}. Generate it from "
            "`autograder release --target nbgrader`, or give a new file as --out."
        )
    exercises = {name: by_name[name] for name in book.exercises}
    written = [cell for cell in cells if cell.name.startswith(WRITTEN_CELL) and cell.max_score]
    students = IdIndex((student.id, student) for student in db.query(api.Student))
    submissions = {submission.student_id: submission for submission in assignment.submissions}
    remarks = []
    with db.no_autoflush:
        for row in rows:
            own_id = (
                row.student.lms.id
                if row.student.lms and row.student.lms.system == "nbgrader"
                else row.id
            )
            student = next(filter(None, map(students.find, (own_id, *row.student.aliases))), None)
            if student is None:
                db.add(student := api.Student(id=own_id, last_name=row.student.name or None))
            submission = submissions.get(student.id) or _submit(db, assignment, student, row)
            scores = _scores(row, book, exercises, written)
            for notebook in submission.notebooks:
                for grade in notebook.grades:
                    if grade.cell_id not in scores:
                        continue
                    grade.auto_score, grade.needs_manual_grade = scores[grade.cell_id], False
                    if grade.manual_score is not None:
                        remarks.append(f"Kept: the manual score of {who(row)} for {grade.name}.")
            if row.late_penalty or book.late.has_penalty:
                submission.notebooks[0].late_submission_penalty = row.late_penalty
            if row.total is None:
                remarks.append(f"Unmarked: the written work of {who(row)} is left for nbgrader.")
    return remarks


def _unescaped(cell: str, book: Gradebook) -> str:
    """A release writes each letter of an exercise's name beyond ASCII as _<hex>."""
    patterns = ((name, re.sub(r"[^ -~]", "_[0-9a-f]+", name)) for name in book.exercises)
    return next((name for name, pattern in patterns if re.fullmatch(pattern, cell)), cell)


def _assignment(gradebook: Any, book: Gradebook) -> Any:
    db = gradebook.db
    assignment = db.query(api.Assignment).filter_by(name=book.assignment).one_or_none()
    if assignment is None:
        db.add(assignment := api.Assignment(name=book.assignment, course_id=gradebook.course_id))
    if not assignment.notebooks and not assignment.submissions:
        db.add(notebook := api.Notebook(name=book.assignment, assignment=assignment))
        cells = [(name, points, "code") for name, points in book.exercises.items()]
        if book.written_points:
            cells.append((f"{WRITTEN_CELL}all", book.written_points, "markdown"))
        for name, points, kind in cells:
            db.add(api.GradeCell(name=name, notebook=notebook, max_score=points, cell_type=kind))
        db.flush()
        db.expire_all()
    return assignment


def _submit(db: Any, assignment: Any, student: Any, row: Row) -> Any:
    time = row.time.astimezone(UTC).replace(tzinfo=None) if row.time else None
    db.add(submission := api.SubmittedAssignment(assignment=assignment, student=student))
    submission.timestamp = time
    for notebook in assignment.notebooks:
        db.add(copy := api.SubmittedNotebook(notebook=notebook, assignment=submission))
        for cell in (*notebook.grade_cells, *notebook.task_cells):
            db.add(api.Grade(cell_id=cell.id, notebook=copy))
        for cell in (*notebook.solution_cells, *notebook.task_cells):
            db.add(api.Comment(cell_id=cell.id, notebook=copy))
    return submission


def _scores(
    row: Row, book: Gradebook, exercises: dict[str, Any], written: list[Any]
) -> dict[str, float]:
    """Auto scores by cell, which with the late penalty come to our total."""
    earned = {name: row.exercises[name].score if name in row.exercises else 0 for name in exercises}
    scores = {
        cell.id: earned[name] * cell.max_score / book.exercises[name]
        for name, cell in exercises.items()
    }
    if row.total is not None:
        # An adjustment has no cell of its own: the written answers share it, else the exercises.
        rest = round(row.total + row.late_penalty - sum(earned.values()), 2)
        takers = written if written and book.written_points else list(exercises.values())
        for cell in takers:
            share = cell.max_score / sum(taker.max_score for taker in takers)
            scores[cell.id] = round(scores.get(cell.id, 0) + rest * share, 6)
    return scores
