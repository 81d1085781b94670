"""The screen on which one answer is marked."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.course.errors import UserError
from autograder.course.writeup import Question
from autograder.gradebook.markers.pen import Draft, blank_item, fits
from autograder.gradebook.markers.rubric import Rubric, RubricEntry, score
from autograder.gradebook.markers.standing import AnswerStanding, Opinion
from autograder.gradebook.records import Row
from autograder.languages.handin import walk
from autograder.marking_page.desk import Desk, Paper, key_of
from autograder.marking_page.view import View, saved, typed_number, typed_text, view
from autograder.report.answers import written_answers
from autograder.report.pictures import Picture
from autograder.wording import _

screens = Blueprint("answers", __name__)


class Stop(NamedTuple):
    """One answer, as a place in the order of marking."""

    paper: Paper
    question: str


@screens.get("/mark/<question>/<key>")
def show(question: str, key: str) -> str:
    seen_as, desk = view(), view().desk
    asked, paper = seen_as.question(question), seen_as.paper(key)
    standing, rubric = desk.answer(paper, question), desk.entries.rubrics[question]
    draft = shown_draft(standing, rubric, desk.marker)
    users = desk.entries.users(question)
    desk.presence.announce(desk.marker, paper.row.id, question)
    return render_template(
        "answer.html",
        question=asked,
        paper=paper,
        key=key,
        written=_written(desk, paper.row, question),
        standing=standing,
        rubric=rubric,
        items=[item for item in rubric.values() if _is_offered(item, users)],
        users=users,
        draft=draft,
        points=score(asked, rubric, draft.items, draft.extra),
        work=_work_token(paper, question),
        editing="edit" in request.args,
        companion=desk.presence.others().get((paper.row.id, question)),
        **_neighbours(seen_as, paper, question),
    )


def _is_offered(item: RubricEntry, users: dict[str, set[str]]) -> bool:
    gone = item.deleted or (item.withdrawn and item.id not in users)
    return item.points_disputed or not gone


def shown_draft(standing: AnswerStanding, rubric: Rubric, marker: str) -> Draft:
    """What the marker starts from: the mark that counts, or their own if it is not that one."""
    leading = standing.leading
    if leading is None:
        return Draft(comment=standing.comment, seen=[o.statement.id for o in standing.opinions])
    own = [o for o in standing.opinions if o.statement.marker == marker and not o.outdated]
    if own and own[-1].points != leading.points:
        return _draft_of(own[-1], rubric, own[-1].mark.comment, own[-1:])
    if standing.state == "disputed":
        return _draft_of(leading, rubric, leading.mark.comment, [leading])
    return _draft_of(leading, rubric, standing.comment, standing.opinions)


def _draft_of(opinion: Opinion, rubric: Rubric, comment: str, seen: list[Opinion]) -> Draft:
    items = tuple(i for i in opinion.mark.items if i in rubric and not rubric[i].deleted)
    return Draft(items, opinion.mark.extra, comment, [each.statement.id for each in seen])


def _written(desk: Desk, row: Row, question: str) -> list[tuple[str, Picture | None]]:
    """The answer's text, cut at each picture that it shows."""
    record = desk.store.read_summary(row)
    text = record.answers.get(question, "") if record else ""
    pieces: list[tuple[str, Picture | None]] = []
    for picture in _pictures(desk, row, question):
        before, _reference, text = text.partition(picture.reference)
        pieces.append((before.strip("\n"), picture))
    return [*pieces, (text.strip("\n"), None)] if text.strip() else pieces


def _pictures(desk: Desk, row: Row, question: str) -> list[Picture]:
    folder = desk.store.handin_folder(row.handin)
    if folder and question in row.work.illustrated:
        # An answer that could not be read has its own note from `grade`.
        with suppress(UserError):
            return written_answers(desk.book.questions, folder, walk(folder))[question].pictures
    return []


def _work_token(paper: Paper, question: str) -> str:
    return key_of(repr(paper.row.work.of(question)))


def _stops(seen_as: View) -> list[Stop]:
    """Every answer, in the order of marking."""
    papers, questions = seen_as.papers, list(seen_as.desk.entries.questions)
    if seen_as.by_student:
        return [Stop(paper, question) for paper in papers for question in questions]
    return [Stop(paper, question) for question in questions for paper in papers]


def _neighbours(seen_as: View, paper: Paper, question: str) -> dict[str, object]:
    stops = _stops(seen_as)
    if (paper, question) not in stops:
        return {"position": 0, "previous": "", "following": ""}
    place = stops.index(Stop(paper, question))
    return {
        "position": seen_as.papers.index(paper) + 1,
        "previous": seen_as.answer_url(*stops[place - 1]) if place else "",
        "following": seen_as.answer_url(*stops[place + 1]) if place + 1 < len(stops) else "",
    }


@screens.get("/mark")
def next_unmarked() -> ResponseReturnValue:
    """The first answer that needs a mark, after the given student's or from the start."""
    seen_as, desk = view(), view().desk
    question = request.args.get("question")
    after = desk.rows_by_key.get(request.args.get("after", ""))
    if after:
        stops = _stops_after(seen_as, desk.paper_of.get(after.id), question)
    else:
        stops = [stop for stop in _stops(seen_as) if question in (None, stop.question)]
    waiting = [stop for stop in stops if _needs_mark(desk, stop, question)]
    taken = desk.presence.others()
    free = [stop for stop in waiting if (stop.paper.row.id, stop.question) not in taken]
    if choices := free or waiting or ([] if after else stops):
        return redirect(seen_as.answer_url(*choices[0]))
    return redirect(url_for("overview.show"))


def _stops_after(seen_as: View, paper: Paper | None, question: str | None) -> list[Stop]:
    """All the answers, going round from this one. By question, its question is finished first."""
    stops = _stops(seen_as)
    place = next((n for n, stop in enumerate(stops, 1) if stop == (paper, question)), 0)
    stops = stops[place:] + stops[:place]
    if not seen_as.by_student:
        stops.sort(key=lambda stop: (stop == (paper, question), stop.question != question))
    return stops


def _needs_mark(desk: Desk, stop: Stop, chosen_question: str | None) -> bool:
    """Where some questions carry points, those that carry none are visited only by choice."""
    paper, question = stop
    counts = desk.entries.questions[question].points or not desk.book.written_points
    state = desk.answer(paper, question).state
    return bool(counts or question == chosen_question) and state != "marked"


@screens.post("/mark/<question>/<key>")
def save(question: str, key: str) -> Response:
    seen_as, desk = view(), view().desk
    asked, paper = seen_as.question(question), seen_as.paper(key)
    draft, rubric = _posted_draft(paper, question), desk.entries.rubrics[question]
    action, _colon, argument = request.form.get("do", "").partition(":")
    if action == "comment":
        desk.pen.comment(paper.works, question, draft)
        return saved()
    if action == "use":
        draft = _chosen(desk.answer(paper, question), rubric, argument)
    elif action == "keep":
        draft = _kept(asked, rubric, draft)
    elif action == "item":
        draft = _toggled(draft, argument)
    elif action in ("full", "zero", "clear"):
        extra = {"full": asked.points, "zero": 0, "clear": None}[action]
        draft = replace(draft, items=(), extra=extra)
    elif action == "points":
        draft = _with_points(asked, rubric, draft, typed_number("points"))
    else:
        abort(400)
    desk.pen.mark(paper.works, question, draft)
    return saved()


def _posted_draft(paper: Paper, question: str) -> Draft:
    if request.form.get("work") != _work_token(paper, question):
        raise UserError(_("This answer changed while it was open. Read it again before you mark."))
    items = tuple(dict.fromkeys(request.form.getlist("item")))
    return Draft(items, typed_number("extra"), typed_text("comment"), request.form.getlist("seen"))


def _toggled(draft: Draft, item: str) -> Draft:
    items = tuple(each for each in draft.items if each != item)
    if item not in draft.items:
        items = (*items, item)
    # A typed mark gives way to the rubric, and an adjustment goes with the last item.
    return replace(draft, items=items, extra=draft.extra if items and draft.items else None)


def _with_points(question: Question, rubric: Rubric, draft: Draft, points: float | None) -> Draft:
    """A typed mark is kept as its difference from the items, so that it follows them."""
    from_items = score(question, rubric, draft.items, None)
    if points is None or from_items is None:
        return replace(draft, extra=points)
    return replace(draft, extra=round(points - from_items, 6) or None)


def _kept(question: Question, rubric: Rubric, draft: Draft) -> Draft:
    if score(question, rubric, draft.items, draft.extra) is None:
        raise UserError(_("There is no mark here to keep. Give one."))
    return replace(draft, seen=request.form.getlist("shown"), settles=True)


def _chosen(standing: AnswerStanding, rubric: Rubric, statement: str) -> Draft:
    opinion = next((each for each in standing.opinions if each.statement.id == statement), None)
    if opinion is None:
        raise UserError(_("That mark has just been changed. Look at it again."))
    chosen = _draft_of(opinion, rubric, opinion.mark.comment, [])
    return replace(chosen, seen=request.form.getlist("shown"), settles=True)


@screens.post("/mark/<question>/<key>/item")
def add_item(question: str, key: str) -> Response:
    """Make an item, and apply it to the answer that called for it, if that stays in range."""
    seen_as, desk = view(), view().desk
    asked, paper = seen_as.question(question), seen_as.paper(key)
    item = _edited(blank_item())
    draft = _toggled(_posted_draft(paper, question), item.id)
    if fits(asked, {**desk.entries.rubrics[question], item.id: item}, draft):
        desk.pen.mark(paper.works, question, draft, item)
        return saved()
    desk.pen.save_item(question, item, ())
    return saved(said=_("The item was added. It is not applied here, as the mark would not fit."))


@screens.post("/rubric/<question>/<item_id>")
def edit_item(question: str, item_id: str) -> Response:
    desk = view().desk
    item = desk.entries.rubrics[view().question(question).id].get(item_id) or abort(404)
    action, _colon, argument = request.form.get("do", "").partition(":")
    if action == "delete":
        item = replace(item, deleted=True)
    elif action == "use":
        chosen = next((e.value for e in item.edits if e.id == argument), None) or abort(404)
        item = replace(item, text=chosen.text, points=chosen.points, deleted=chosen.deleted)
        item = replace(item, deduction=chosen.deduction)
    else:
        item = _edited(item)
    desk.pen.save_item(question, item, request.form.getlist("seen"))
    return saved()


def _edited(item: RubricEntry) -> RubricEntry:
    """A zero with no sign leaves a deduction one, so that forgiving a fault takes nothing away."""
    points = typed_number("item_points")
    if points is None:
        raise UserError(_("Give the item's points, such as +2 or -1."))
    unsigned_zero = points == 0 and typed_text("item_points")[0].isdigit()
    deduction = item.deduction if unsigned_zero else math.copysign(1, points) < 0
    text = typed_text("item_text")
    return replace(item, text=text, points=points + 0.0, deduction=deduction, deleted=False)
