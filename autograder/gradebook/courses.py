"""Which course a class is graded with. Results remember theirs, and no other is used unasked."""

import os
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment, Course, carried_course, find_course
from autograder.gradebook.digests import digest_of
from autograder.gradebook.records import CourseRecord, Gradebook
from autograder.wording import _


def record_course(assignment: Assignment, results: Path) -> CourseRecord:
    root = assignment.course.root
    try:
        relative = Path(os.path.relpath(root, results.resolve())).as_posix()
    except ValueError:
        # Windows has no path from one drive to another.
        relative = ""
    seed = _seed_digest(assignment.course, assignment.name)
    return CourseRecord(str(root), relative, seed, carried=assignment.course == carried_course())


def course_of(results: Path, book: Gradebook | None, given: Path | None) -> Course:
    """The course in `given`, else the one that graded `book`, else the nearest."""
    nearest = find_course(given)
    if given is not None or book is None:
        return nearest
    if book.course is None:
        _check_unrecorded(nearest, book, results)
        return nearest
    if book.course.carried:
        return _carried(nearest, results)
    for course in _places(book.course, results, nearest):
        if _seed_digest(course, book.assignment) == book.course.seed_digest and course.names:
            return course
    raise UserError(
        _(
            "{results} was graded with the course in {path}, which has moved or has a new seed. "
            "Name the course with --course.",
            results=results,
            path=book.course.path,
        )
    )


def _places(record: CourseRecord, results: Path, nearest: Course) -> list[Course]:
    """Where the course may be now, the likeliest first."""
    places = [Course(Path(record.path))]
    if record.relative_path:
        moved = Course((results.resolve() / record.relative_path).resolve())
        # Results inside a course belong to that copy of it, even if the original still exists.
        inside = set(Path(record.relative_path).parts) == {".."}
        places.insert(0 if inside else 1, moved)
    # A copy of the carried course has its seed, and other settings.
    return places if nearest == carried_course() else [*places, nearest]


def _carried(nearest: Course, results: Path) -> Course:
    if nearest != carried_course():
        raise UserError(
            _(
                "{results} was graded with the course that comes with autograder, not with the "
                "one here. Choose with --course {nearest} or --course {carried}.",
                results=results,
                nearest=nearest.root,
                carried=carried_course().root,
            )
        )
    return nearest


def _check_unrecorded(course: Course, book: Gradebook, results: Path) -> None:
    """Version 0.1 stored no course, so the nearest is taken only if it has the same rules."""
    if book.assignment in course.names:
        settings = course.assignment(book.assignment).settings
        points = {exercise.name: exercise.points for exercise in settings.exercises}
        rules = (settings.title, points, settings.written_points, settings.late)
        if rules == (book.title, book.exercises, book.written_points, book.late):
            return
    raise UserError(
        _(
            "{results} was graded with other points or another late rule than those of the course "
            "in {path}. Name the right course with --course.",
            results=results,
            path=course.root,
        )
    )


def _seed_digest(course: Course, assignment: str) -> str:
    seed = course.solutions / assignment / "seed.txt"
    return digest_of(seed.read_bytes().strip()) if seed.is_file() else ""
