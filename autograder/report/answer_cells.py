"""Where a notebook holds the answers: in every cell below a question, up to the next question."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.text import printable
from autograder.course.writeup import Question
from autograder.languages.notebook import Cell, DamagedNotebook, read_notebook
from autograder.wording import _

MAX_NOTEBOOK_MB = 200
# More than all the answers may hold together, so a cell that is cut is refused as too long.
MAX_CELL_CHARACTERS = 200_000

# The marks are comments in a cell's text, which every notebook program keeps and none shows.
QUESTION_MARK = "<!-- question: {id} -->"
END_MARK = "<!-- end of the answers -->"
QUESTION = re.compile(QUESTION_MARK.format(id=r"(\S+)"))
PROMPT = "*✎ {words}*"
PROMPTED = re.compile(r"\*✎ ([^*\n]*)\*")
# A class may be graded in another language than that of its notebooks.
PROMPT_WORDS = ("Double-click here, and type your answer.", "双击此处，输入你的回答。")
NBGRADER_PROMPT = "YOUR ANSWER HERE"
QUOTE_SIGN = re.compile(r"^> ?")
QUESTION_NUMBER = re.compile(r"\*\*\d+\.\*\* ?")
# Most notebooks hold no answer, and a search for these is far quicker than parsing.
SIGNS_OF_ANSWERS = (b"question: ", b'"answer-', b'"question-')


@dataclass(frozen=True)
class TypedCell:
    text: str
    # Pasted pictures, in base64 by name.
    attachments: dict[str, str]


@dataclass
class AnswerCells:
    question: str
    typed: list[TypedCell] = field(default_factory=list)


def nbgrader_id(name: str) -> str:
    """nbgrader allows only ASCII letters, digits, - and _ in an id."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda found: f"_{ord(found[0]):x}", name)


def answer_cells(notebook: Path, questions: tuple[Question, ...]) -> list[AnswerCells]:
    """A notebook that cannot be read gives none. That is for the checks to report."""
    found: list[AnswerCells] = []
    current = None
    for cell in _cells_of(notebook):
        text, grade_id = cell.text[:MAX_CELL_CHARACTERS], _grade_id(cell)
        if question := _question_of(text, grade_id, questions):
            current = AnswerCells(question.id)
            found.append(current)
            text = text if grade_id.startswith("answer-") else _typed_beside(question, text)
        elif grade_id or END_MARK in text:
            current = None
        if current and (text := printable(_without_prompt(text), "")).strip():
            current.typed.append(TypedCell(text, _attachments(cell)))
    return found


def _cells_of(notebook: Path) -> list[Cell]:
    if notebook.stat().st_size > MAX_NOTEBOOK_MB << 20:
        return []
    content = notebook.read_bytes()
    try:
        return read_notebook(content) if any(sign in content for sign in SIGNS_OF_ANSWERS) else []
    except DamagedNotebook:
        return []


def _grade_id(cell: Cell) -> str:
    grading = cell.metadata.get("nbgrader")
    return str(grading.get("grade_id") or "") if isinstance(grading, dict) else ""


def _question_of(text: str, grade_id: str, questions: tuple[Question, ...]) -> Question | None:
    """The question that this cell asks or, by its nbgrader id, answers."""
    mark = QUESTION.search(text)
    for question in questions:
        ids = (f"question-{nbgrader_id(question.id)}", f"answer-{nbgrader_id(question.id)}")
        if grade_id in ids or (mark and mark[1] == question.id):
            return question
    return None


def _without_prompt(text: str) -> str:
    """What was typed over the prompt's words, or among them, stays."""
    text = PROMPTED.sub(r"\1", text)
    for prompt in (*PROMPT_WORDS, _(PROMPT_WORDS[0]), NBGRADER_PROMPT):
        text = text.replace(prompt, "")
    return text


def _typed_beside(question: Question, text: str) -> str:
    """What the student added to the question's own cell. Jupyter puts `>` before their lines."""
    wordings = "\n".join([question.text, question.text_zh, question.worded()])
    ours = sorted(filter(None, map(str.strip, wordings.splitlines())), key=len, reverse=True)
    typed = []
    for quoted in QUESTION.sub("", text).split("\n"):
        line = QUOTE_SIGN.sub("", quoted)
        number = QUESTION_NUMBER.match(line)
        line = line[number.end() :] if number else line
        if asked := next((each for each in ours if line.lstrip().startswith(each)), None):
            typed.append(line.lstrip().removeprefix(asked).lstrip())
        # Any other numbered line is the question as it was worded at the time of the release.
        elif not number:
            typed.append(line)
    return "\n".join(typed)


def _attachments(cell: Cell) -> dict[str, str]:
    """A notebook stores each attachment by its media type, as one text or as a list of lines."""
    return {
        name: "".join(map(str, next(iter(by_type.values()), None) or ""))
        for name, by_type in cell.attachments.items()
        if isinstance(by_type, dict) and all(isinstance(v, str | list) for v in by_type.values())
    }
