"""One request's view of the class: its section, its order, and whether names are hidden."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from flask import Response, abort, g, jsonify, request, url_for

from autograder.course.errors import UserError
from autograder.course.text import printable
from autograder.course.writeup import Question
from autograder.gradebook.records import Row
from autograder.marking_page.desk import Desk, Paper
from autograder.wording import _

# These travel in every address, so that a reload or a bookmark keeps them.
PREFERENCES = ("section", "names", "by")
NUMBER = re.compile(r"[-+]?(\d{1,7}(\.\d*)?|\.\d+)")
MASK = "▒▒▒"


@dataclass
class View:
    desk: Desk
    section: str
    names_hidden: bool
    by_student: bool

    def shows(self, row: Row) -> bool:
        return self.section in ("", row.student.section)

    @cached_property
    def rows(self) -> list[Row]:
        """While names are hidden, the order gives none away either."""
        rows = list(filter(self.shows, self.desk.book.rows))
        return sorted(rows, key=self.key) if self.names_hidden else rows

    @cached_property
    def papers(self) -> list[Paper]:
        papers = (self.desk.paper_of.get(row.id) for row in self.rows)
        return list(dict.fromkeys(filter(None, papers)))

    @cached_property
    def sections(self) -> list[str]:
        return sorted({row.student.section for row in self.desk.book.rows} - {""})

    @cached_property
    def to_settle(self) -> list[Row]:
        return list(filter(self.desk.needs_settling, self.rows))

    def key(self, row: Row) -> str:
        return self.desk.keys[row.id]

    def row(self, key: str) -> Row:
        return self.desk.rows_by_key.get(key) or abort(404)

    def paper(self, key: str) -> Paper:
        return self.desk.paper_of.get(self.row(key).id) or abort(404)

    def question(self, question_id: str) -> Question:
        return self.desk.entries.questions.get(question_id) or abort(404)

    def name(self, row: Row) -> str:
        if self.names_hidden:
            return _("Student {code}", code=self.key(row)[:5].upper())
        return printable(row.student.name or row.id)

    def id_beside_name(self, row: Row) -> str:
        return printable(row.id) if row.student.name and not self.names_hidden else ""

    def masked(self, text: object, row: Row) -> str:
        """Text from a hand-in, without its authors' names and ids if those are hidden."""
        shown = printable(str(text))
        if not self.names_hidden:
            return shown
        paper = self.desk.paper_of.get(row.id)
        return _identifying(paper.rows if paper else [row]).sub(MASK, shown)

    def answer_url(self, paper: Paper, question: str, **values: Any) -> str:
        return url_for("answers.show", key=self.key(paper.row), question=question, **values)

    def student_url(self, row: Row) -> str:
        return url_for("students.show", key=self.key(row))

    def here(self, **changes: str | None) -> str:
        """This screen's address with other preferences."""
        values: dict[str, Any] = {**request.args, **(request.view_args or {}), **changes}
        return url_for(request.endpoint or "", **values)


def _identifying(rows: list[Row]) -> re.Pattern[str]:
    words = set()
    for row in rows:
        words |= {row.id, *row.ids, *re.split(r"[\s,]+", row.student.name)}
    # A name is found in a file's name too, where `_` or a digit may touch it.
    longest_first = sorted((word for word in words if len(word) > 1), key=len, reverse=True)
    choices = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(rf"(?<![a-z])(?:{choices})(?![a-z])", re.IGNORECASE)


def view() -> View:
    return cast(View, g.view)


def typed_text(field: str) -> str:
    return printable(request.form.get(field, "")).strip()


def typed_number(field: str) -> float | None:
    """None for a blank. Either decimal mark is read, and so are full-width digits."""
    typed = typed_text(field)
    text = unicodedata.normalize("NFKC", typed).replace(",", ".").replace("。", ".")
    text = "".join(re.sub("[−–]", "-", text).split()) if text[:1] in "+-−–" else text
    if not text:
        return None
    if not NUMBER.fullmatch(text):
        raise UserError(_("“{text}” is not a number. Nothing was changed.", text=typed[:50]))
    return round(float(text), 2)


def saved(go: str = "", said: str = "") -> Response:
    """The reply to a form: where to go next, if not back to the same screen, and what to say."""
    return jsonify(go=go, said=said)
