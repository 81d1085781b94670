"""Catalogues, and text in other languages. The French here is only a stand-in for a third one."""

import re
import shutil
from pathlib import Path

import polib
import pytest
from grading import run_here
from support import ROOT

from autograder import wording
from autograder.cli import COMMANDS, main
from autograder.course.layout import Course
from autograder.feedback.columns import padded, width, wrapped
from autograder.publishing.handout import handout_html
from autograder.publishing.matlab import matlab_handout
from autograder.publishing.texts import data_notes, handout_source, python_handout
from autograder.publishing.translation import translated_docstrings, translated_prose
from autograder.wording import _, course_text, message, ngettext, use_language, worded_in
from tools import catalogues

COURSE = Course(ROOT)
FIRST = Path("assignments", "linear_regression")
SHIPPED = sorted([*wording.CATALOGUES.glob("zh/*.po"), *ROOT.glob("*/*/translations/zh.po")])
PARAGRAPH = "Compare it with scikit-learn, which adds the intercept itself."
TRANSLATION = "把结果与 scikit-learn 比较一下，后者会自行添加截距。"


@pytest.fixture(autouse=True)
def english_afterwards():
    yield
    use_language("en", [])
    wording._catalogue.cache_clear()
    wording._course_catalogue.cache_clear()


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def write_catalogue(path, translations):
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=utf-8"}
    catalogue.extend(polib.POEntry(msgid=text, msgstr=to) for text, to in translations.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(catalogue), "utf-8")


def translate(course, *options):
    return run_here("translate", "--lang", "zh", *options, cwd=course)


def chinese_handout(course):
    Course(course).use_wording("zh")
    return translated_prose(python_handout(Course(course).assignment()))


def translations_in(path):
    for entry in polib.pofile(str(path)).translated_entries():
        yield entry, entry.msgstr or entry.msgstr_plural[0]


def test_a_stored_message_is_worded_for_each_reader():
    stored = message("Note: {note}", note=message("{name} was not found", name="{rms}"))
    assert str(stored) == "Note: {rms} was not found"
    with worded_in("zh"):
        assert str(stored) == "说明：未找到 {rms}"
        assert ngettext("{count} student", "{count} students", 1) == "1 名学生"


def test_text_with_no_translation_is_shown_as_its_author_wrote_it():
    COURSE.use_wording("zh")
    own = "A  paragraph of {my own},\nwrapped by me."
    assert course_text(own) == own
    assert translated_prose(f"{own}\n\n{PARAGRAPH}\n") == f"{own}\n\n{TRANSLATION}\n"


def test_a_docstring_keeps_its_indentation_and_its_example():
    source = 'def f():\n    """One.\n\n    Two.\n\n    >>> f()\n    Two.\n    """\n'
    translated = translated_docstrings(source, {"One.": "一。", "Two.": "二，\n三。"}.get)
    assert translated == (
        'def f():\n    """一。\n\n    二，\n    三。\n\n    >>> f()\n    Two.\n    """\n'
    )


def test_only_the_comments_of_code_are_translated():
    blocks = (
        '```python\nodd = size  % two\nprint("a # sign")  # {}\n```\n\n'
        "```matlab\n% {}\n```\n\n```text\n# output\n```\n"
    )
    translated = translated_prose(blocks.format("note", "note"), lambda text: "两\n行")
    assert translated == blocks.format("两 行", "两 行")


def test_a_rewrapped_paragraph_keeps_its_translation(course):
    edit(course / FIRST / "README.md", PARAGRAPH, PARAGRAPH.replace(", ", ",\n"))
    assert TRANSLATION in chinese_handout(course)
    assert translate(course, "--check").returncode == 0


def test_an_edited_paragraph_is_reported_and_its_old_translation_is_kept(course):
    edited, path = "Compare it with statsmodels.", course / FIRST / "translations" / "zh.po"
    edit(course / FIRST / "README.md", PARAGRAPH, edited)
    assert edited in chinese_handout(course)

    before, checked = path.read_bytes(), translate(course, "--check")
    assert checked.returncode == 1
    assert f"缺少以下文本的译文：{edited}" in checked.stdout
    assert f"原文已被修改或删除：{PARAGRAPH}" in checked.stdout
    assert path.read_bytes() == before

    for _again in range(2):
        assert "尚待翻译的条目：1 条" in translate(course).stdout
        assert [each.msgstr for each in polib.pofile(str(path)).obsolete_entries()] == [TRANSLATION]

    edit(course / FIRST / "README.md", edited, PARAGRAPH)
    translate(course)
    assert path.read_bytes() == before


def test_a_broken_catalogue_is_named(course):
    path = course / FIRST / "translations" / "zh.po"
    path.write_bytes(path.read_text("utf-8").encode("gb18030"))
    for command in (["translate"], ["translate", "--check"], ["release", "--out", "../out"]):
        done = run_here(*command, "--lang", "zh", cwd=course)
        assert done.returncode == 2
        assert f"{path} is not a gettext catalogue in UTF-8" in done.stderr


@pytest.fixture
def small_engine(tmp_path, monkeypatch):
    """An engine of two sentences, whose French catalogue is returned."""
    (tmp_path / "shop.py").write_text('print(_("Bought {thing}.", thing=1))\n')
    (tmp_path / "shop.html").write_text('<p>{{ _("Thanks") }}</p>\n')
    monkeypatch.setattr(catalogues, "ENGINE", tmp_path)
    for module in (catalogues, wording):
        monkeypatch.setattr(module, "CATALOGUES", tmp_path / "catalogues")
    (tmp_path / "catalogues").mkdir()
    return tmp_path / "catalogues" / "fr" / "shop.po"


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, None),
        ({"Thanks": ""}, "has no translation of: Thanks"),
        ({"Goodbye": "Au revoir"}, "text that has changed or gone: Goodbye"),
        ({"Bought {thing}.": "Acheté."}, "other values in its translation of: Bought"),
        ({"Bought {thing}.": "Acheté {chose}."}, "other values in its translation of: Bought"),
    ],
)
def test_lint_fails_on_a_faulty_translation(small_engine, change, fault):
    write_catalogue(
        small_engine, {"Bought {thing}.": "Acheté {thing}.", "Thanks": "Merci"} | change
    )
    faults = list(catalogues.faults())
    assert [fault in each for each in faults] == ([True] if fault else [])


def test_extraction_adds_new_sentences_and_keeps_translations(small_engine):
    write_catalogue(small_engine, {"Thanks": "Merci"})
    catalogues.update("fr")
    entries = {each.msgid: each.msgstr for each in polib.pofile(str(small_engine))}
    assert entries == {"Thanks": "Merci", "Bought {thing}.": ""}


@pytest.mark.slow
def test_a_third_language_is_catalogue_files_alone(course, tmp_path, monkeypatch):
    assert run_here("check", "--lang", "fr", cwd=course).returncode == 2
    monkeypatch.setattr(wording, "CATALOGUES", shutil.copytree(wording.CATALOGUES, tmp_path / "c"))
    write_catalogue(tmp_path / "c" / "fr" / "feedback.po", {"not started": "pas commencé"})
    write_catalogue(course / FIRST / "translations" / "fr.po", {PARAGRAPH: "Comparez."})
    with (course / "assignments" / "course.toml").open("a") as settings:
        settings.write('language = "fr"\n')

    assert "pas commencé" in run_here("check", course / FIRST, cwd=course).stdout
    assert run_here("release", "--out", tmp_path / "out", cwd=course).returncode == 0
    handout = (tmp_path / "out" / FIRST / "README.md").read_text("utf-8")
    assert "\nComparez.\n" in handout
    assert "## 2. The cost" in handout


def test_all_that_a_terminal_prints_is_in_code_page_936():
    for path in SHIPPED:
        for entry, text in translations_in(path):
            # Only a handout, whose paragraphs come from these, may hold a true minus sign.
            if entry.comment != "README.md":
                assert text.encode("gbk", "replace").decode("gbk") == text, path


def test_translations_keep_commands_options_and_formats():
    literal = re.compile(r"`autograder[^`]* --[^`]*`|--[a-z][a-z-]+|\{\w+[!:][^}]*\}")
    for path in wording.CATALOGUES.glob("zh/*.po"):
        for entry, text in translations_in(path):
            wanted = set(
                literal.findall(entry.msgid_plural or entry.msgid.replace("Student 01", ""))
            )
            assert set(literal.findall(text.replace("学生01", ""))) == wanted, text


def test_columns_line_up():
    assert [padded(name, 8) + "|" for name in ("学生01", "s01")] == ["学生01  |", "s01     |"]
    assert wrapped("一二三四五六", 12, "结果  ") == ["结果  一二三", "      四五六"]


def test_chinese_wraps_into_full_lines_that_start_with_no_full_stop():
    path = ROOT / FIRST / "translations" / "zh.po"
    advice = [text for entry, text in translations_in(path) if entry.comment == "key.json"]
    assert len(advice) > 100
    for text in advice:
        lines = wrapped(text, 60)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert all(38 <= width(line) <= 60 for line in lines[:-1]), lines
        assert not [line for line in lines if line[0] in "，。、；：）"]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_is_in_chinese_and_fits_the_console(command, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    with pytest.raises(SystemExit):
        main(["--lang", "zh", *command.split(), "--help"])
    usage, _blank, rest = capsys.readouterr().out.partition("\n\n")
    assert usage.startswith("用法：autograder")
    assert not re.search("[a-z]+ [a-z]+ [a-z]+", rest)
    assert max(map(width, rest.splitlines())) <= 80


@pytest.mark.parametrize(
    "english",
    [
        *(python_handout(COURSE.assignment(name)) for name in COURSE.names),
        matlab_handout(COURSE.assignment(), handout_source(COURSE.assignment())),
        data_notes(COURSE),
    ],
    ids=[*COURSE.names, "matlab", "data"],
)
def test_a_translated_handout_keeps_its_formulas_links_and_code(english):
    COURSE.use_wording("zh")
    pages = [
        handout_html("", text, {}, {}).decode() for text in (english, translated_prose(english))
    ]
    pages = [page.partition("<body")[2] for page in pages]

    def found(pattern):
        return [re.findall(pattern, page, re.DOTALL) for page in pages]

    before, after = found(r"<math.*?</math>")
    assert {each for each in before if "<mtext" not in each} <= set(after)
    assert len([each for each in before if "<mtext" in each]) == sum("<mtext" in x for x in after)
    for pattern in (r'(?:href|src)="(.*?)"', r"<(h\d|tr|td|li|pre|blockquote|p)\b"):
        before, after = found(pattern)
        assert before == after
    before, after = found(r"(?<!<pre>)<code>(.*?)</code>")
    assert sorted(before) == sorted(after)
    comments = re.compile(r"(?m)[#%] .*|&quot;&quot;&quot;.*")
    before, after = ([comments.sub("", code) for code in each] for each in found("<pre>.*?</pre>"))
    assert before == after

    prose = re.sub(r"(?s)<(pre|code|math)\b.*?</\1>|<[^>]*>", "\n", pages[1])
    assert not re.findall(r".*(?:[*$`|]|\]\().*", prose)
    assert not re.findall(r"[a-z]{2,} [a-z]{2,}", prose)


def test_the_engine_speaks_english_again_after_a_document_in_chinese():
    with worded_in("zh"):
        assert _("not started") == "未开始"
    assert _("not started") == "not started"
