"""The class as a whole: progress, the markers and their files, and undo."""

import statistics
from collections import Counter
from dataclasses import dataclass

from flask import Blueprint, Response, jsonify, render_template, request

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.writeup import Question
from autograder.gradebook.markers import MARKS_FOLDER, log
from autograder.gradebook.markers.records import Action, Decision, Mark
from autograder.gradebook.results import open_results
from autograder.marking_page.desk import Desk, key_of
from autograder.marking_page.view import View, saved, view
from autograder.wording import _, ngettext

screens = Blueprint("overview", __name__)


@dataclass
class Progress:
    question: Question
    marked: int
    in_doubt: int
    mean: float | None


@screens.get("/")
def show() -> str:
    seen_as = view()
    return render_template(
        "overview.html",
        progress=[_progress(seen_as, question) for question in seen_as.desk.book.questions],
        warnings=warnings(seen_as.desk),
        totals=sum(row.total is not None for row in seen_as.rows),
    )


def _progress(seen_as: View, question: Question) -> Progress:
    answers = [seen_as.desk.answer(paper, question.id) for paper in seen_as.papers]
    marks = [a.leading.points or 0 for a in answers if a.leading and a.state == "marked"]
    in_doubt = sum(answer.doubt is not None for answer in answers)
    return Progress(question, len(marks), in_doubt, statistics.fmean(marks) if marks else None)


def warnings(desk: Desk) -> list[str]:
    found = list(map(str, [*desk.adjustments.warnings, *desk.entries.warnings]))
    if desk.assignment and _current_questions(desk) not in (None, desk.book.questions):
        found.append(
            _(
                "The questions in assignment.toml have changed since these results were graded. "
                "Run `grade` again to mark with the new ones."
            )
        )
    return found


def _current_questions(desk: Desk) -> tuple[Question, ...] | None:
    try:
        assert desk.assignment
        return desk.assignment.course.assignment(desk.assignment.name).settings.questions
    except UserError:
        # The file is being edited, and `grade` will say what is wrong with it.
        return None


@screens.get("/revision")
def revision() -> Response:
    """An open page asks this every few seconds, and says which answer it shows."""
    desk = view().desk
    if row := desk.rows_by_key.get(request.args.get("key", "")):
        desk.presence.announce(desk.marker, row.id, request.args.get("question", ""))
    return jsonify(revision=desk.revision)


@screens.post("/publish")
def publish() -> Response:
    with open_results(view().desk.store.folder):
        return saved(said=_("grades.csv and the students' pages are up to date."))


@screens.post("/undo")
def undo() -> Response:
    seen_as = view()
    return saved(_place_of(seen_as, seen_as.desk.pen.undo()), _("Your last change is undone."))


def _place_of(seen_as: View, action: Action) -> str:
    """The screen that shows what an action changed."""
    desk, value = seen_as.desk, action.changes[-1].value
    row = next(filter(None, map(desk.rows.get, desk.entries.history.students_of(action))), None)
    if row and isinstance(value, Decision):
        return seen_as.student_url(row)
    if row and isinstance(value, Mark) and row.id in desk.paper_of:
        return seen_as.answer_url(desk.paper_of[row.id], value.question)
    return ""


@screens.get("/markers")
def markers() -> str:
    seen_as, desk = view(), view().desk
    answers = [
        (paper, question, desk.answer(paper, question))
        for question in desk.entries.questions
        for paper in seen_as.papers
    ]
    opinions = [opinion for _paper, _question, answer in answers for opinion in answer.opinions]
    return render_template(
        "markers.html",
        counts=Counter(o.statement.marker for o in opinions if o.points is not None),
        times=sorted(desk.entries.history.latest_times.items()),
        doubts=[(paper, question, a) for paper, question, a in answers if a.doubt],
        own_file=desk.entries.log.file_of(desk.marker).relative_to(desk.store.folder).as_posix(),
        warnings=list(map(str, desk.entries.warnings)),
    )


@screens.get("/markers/download")
def download() -> Response:
    """Every marker's actions, so that the file lacks no rubric item that its marks use."""
    entries = view().desk.entries
    response = Response(log.encode(list(entries.history.actions.values())))
    response.mimetype = "application/octet-stream"
    name = f"all-marks-{key_of(''.join(entries.history.actions))[:6]}{log.SUFFIX}"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


@screens.post("/markers/merge")
def merge() -> Response:
    desk = view().desk
    parsed = log.parse(request.files["file"].read(), desk.book.assignment)
    if parsed.foreign:
        raise UserError(
            _("That file holds marks for the assignment {name}.", name=parsed.foreign[:100])
        )
    if parsed.damaged or not parsed.actions:
        raise UserError(_("That is not a marker's file, or it is damaged. Nothing was merged."))
    known = desk.entries.history.actions
    new = [action for action in parsed.actions.values() if action.id not in known]
    if not new:
        return saved(said=_("Everything in that file is already here."))
    name = f"merged-{key_of(''.join(action.id for action in new))}{log.SUFFIX}"
    write_atomically(desk.store.folder / MARKS_FOLDER / name, log.encode(new))
    return saved(said=ngettext("Merged {count} change.", "Merged {count} changes.", len(new)))
