"""Reading a student's answers and settings, as people really save them."""

import base64
import json
import random
import re
from dataclasses import replace

import pytest
from msgspec import structs
from support import ROOT

from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.course.writeup import Question
from autograder.publishing.nbgrader_notebook import source_notebook
from autograder.publishing.notebook import notebook_text
from autograder.report.answers import blank_answers, read_answers, read_written
from autograder.report.choices import Author, author_in, read_table

COURSE = Course(ROOT)
ASSIGNMENT = COURSE.assignment("linear_regression")
NONE_GIVEN = {question.id: "" for question in ASSIGNMENT.settings.questions}


def filled_in(answers):
    sections = blank_answers(ASSIGNMENT).split("\n## ")
    return "\n## ".join(part + answers.get(part.split()[0], "") + "\n" for part in sections)


@pytest.mark.parametrize("name", COURSE.names)
def test_the_shipped_answers_file_is_blank_and_current(name):
    assignment = COURSE.assignment(name)
    assert (assignment.folder / "answers.md").read_text("utf-8") == blank_answers(assignment)
    assert set(read_answers(assignment, assignment.folder).values()) == {""}


def test_whatever_is_typed_under_a_question_is_its_answer(tmp_path):
    pieces = ["# note", "## Part two", "> a quote", "<!-- x -->", "  code()", "θ 变小", "a\n\nb"]
    pieces += ["scaling", "## scaling matters", "---", "# scaling", "```"]
    rng = random.Random(0)
    for _ in range(50):
        answers = {key: "\n".join(rng.sample(pieces, 4)) for key in NONE_GIVEN}
        (tmp_path / "answers.md").write_text(filled_in(answers), "utf-8")
        assert read_answers(ASSIGNMENT, tmp_path) == answers


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("name", ["answers.md", "Answers.MD", "answers-1.md", "answers.md.txt"])
def test_encodings_and_renamed_files(tmp_path, encoding, name):
    text = filled_in({"scaling": "尺度相近。\n收敛更快。"}).replace("\n", "\r\n")
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_answers(ASSIGNMENT, tmp_path) == {**NONE_GIVEN, "scaling": "尺度相近。\n收敛更快。"}


@pytest.mark.parametrize(
    "heading", ["##scaling", "### Scaling", "## 3. scaling", "## **scaling**", "## scaling:"]
)
def test_retyped_headings(tmp_path, heading):
    (tmp_path / "answers.md").write_text(f"{heading}\nBecause.", "utf-8")
    assert read_answers(ASSIGNMENT, tmp_path) == {**NONE_GIVEN, "scaling": "Because."}


def test_no_text_is_lost(tmp_path):
    (tmp_path / "answers.md").write_text("No heading.\n## scaling: On its line.\nBelow.", "utf-8")
    expected = {"learning-rate": "No heading.", "scaling": "On its line.\nBelow."}
    assert read_answers(ASSIGNMENT, tmp_path) == {**NONE_GIVEN, **expected}


def test_a_blank_copy_does_not_hide_a_filled_one(tmp_path):
    (tmp_path / "answers.md").write_text(blank_answers(ASSIGNMENT), "utf-8")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "answers.md").write_text(filled_in({"scaling": "Because."}), "utf-8")
    assert read_answers(ASSIGNMENT, tmp_path)["scaling"] == "Because."


def test_answer_cells_of_a_notebook(tmp_path):
    cells = [
        {"source": [text], "metadata": {"nbgrader": {"grade_id": f"answer-{key}"}}}
        for key, text in (("scaling", "Because."), ("test-error", "YOUR ANSWER HERE"))
    ]
    (tmp_path / "work.ipynb").write_text(json.dumps({"cells": cells}), "utf-8")
    (tmp_path / "broken.ipynb").write_text("{", "utf-8")
    assert read_answers(ASSIGNMENT, tmp_path) == {**NONE_GIVEN, "scaling": "Because."}


@pytest.mark.parametrize("key", ["scaling", "1.2", "思考", "a_2e"])
@pytest.mark.parametrize("nbgrader", [False, True], ids=["ours", "nbgrader"])
def test_every_cell_below_a_question_is_its_answer(tmp_path, key, nbgrader):
    questions = (Question(key, "Why?", "为什么？"), Question("last", "And then?"))
    assignment = replace(
        ASSIGNMENT, settings=structs.replace(ASSIGNMENT.settings, questions=questions)
    )
    notebook = json.loads(
        source_notebook(assignment, str) if nbgrader else notebook_text(assignment)
    )
    path, cells = tmp_path / "work.ipynb", notebook["cells"]
    path.write_text(json.dumps(notebook), "utf-8")
    assert read_answers(assignment, tmp_path) == {key: "", "last": ""}

    asked = next(i for i, cell in enumerate(cells) if "Why?" in "".join(cell["source"][1:2]))
    cells[asked]["source"].append("\nBeside the question.")
    cells[asked + 1]["source"].append(" After the prompt.")
    cells.insert(asked + 2, {"cell_type": "code", "source": "In a new cell.", "metadata": {}})
    path.write_text(json.dumps(notebook), "utf-8")
    (tmp_path / "answers.md").write_text(f"## {key}\nIn the file.", "utf-8")
    expected = "In the file.\n\nBeside the question.\n\n After the prompt.\n\nIn a new cell."
    assert read_answers(assignment, tmp_path) == {key: expected, "last": ""}


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("below", "pattern", "typed"),
    [
        (1, "✎ [^*]*", "✎ Mine."),
        (1, r"\*\Z", "Mine.*"),
        (0, r"\Z", "\n> Mine."),
        (0, r"\Z", " Mine."),
    ],
    ids=["over-the-prompt", "within-the-prompt", "quoted-by-jupyter", "on-the-questions-line"],
)
def test_an_answer_in_an_odd_place_is_kept(tmp_path, lang, below, pattern, typed):
    cells = json.loads(notebook_text(ASSIGNMENT, lang))["cells"]
    asked = next(i for i, cell in enumerate(cells) if "question: scaling" in cell["source"][0])
    cell = cells[asked + below]
    cell["source"] = re.sub(pattern, typed, "".join(cell["source"]))
    (tmp_path / "work.ipynb").write_text(json.dumps({"cells": cells}), "utf-8")
    assert read_answers(ASSIGNMENT, tmp_path) == {**NONE_GIVEN, "scaling": "Mine."}


def test_only_pictures_inside_the_hand_in_are_read(tmp_path):
    picture = (ASSIGNMENT.folder / "figures" / "errors.png").read_bytes()
    (work := tmp_path / "work" / "img").mkdir(parents=True)
    for path in (tmp_path / "outside.png", work / "My cost.png", work.parent / "flattened.png"):
        path.write_bytes(picture)
    (work / "text.png").write_text("not a picture")
    targets = [
        "img/My%20cost.png",
        "plots/flattened.png",
        "../outside.png",
        tmp_path / "outside.png",
    ]
    targets += ["img/text.png", "https://example.invalid/a.png"]
    text = "## scaling\n" + "\n".join(f"![a]({target})" for target in targets)
    (work.parent / "answers.md").write_text(text, "utf-8")
    cell = {
        "source": "<!-- question: test-error -->\n![a](attachment:image.png)",
        "attachments": {"image.png": {"image/png": base64.b64encode(picture).decode()}},
    }
    (work.parent / "work.ipynb").write_text(json.dumps({"cells": [cell]}), "utf-8")
    written = read_written(ASSIGNMENT, work.parent)
    assert [each.name for each in written["scaling"].pictures] == ["My cost.png", "flattened.png"]
    assert [each.content for each in written["test-error"].pictures] == [picture]


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "secret").write_text("not the student's", "utf-8")
    (work := tmp_path / "work").mkdir()
    try:
        (work / "answers.md").symlink_to(tmp_path / "secret")
    except OSError:
        pytest.skip("cannot make links here")
    (work / "code.py").touch()
    assert (
        read_answers(ASSIGNMENT, work) == read_answers(ASSIGNMENT, work / "code.py") == NONE_GIVEN
    )


@pytest.mark.parametrize("text", ["x" * 100_001, "x\n" * 2001], ids=["size", "lines"])
def test_answers_past_the_limits_are_refused(tmp_path, text):
    (tmp_path / "answers.md").write_text(text, "utf-8")
    with pytest.raises(UserError, match="100 KB"):
        read_answers(ASSIGNMENT, tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_settings_as_people_type_them(tmp_path, encoding):
    text = (ASSIGNMENT.folder / "report.toml").read_text("utf-8")
    text = text.replace('id = ""', "ID = 2026001").replace('name = ""', "name = '学生甲'")
    (tmp_path / "report.toml").write_bytes(text.replace('= "en"', '= "zh-CN"').encode(encoding))
    author = author_in(read_table(ASSIGNMENT, tmp_path))
    assert author == Author(id="2026001", name="学生甲", language="zh")
