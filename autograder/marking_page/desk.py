"""The class as one marker sees it, kept up to date with the results folder."""

import hashlib
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.markers import Entries, WorkDigest, read_entries
from autograder.gradebook.markers.pen import Pen
from autograder.gradebook.markers.records import Action, Decision, Given, Mark
from autograder.gradebook.markers.standing import AnswerStanding
from autograder.gradebook.records import Row
from autograder.gradebook.similarity import read_similar
from autograder.gradebook.store import Store
from autograder.gradebook.totals import settle
from autograder.marking_page.presence import Presence


@dataclass(eq=False)
class Paper:
    """One piece of work to mark: a student's, or that of a group whose members share it."""

    rows: list[Row]
    _answers: dict[str, AnswerStanding] = field(default_factory=dict)

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def works(self) -> dict[str, WorkDigest]:
        return {row.id: row.work for row in self.rows}

    def answer(self, entries: Entries, question: str) -> AnswerStanding:
        """Where the members' marks differ, one that needs work stands for them all."""
        if question not in self._answers:
            standings = [entries.answer(row.id, question, row.work) for row in self.rows]
            unfinished = (each for each in standings if each.state != "marked")
            self._answers[question] = next(unfinished, standings[0])
        return self._answers[question]

    def forget(self) -> None:
        self._answers.clear()


def key_of(student_id: str) -> str:
    """What stands for a student in an address, and on the page while names are hidden."""
    return hashlib.sha256(student_id.encode(errors="replace")).hexdigest()[:12]


class Desk:
    """Holds no lock on the results and no open file, so `grade` and `export` may run meanwhile."""

    def __init__(self, folder: Path, marker: str, assignment: Assignment | None) -> None:
        """A marker's laptop may have the results and no course, and so no `assignment`."""
        self.store, self.marker, self.assignment = Store(folder), marker, assignment
        # Requests take turns, since each reads and may change all that is here.
        self.lock = threading.Lock()
        self.revision = 0
        self.unreadable = ""
        self._load()
        self.presence = Presence(folder, self.entries.log.file_of(marker).stem)

    def _load(self) -> None:
        version, book = self.store.version(), self.store.read_book()
        adjustments = read_adjustments(self.store.folder, book)
        students = {row.id: row.ids for row in book.rows}
        former = {row.id: row.former_ids for row in book.rows}
        entries = read_entries(self.store.folder, book.assignment, book.questions, students, former)
        self._version, self.book, self.entries = version, book, entries
        self.adjustments, self.pen = adjustments, Pen(entries, self.marker)
        self.similar = read_similar(self.store.folder)
        self.rows = {row.id: row for row in book.rows}
        self.keys = {row.id: key_of(row.id) for row in book.rows}
        self.rows_by_key = {self.keys[row.id]: row for row in book.rows}
        shared: dict[str, Paper] = {}
        for row in book.rows:
            if row.handed_in:
                shared.setdefault(row.shared_key, Paper([])).rows.append(row)
        self.papers = list(shared.values())
        self.paper_of = {row.id: paper for paper in self.papers for row in paper.rows}
        self._settle(list(self.rows))

    def refresh(self) -> None:
        """Take in a regrade, an edit to adjustments.csv, and every marker's new entries."""
        if (version := self.store.version()) != self._version:
            self.revision += 1
            try:
                self._load()
                self.unreadable = ""
            except UserError as error:
                # Marking can go on while a slip in adjustments.csv waits to be mended.
                self._version, self.unreadable = version, str(error)
        if actions := self.entries.refresh():
            self.revision += 1
            self._settle(self._concerned(actions))

    def _concerned(self, actions: list[Action]) -> list[str]:
        students: set[str] = set()
        for action in actions:
            values = [change.value for change in action.changes]
            if action.undoes or not all(isinstance(v, Mark | Decision | Given) for v in values):
                return list(self.rows)
            students.update(self.entries.history.students_of(action))
        return [student for student in students if student in self.rows]

    def _settle(self, students: list[str]) -> None:
        for student in students:
            row = self.rows[student]
            settle(
                row, self.book, self.adjustments.of(row), self.entries.student(student, row.work)
            )
            if paper := self.paper_of.get(student):
                paper.forget()

    def answer(self, paper: Paper, question: str) -> AnswerStanding:
        return paper.answer(self.entries, question)

    def states(self, papers: list[Paper], question: str) -> Counter[str]:
        return Counter(self.answer(paper, question).state for paper in papers)

    def needs_settling(self, row: Row) -> bool:
        """Held, or listed for a reason that no marker has yet looked at."""
        if row.status == "needs_attention":
            return True
        if not row.listed:
            return False
        return self.entries.decision(row.id, "reviewed").text != listing_digest(row)


def listing_digest(row: Row) -> str:
    """A student who was looked at is listed again if there is a new reason, or a new hand-in."""
    return key_of(repr((row.listed, row.work.files)))
