"""From a hand-in's files to sources, and to the reasons that some cannot be read."""

import json
import typing

import msgspec
import pytest
from styles import notebook, write_files

from autograder.course.text import one_line, printable
from autograder.languages.handin import MAX_CODE_MB, read_handin
from autograder.protocol.problems import SENTENCES, Location, Problem, ProblemKind, describe
from autograder.protocol.value_types import Numbers

CODE = "def rms(a, b):\n    return 1  # 平均二乗誤差を表示する\n"
CELL = {"cell_type": "code", "source": CODE}
OUTPUT = {"output_type": "display_data", "data": {"application/json": [float("nan"), "\ud800"]}}
VERSION_3 = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [CODE]}]}]}
CONFLICT = "<<<<<<< HEAD\n{}\n=======\n>>>>>>> main\n"
READABLE = {
    "version 3": ("a.ipynb", json.dumps(VERSION_3)),
    "NaN in an output": ("a.ipynb", json.dumps({"cells": [CELL | {"outputs": [OUTPUT]}]})),
    "with a byte order mark": ("a.ipynb", json.dumps({"cells": [CELL]}).encode("utf-8-sig")),
    "saved as a script": ("a.py", json.dumps({"metadata": {}, "cells": [CELL]}, indent=1)),
    "script saved as a notebook": ("a.ipynb", CODE),
    "capital suffix": ("A.PY", CODE),
    "declared Shift-JIS": ("a.py", f"# coding: shift_jis\n{CODE}".encode("shift_jis")),
    "declared EUC-JP": ("a.py", f"# -*- coding: euc-jp -*-\n{CODE}".encode("euc_jp")),
}


def read(folder, files):
    return read_handin(write_files(folder, files))


@pytest.mark.parametrize("form", READABLE)
def test_a_file_is_read_in_the_forms_that_people_save(tmp_path, form):
    handin = read(tmp_path, dict([READABLE[form]]))
    assert handin.unreadable == ()
    assert handin.sources[0].cells[0].endswith(CODE)


@pytest.mark.parametrize(
    ("name", "content", "kind", "may_hold_others"),
    [
        ("a.ipynb", CONFLICT.format(notebook(CODE)), "conflicted", False),
        ("a.py", CONFLICT.format(CODE), "conflicted", False),
        ("a.ipynb", notebook(CODE)[:30], "damaged_notebook", True),
        ("a.py", notebook(CODE)[:30], "damaged_notebook", True),
        ("a.ipynb", "", "damaged_notebook", True),
        ("a.ipynb", "<!DOCTYPE html><title>Sign in</title>", "damaged_notebook", True),
        ("a.ipynb", "[" * 100_000, "damaged_notebook", True),
        ("a.py", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "lfs_pointer", True),
        ("a.py", CODE + "#" * (MAX_CODE_MB << 20), "file_too_large", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_what_it_may_hold(
    tmp_path, name, content, kind, may_hold_others
):
    handin = read(tmp_path, {f"week1/{name}": content, "b.py": "pass"})
    (problem,) = handin.unreadable_for(["RMS"])
    assert problem.kind == kind
    assert str(describe(problem)).startswith(f"week1/{name} ")
    assert bool(handin.unreadable_for(["normalEqn"])) is may_hold_others


def test_a_new_notebook_that_was_never_used_holds_no_answer(tmp_path):
    assert read(tmp_path, {"Untitled-1.ipynb": ""}).unreadable_for(["rms"]) == []


def test_each_source_has_its_language(tmp_path):
    handin = read(tmp_path, {"a.m": "function a()\nend", "b.py": "pass", "c.txt": ""})
    assert [each.language for each in handin.sources] == ["matlab", "python"]
    assert handin.languages == ["python", "matlab"]


def test_every_sentence_for_a_problem_can_be_worded():
    assert SENTENCES.keys() <= set(typing.get_args(ProblemKind))
    for kind in SENTENCES:
        worded = str(describe(Problem("why", Location("a.py", 1), kind, "it", 2)))
        assert worded.endswith(".")
        assert "{" not in worded
    assert str(describe(Problem("KeyError: '{a}'"))) == "KeyError: '{a}'"


def test_numbers_decode_as_the_first_keys_stored_them():
    stored = b'{"shape":[],"data":"AAAAAAAA8D8=","kind":"int","plain":true}'
    assert msgspec.json.decode(stored, type=Numbers) == Numbers(
        (), b"\0" * 6 + b"\xf0?", "int", True
    )


def test_text_loses_what_could_disguise_it_and_keeps_what_scripts_need():
    text = "a\x1b[2J\r\nb\u202e\ud800\ufffe\t中\u200d"
    assert printable(text, "?") == "a?[2J\nb???\t中\u200d"
    assert one_line(text, "") == "a[2Jb中\u200d"
