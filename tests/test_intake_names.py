"""Names that a zip leaves unclear: their encoding, and backslashes. All are made up."""

import os
import random

import pytest
from downloads import (
    ONE,
    OTHER,
    files_of,
    notes_on,
    take,
    zipped,
)

from autograder.intake.archive_formats import decode_names


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        # The second byte of 能, 表, 許 and 功 is a backslash.
        ("cp932", ["能力甲", "能率乙", "学生表"]),
        ("big5", ["學生許甲", "學生許乙", "成功學生"]),
        ("gbk", ["学生甲", "学生乙"]),
        ("cp437", ["Student Zoë", "Student Müller", "Student Peña"]),
    ],
)
@pytest.mark.parametrize("separator", "/\\")
def test_names_in_a_zip_from_any_windows(tmp_path, encoding, names, separator):
    files = {f"{name}{separator}rms.py": name for name in names}
    students, _ = take(tmp_path, zipped(files, encoding), "class.zip")
    assert {key: files_of(s) for key, s in students.items()} == {
        name: {"rms.py": name.encode()} for name in names
    }


def test_names_that_fit_no_encoding_stay_apart(tmp_path):
    rng = random.Random(0)
    for case in range(30):
        names = {"".join(chr(rng.randrange(128, 256)) for _ in range(3)) for _ in range(8)}
        files = {f"s{name}x/rms.py": name for name in names}
        students, _ = take(tmp_path, zipped(files, "latin-1"), f"{case}.zip")
        assert len(students) == len(names)


@pytest.mark.skipif(os.name == "nt", reason="no file's name holds a backslash there")
@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("class", {"AD\\s1": ONE, "AD\\s2": OTHER, "s3": ONE}),
        ("class", {"AD\\s1.zip": ONE, "AD\\s2.zip": OTHER, "s3": ONE}),
        ("class.zip", {"AD\\s1/rms.py": "one", "AD\\s2/rms.py": "other", "s3/rms.py": "one"}),
    ],
)
def test_an_id_with_a_backslash(tmp_path, name, files):
    students, _ = take(tmp_path, files, name)
    assert {key: files_of(s) for key, s in students.items()} == {
        "AD\\s1": ONE,
        "AD\\s2": OTHER,
        "s3": ONE,
    }


SCRIPT = "def rms(a, b): ..."
FLAT_DOMAIN_IDS = {"AD\\s1.py": SCRIPT, "AD\\s2.py": SCRIPT + "\n", "s3.py": SCRIPT}


def test_the_roster_tells_ids_with_a_backslash_from_a_folder_in_a_flat_zip(tmp_path):
    roster = "student_id\nAD\\s1\nAD\\s2\ns3\n"
    students, _ = take(tmp_path, FLAT_DOMAIN_IDS, "class.zip", roster)
    assert {key: (*files_of(s).values(), *s.notes) for key, s in students.items()} == {
        name[:-3]: (code.encode(),) for name, code in FLAT_DOMAIN_IDS.items()
    }


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (FLAT_DOMAIN_IDS, "s1.py, s2.py"),
        ({"AD/ann/rms.py": "", "AD/bo/rms.py": "", "s3/rms.py": ""}, "ann, bo"),
        ({"AD/fit.py": SCRIPT, "AD/fit_old.ipynb": SCRIPT, "s3.py": SCRIPT}, ""),
        ({"AD/fit.py": SCRIPT, "AD/draw.py": "", "s3.py": SCRIPT}, ""),
    ],
)
def test_a_folder_that_may_hold_two_students_is_listed(tmp_path, files, named):
    students, _ = take(tmp_path, files, "class.zip")
    assert notes_on(students["AD"]).partition(" each answer")[0] == named


@pytest.mark.parametrize("encoding", ["gbk", "big5", "cp932"])
@pytest.mark.parametrize("name", ["林甲", "王乙", "田中丙", "高丁"])
def test_the_roster_settles_a_name_whose_encoding_is_in_doubt(tmp_path, encoding, name):
    late = zipped({f"{name}.py": SCRIPT}, encoding)
    students, _ = take(tmp_path, late, "late.zip", f"student_id,name\ns1,{name}\ns2,学生戊\n")
    assert {key: each.missing for key, each in students.items()} == {"s1": False, "s2": True}


def test_one_chinese_name_alone_is_read():
    names = [f"{a}{b}.py" for a in "王李张刘陈杨黄赵" for b in ("同学", "甲", "某某", "学生乙")]
    assert [decode_names([name.encode("gbk")])[0] for name in names] == names


@pytest.mark.skipif(os.name == "nt", reason="no file's name holds a backslash there")
def test_a_windows_zip_that_was_unpacked_flat(tmp_path):
    students, _ = take(tmp_path, {"s1\\rms.py": "one", "s2\\rms.py": "other"})
    assert {key: files_of(s) for key, s in students.items()} == {"s1": ONE, "s2": OTHER}
