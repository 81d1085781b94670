"""The class list, and the screen on which one student is settled."""

from typing import get_args

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.course.errors import UserError
from autograder.gradebook.lateness import read_extension
from autograder.gradebook.markers.entries import is_outdated
from autograder.gradebook.markers.records import Decision, Topic
from autograder.gradebook.records import Row
from autograder.marking_page.desk import Desk, listing_digest
from autograder.marking_page.view import saved, typed_number, typed_text, view
from autograder.wording import _

screens = Blueprint("students", __name__)

TOPICS: tuple[Topic, ...] = get_args(Topic)


@screens.get("/students")
def index() -> str:
    return render_template("students.html")


@screens.get("/students/<key>")
def show(key: str) -> str:
    seen_as, desk = view(), view().desk
    row = seen_as.row(key)
    decisions = {topic: desk.entries.decision(row.id, topic) for topic in TOPICS}
    keys = [seen_as.key(each) for each in seen_as.rows]
    place = keys.index(key) if key in keys else -1
    return render_template(
        "student.html",
        row=row,
        key=key,
        paper=desk.paper_of.get(row.id),
        decisions=decisions,
        outdated=[t for t in ("override", "correction") if is_outdated(decisions[t], row.work)],
        groups=[
            number
            for number, group in enumerate(desk.similar.groups, 1)
            if row.id in group.students
        ],
        previous=seen_as.rows[place - 1] if place > 0 else None,
        following=seen_as.rows[place + 1] if place + 1 < len(keys) else None,
    )


@screens.get("/settle")
def next_to_settle() -> ResponseReturnValue:
    seen_as = view()
    keys = [seen_as.key(row) for row in seen_as.rows]
    after = request.args.get("after", "")
    place = keys.index(after) if after in keys else -1
    later = [*seen_as.rows[place + 1 :], *seen_as.rows[: max(place, 0)]]
    row = next(filter(seen_as.desk.needs_settling, later), None)
    return redirect(seen_as.student_url(row) if row else url_for("students.index"))


@screens.post("/students/<key>/<topic>")
def decide(key: str, topic: str) -> Response:
    desk, row = view().desk, view().row(key)
    if topic not in TOPICS:
        abort(404)
    if request.form.get("files") != row.work.files:
        raise UserError(_("This hand-in changed while it was open. Read it again."))
    action, _colon, argument = request.form.get("do", "").partition(":")
    if action == "use":
        statements = desk.entries.decision(row.id, topic).statements
        chosen = next((each for each in statements if each.id == argument), None) or abort(404)
        value = chosen.value.value
    else:
        value = _typed_value(desk, row, topic)
    decision = Decision(row.id, topic, value, row.work.files)
    desk.pen.decide(decision, request.form.getlist("seen"), settles=action == "use")
    return saved()


def _typed_value(desk: Desk, row: Row, topic: Topic) -> float | str | None:
    if topic == "reviewed":
        return listing_digest(row) if desk.needs_settling(row) else None
    if topic in ("override", "correction"):
        number, most = typed_number("value"), desk.book.max_score
        least = 0 if topic == "override" else -most
        if number is not None and not least <= number <= most:
            raise UserError(_("Give a number from {least:g} to {most:g}.", least=least, most=most))
        return number
    text = typed_text("value")
    if topic == "extension":
        try:
            read_extension(text)
        except ValueError as error:
            raise UserError(
                _(
                    "That extension is unclear. Write a number of days, a date with the year "
                    "first (2027-03-05, or 2027-03-05 18:00), or “excused”."
                )
            ) from error
    return text or None
