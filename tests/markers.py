"""A marker, played with no page and no graded class."""

from dataclasses import replace

from autograder.course.writeup import Question, RubricItem
from autograder.gradebook.markers import digest_work, read_entries
from autograder.gradebook.markers.pen import Draft, Pen, blank_item
from autograder.gradebook.markers.records import Decision

RUBRIC = (RubricItem("Right", 5), RubricItem("Half right", 2), RubricItem("No plot", -1))
QUESTION = Question("q", "Why?", points=5, rubric=RUBRIC)
WORK = digest_work({"q": "Because."}, [], "files-1")
CLASS = {"a": (), "b": (), "c": ()}


class Marker:
    """One marker in one results folder. `look` shows them what others have done."""

    def __init__(self, folder, name, question=QUESTION, students=CLASS):
        self.entries = read_entries(folder, "hw", [question], students)
        self.pen = Pen(self.entries, name)
        self.file = self.entries.log.file_of(name)

    def look(self):
        self.entries.refresh()
        return self

    def item(self, text):
        return next(item for item in self.entries.rubrics["q"].values() if item.text == text)

    def mark(self, student, *texts, work=WORK, **draft):
        seen = [each.statement.id for each in self.entries.answer(student, "q", work).opinions]
        items = tuple(self.item(text).id for text in texts)
        self.pen.mark({student: work}, "q", Draft(items, seen=seen, **draft))
        return self.look()

    def add(self, text, points):
        item = replace(blank_item(), text=text, points=points, deduction=points < 0)
        self.pen.save_item("q", item, ())
        return self.look()

    def edit(self, text, **changes):
        item = self.item(text)
        self.pen.save_item("q", replace(item, **changes), [edit.id for edit in item.edits])
        return self.look()

    def decide(self, topic, value, work=WORK, **options):
        seen = [each.id for each in self.entries.decision("a", topic).statements]
        self.pen.decide(Decision("a", topic, value, work.files), seen, **options)
        return self.look()

    def undo(self):
        self.pen.undo()
        return self.look()


def result(folder, student="a", work=WORK, question=QUESTION, students=CLASS):
    return read_entries(folder, "hw", [question], students).student(student, work)


def held_for(entries):
    assert entries.written is None
    assert entries.questions == {}
    return " ".join(map(str, entries.holds))


def warnings(folder, question=QUESTION):
    return " ".join(map(str, read_entries(folder, "hw", [question], CLASS).warnings))
