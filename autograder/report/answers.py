"""A student's answers to the discussion questions, from answers.md and from their notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.writeup import Question
from autograder.report.answer_cells import answer_cells
from autograder.report.own_files import copies_of, read_text, work_files
from autograder.report.pictures import MAX_PICTURES, Picture, pictures_in
from autograder.wording import N_, SOURCE_LANGUAGE, _, worded_in

ANSWERS_FILE = "answers.md"
MAX_KB = 100
MAX_LINES = 2000
MAX_FILES = 20

PREFACE = (
    N_("Write each answer under its question, and keep the lines that begin with ##."),
    N_("Answers are printed as plain text, exactly as you type them."),
)
# The English file speaks Chinese too, and a class may be graded in either language.
CHINESE_PREFACE = "请在每个问题下方作答，并保留以 ## 开头的行。答案按纯文本原样排入报告。"
# One # would also match a comment in pasted code.
HEADING = re.compile(
    r"##+\s*(?:\d+[.)、](?!\d)\s*)?[*`]*(\w+(?:[-.]\w+)*)[*`\s#]*(?:[:：]\s*(.*))?"
)


@dataclass
class Answer:
    text: str = ""
    pictures: list[Picture] = field(default_factory=list)


def blank_answers(assignment: Assignment, language: str = SOURCE_LANGUAGE) -> str:
    """The answers file as a student first gets it."""
    prefaces = {SOURCE_LANGUAGE: [*PREFACE, CHINESE_PREFACE], "zh": [CHINESE_PREFACE]}
    with worded_in(language):
        preface = prefaces.get(language) or list(map(_, PREFACE))
        blocks = ["# " + _("Answers"), quoted(*preface)]
        for question in assignment.settings.questions:
            also = question.text_zh if language == SOURCE_LANGUAGE else ""
            blocks += [f"## {question.id}", quoted(question.worded(), also) + "\n"]
    return "\n\n".join(blocks).rstrip() + "\n"


def read_answers(assignment: Assignment, work: Path) -> dict[str, str]:
    """The text of the answer to every question, by id. One that was not given is empty."""
    return {key: answer.text for key, answer in read_written(assignment, work).items()}


def read_written(assignment: Assignment, work: Path) -> dict[str, Answer]:
    """The answer to every question, by id, with its pictures."""
    questions = assignment.settings.questions
    return written_answers(questions, work, work_files(assignment, work)) if questions else {}


def written_answers(
    questions: tuple[Question, ...], work: Path, files: list[Path]
) -> dict[str, Answer]:
    """The answers among `files`, those of `work`. One that was written in two places holds both."""
    if not questions:
        return {}
    answers = {question.id: Answer() for question in questions}
    for key, part in _parts(questions, work, files):
        answer, text = answers[key], _tidied(part.text)
        if text not in answer.text:
            answer.text = f"{answer.text}\n\n{text}".lstrip("\n")
        new = [picture for picture in part.pictures if picture not in answer.pictures]
        answer.pictures = [*answer.pictures, *new][:MAX_PICTURES]
    whole = "\n".join(answer.text for answer in answers.values())
    if len(whole) > MAX_KB * 1000 or whole.count("\n") >= MAX_LINES:
        raise UserError(
            _(
                "The answers are over {size} KB or {lines:,} lines. Shorten them.",
                size=MAX_KB,
                lines=MAX_LINES,
            )
        )
    return answers


def quoted(*texts: str) -> str:
    return "\n".join(f"> {line}" for text in texts for line in text.splitlines())


def _parts(
    questions: tuple[Question, ...], work: Path, files: list[Path]
) -> Iterator[tuple[str, Answer]]:
    """Each passage that answers a question, with that question's id."""
    for sheet in copies_of(ANSWERS_FILE, files)[:MAX_FILES]:
        for key, text in _in_sheet(read_text(sheet, MAX_KB), questions).items():
            yield key, Answer(text, list(pictures_in(text, sheet.parent, files, {})))
    notebooks = [p for p in (files if work.is_dir() else [work]) if p.suffix.lower() == ".ipynb"]
    for notebook in notebooks[:MAX_FILES]:
        for cells in answer_cells(notebook, questions):
            pictures = [
                picture
                for cell in cells.typed
                for picture in pictures_in(cell.text, notebook.parent, files, cell.attachments)
            ]
            text = "\n\n".join(cell.text for cell in cells.typed)
            yield cells.question, Answer(text, pictures)


def _tidied(text: str) -> str:
    lines = "\n".join(line.rstrip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip("\n")


def _bare(line: str) -> str:
    return "".join(line.lstrip("> ").split())


def _our_lines(questions: tuple[Question, ...]) -> set[str]:
    given = [*PREFACE, *map(_, PREFACE), CHINESE_PREFACE]
    for question in questions:
        given += [question.text, question.text_zh, question.worded()]
    return {_bare(line) for line in "\n".join(given).splitlines() if line.strip()}


def _in_sheet(text: str, questions: tuple[Question, ...]) -> dict[str, str]:
    """Split at the questions' headings. Text above them all goes to the first, so none is lost."""
    ids = {question.id.casefold(): question.id for question in questions}
    ours = _our_lines(questions)
    lines: dict[str, list[str]] = {question.id: [] for question in questions}
    current = None
    for line in text.split("\n"):
        heading = HEADING.fullmatch(line.strip()) if len(line) < 1000 else None
        if heading and heading[1].casefold() in ids:
            current = ids[heading[1].casefold()]
            lines[current].append(heading[2] or "")
        elif _bare(line) not in ours and (current or not line.startswith("# ")):
            lines[current or questions[0].id].append(line)
    return {key: "\n".join(answer) for key, answer in lines.items()}
