"""Hand-ins that are alike, side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from flask import Blueprint, abort, render_template, request
from markupsafe import Markup, escape

from autograder.course.errors import UserError
from autograder.gradebook.records import Row
from autograder.gradebook.similarity import Group
from autograder.gradebook.similarity.course_texts import code_in, solutions
from autograder.gradebook.similarity.fingerprints import MAX_ANSWER_CHARACTERS, passages_by_file
from autograder.gradebook.similarity.passages import Kind, Passage, answer_passages
from autograder.marking_page.highlight import code_lines, language_of
from autograder.marking_page.view import View, view
from autograder.wording import _

screens = Blueprint("similar", __name__)

MAX_PARTS = 100


@dataclass
class Side:
    """One of the two works that are compared."""

    title: str
    row: Row | None
    code: dict[str, str]
    answers: dict[str, str]
    # Each passage that has one of the group's keys, with its file's name or its question.
    passages: list[tuple[str, Passage]] = field(default_factory=list)
    # Of those, the spans that the other side has too.
    shared: dict[tuple[bool, str], list[tuple[int, int]]] = field(default_factory=dict)

    def text(self, text: str) -> str:
        return view().masked(text, self.row) if self.row else text

    def lines(self, name: str, span: tuple[int, int] | None = None) -> Markup:
        marked = {n + 1 for s in self.shared.get((False, name), ()) for n in range(*s)}
        lines = self.code[name].split("\n")
        start, end = span or (0, len(lines))
        text = self.text("\n".join(lines[start:end]))
        return code_lines(text, name, start + 1, marked, brief=True)

    def answer(self, question: str) -> Markup:
        text, html, position = self.answers.get(question, ""), Markup(), 0
        for start, end in sorted(set(self.shared.get((True, question), ()))):
            html += escape(self.text(text[position:start]))
            html += Markup("<mark>{}</mark>").format(self.text(text[start:end]))
            position = end
        return html + escape(self.text(text[position:]))


@screens.get("/similar")
def index() -> str:
    seen_as = view()
    similar = seen_as.desk.similar
    groups = [(n, g, _members(seen_as, g)) for n, g in enumerate(similar.groups, 1)]
    shown = [entry for entry in groups if any(map(seen_as.shows, entry[2]))]
    return render_template("similar.html", groups=shown, in_styles=similar.in_styles)


def _members(seen_as: View, group: Group) -> list[Row]:
    """One row for each hand-in of the group."""
    papers = filter(None, map(seen_as.desk.paper_of.get, group.students))
    return [paper.row for paper in dict.fromkeys(papers)]


@screens.get("/similar/<int:number>")
def compare(number: int) -> str:
    seen_as = view()
    if not 1 <= number <= len(seen_as.desk.similar.groups):
        abort(404)
    group = seen_as.desk.similar.groups[number - 1]
    members = _members(seen_as, group) or abort(404)
    by_key = {seen_as.key(row): row for row in members}
    left = _student_side(seen_as, by_key.get(request.args.get("left", ""), members[0]))
    if group.solutions:
        right = _solution_side(seen_as, left)
    else:
        others = [row for row in members if row is not left.row] or members
        right = _student_side(seen_as, by_key.get(request.args.get("right", ""), others[0]))
    for side in (left, right):
        side.passages = list(_passages(side, set(group.keys)))
    return render_template(
        "compare.html",
        number=number,
        group=group,
        members=members,
        left=left,
        right=right,
        shared=_shared_code(left, right, set(group.keys)),
        questions=[q for q in seen_as.desk.book.questions if _shares_answer(left, right, q.id)],
    )


def _shares_answer(left: Side, right: Side, question: str) -> bool:
    return (True, question) in left.shared or (True, question) in right.shared


def _student_side(seen_as: View, row: Row) -> Side:
    store = seen_as.desk.store
    folder, record = store.handin_folder(row.handin), store.read_summary(row)
    try:
        code = dict(code_in(folder)) if folder else {}
    except UserError:
        code = {}
    return Side(seen_as.name(row), row, code, record.answers if record else {})


def _solution_side(seen_as: View, student: Side) -> Side:
    """The solutions in the student's language."""
    assignment = seen_as.desk.assignment
    languages = set(map(language_of, student.code))
    choices = solutions(assignment) if assignment else []
    code = next((each for each in choices if language_of(each[0][0]) in languages), [])
    return Side(_("The published solutions"), None, dict(code), {})


def _passages(side: Side, keys: set[int]) -> Iterator[tuple[str, Passage]]:
    by_place = list(passages_by_file(side.code.items(), set()).items())
    for question, answer in side.answers.items():
        by_place.append((question, list(answer_passages(answer[:MAX_ANSWER_CHARACTERS]))))
    for place, passages in by_place:
        yield from ((place, each) for each in passages if _keys(each) & keys)


def _keys(passage: Passage) -> set[int]:
    return {passage.whole, *passage.pieces}


Part = tuple[str, tuple[int, int]]


def _shared_code(left: Side, right: Side, keys: set[int]) -> list[tuple[Part, Part]]:
    """Mark what the two share, and give its functions and comments as pairs of places."""
    on_right = {key: entry for entry in right.passages for key in _keys(entry[1]) & keys}
    pairs: dict[int, tuple[Part, Part]] = {}
    for place, passage in left.passages:
        key = next((k for k in (passage.whole, *passage.pieces) if k in on_right), None)
        if key is None:
            continue
        other_place, other = on_right[key]
        left.shared.setdefault((passage.kind == Kind.ANSWER, place), []).append(passage.span)
        right.shared.setdefault((other.kind == Kind.ANSWER, other_place), []).append(other.span)
        if Kind.ANSWER not in (passage.kind, other.kind):
            pairs.setdefault(key, ((place, passage.span), (other_place, other.span)))
    shown = sorted(set(pairs.values()))[:MAX_PARTS]
    return [pair for pair in shown if not any(_inside(pair[0], other[0]) for other in shown)]


def _inside(part: Part, outer: Part) -> bool:
    """Whether a shared comment lies within a function that is shown anyway."""
    (name, (start, end)), (outer_name, (outer_start, outer_end)) = part, outer
    return part != outer and name == outer_name and outer_start <= start and end <= outer_end
