"""A student's answers to the discussion questions."""

import re
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.writeup import Question
from autograder.report.own_files import copies_of, printable, read_text, work_files

ANSWERS_FILE = "answers.md"
MAX_KB = 100
MAX_LINES = 2000
MAX_FILES = 20
MAX_NOTEBOOK_BYTES = 50_000_000

PREFACE = (
    "Write each answer under its question, and keep the lines that begin with ##.",
    "Answers are printed as plain text, exactly as you type them.",
    "请在每个问题下方作答，并保留以 ## 开头的行。答案按纯文本原样排入报告。",
)
# One # would also match a comment in pasted code.
HEADING = re.compile(r"##+\s*(?:\d+[.)、]\s*)?[*`]*(\w+(?:[-.]\w+)*)[*`\s#]*(?:[:：]\s*(.*))?")


class Cell(msgspec.Struct):
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}


class Notebook(msgspec.Struct):
    cells: list[Cell]


def blank_answers(assignment: Assignment) -> str:
    """The answers file as a student first gets it."""
    blocks = ["# Answers", _quoted(*PREFACE)]
    for question in assignment.settings.questions:
        blocks += [f"## {question.id}", _quoted(question.text, question.text_zh) + "\n"]
    return "\n\n".join(blocks).rstrip() + "\n"


def read_answers(assignment: Assignment, work: Path) -> dict[str, str]:
    """The answer to every question, by id. One that was not given is empty."""
    questions = assignment.settings.questions
    answers = dict.fromkeys((question.id for question in questions), "")
    if not questions:
        return answers
    files = work_files(assignment, work)
    notebooks = [path for path in (files if work.is_dir() else [work]) if path.suffix == ".ipynb"]
    sheets = copies_of(ANSWERS_FILE, files)[:MAX_FILES]
    found = [_in_text(read_text(path, MAX_KB), questions) for path in sheets]
    found += map(_in_notebook, notebooks[:MAX_FILES])
    for key in answers:
        text = next((given[key] for given in found if given.get(key, "").strip()), "")
        lines = "\n".join(line.rstrip() for line in text.split("\n"))
        answers[key] = re.sub(r"\n{3,}", "\n\n", lines).strip("\n")
    whole = "\n".join(answers.values())
    if len(whole) > MAX_KB * 1000 or whole.count("\n") >= MAX_LINES:
        raise UserError(f"The answers are over {MAX_KB} KB or {MAX_LINES:,} lines. Shorten them.")
    return answers


def _quoted(*texts: str) -> str:
    return "\n".join(f"> {line}" for text in texts for line in text.splitlines())


def _bare(line: str) -> str:
    return "".join(line.lstrip("> ").split())


def _in_text(text: str, questions: tuple[Question, ...]) -> dict[str, str]:
    """Split at the questions' headings. Text above them all goes to the first, so none is lost."""
    ids = {question.id.casefold(): question.id for question in questions}
    given = [*PREFACE, *(q.text for q in questions), *(q.text_zh for q in questions)]
    ours = {_bare(line) for line in "\n".join(given).splitlines() if line.strip()}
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


def _in_notebook(path: Path) -> dict[str, str]:
    """The answer cells of an nbgrader notebook. A broken notebook is for the checks to report."""
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        return {}
    try:
        cells = msgspec.json.decode(path.read_bytes().lstrip(b"\xef\xbb\xbf"), type=Notebook).cells
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return {}
    answers = {}
    for cell in cells:
        grading = cell.metadata.get("nbgrader")
        if isinstance(grading, dict) and str(grading.get("grade_id")).startswith("answer-"):
            text = "".join(cell.source)[: MAX_KB * 1000 + 100].replace("YOUR ANSWER HERE", "")
            answers[grading["grade_id"].removeprefix("answer-")] = printable(text)
    return answers
