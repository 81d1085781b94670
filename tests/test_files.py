"""Reading what people saved, and knowing the files that we wrote."""

import hashlib

import pytest

from autograder.course.errors import UserError
from autograder.course.files import decode, write_atomically
from autograder.course.written import Ledger, digest, is_as_written


@pytest.mark.parametrize(
    ("declared", "saved", "word"),
    [
        ("shift_jis", "shift_jis", "能表"),
        ("big5", "big5", "許功"),
        ("euc-kr", "euc-kr", "평균"),
        ("koi8-r", "koi8-r", "среднее"),
        ("latin-1", "latin-1", "é"),
        ("gbk", "utf-8", "计算代价"),
        ("utf-8", "gbk", "计算代价"),
        ("no-such-encoding", "utf-8", "é"),
    ],
)
@pytest.mark.parametrize("line", ["# -*- coding: {} -*-\n", "#!/bin/python\r\n# coding={}\r\n"])
def test_a_script_with_a_coding_line(line, declared, saved, word):
    source = line.format(declared) + f'label = "{word}"\n'
    assert decode(source.encode(saved)) == source


def test_a_failed_write_names_its_cause_and_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(UserError, match="Cannot write"):
        write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_file_is_ours_until_somebody_edits_it(tmp_path):
    path = tmp_path / "file"
    assert not is_as_written(path, [digest(b"")])
    path.write_bytes(b"a\r\nb\r\n")
    assert is_as_written(path, [digest(b"a\nb\n")])
    # As version 0.1 stored them.
    assert is_as_written(path, [hashlib.sha256(b"a\r\nb\r\n").hexdigest()])
    assert not is_as_written(path, [digest(b"a\n"), "", None])


def test_a_ledger_lets_only_our_own_files_be_replaced(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    Ledger(tmp_path / "ledger").write({ours: b"first"})
    theirs.write_bytes(b"mine")
    ledger = Ledger(tmp_path / "ledger")
    assert ledger.in_the_way({ours: b"second"}) is None
    assert ledger.in_the_way({ours: b"second", theirs: b"second"}) == theirs
    ledger.write({theirs.with_name("new"): b"second"}, forget_others=True)
    assert not Ledger(tmp_path / "ledger").wrote(ours)
