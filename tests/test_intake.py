"""Whose files are whose, in every layout. All students here are made up."""

import unicodedata
from datetime import UTC, datetime

import pytest
from downloads import (
    CLASS,
    LAYOUTS,
    ONE,
    OTHER,
    RIGHT,
    ROSTER,
    download,
    files_of,
    manifest,
    notes_on,
    take,
    under,
    why_held,
    zipped,
)


def assert_is_the_class(students, strays):
    assert not strays
    assert [(s.student.id, s.student.name, why_held(s)) for s in students.values()] == [
        (number, name, "") for number, name, _ in CLASS
    ]
    for number, _, files in CLASS:
        found = files_of(students[number])
        found.pop("timestamp.txt", None)
        assert found == files


@pytest.mark.slow
@pytest.mark.parametrize("packing", ["", ".zip", ".tar.gz", ".7z", ".rar"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_each_student_their_own_files(tmp_path, layout, packing):
    assert_is_the_class(*take(tmp_path, download(layout), f"class{packing}", ROSTER))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_wrapping_folders_and_archives_are_taken_off(tmp_path, layout):
    wrapped = {"Downloads/ML-123456.zip": zipped(under("Lab 3/", download(layout)))}
    assert_is_the_class(*take(tmp_path, wrapped, roster=ROSTER))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_class_of_one_keeps_its_student(tmp_path, layout):
    files = LAYOUTS[layout](0, *CLASS[0])
    if layout == "gradescope":
        files["submission_metadata.yml"] = download(layout)["submission_metadata.yml"]
    students, _ = take(tmp_path, files, roster=ROSTER)
    assert [s.student.id for s in students.values() if s.folder] == ["0021001"]
    assert RIGHT.items() <= files_of(students["0021001"]).items()


@pytest.mark.parametrize(
    ("layout", "ids"),
    [
        ("canvas", ["700", "701", "702"]),
        ("moodle", ["40", "41", "42"]),
        ("brightspace", ["80", "81", "82"]),
        *(
            (layout, ["0021001", "0021002", "0021003"])
            for layout in LAYOUTS
            if "moodle" not in layout and layout not in ("canvas", "brightspace")
        ),
    ],
)
def test_ids_without_a_roster(tmp_path, layout, ids):
    assert list(take(tmp_path, download(layout))[0]) == ids


@pytest.mark.slow
def test_zips_from_chinese_windows_and_macos(tmp_path):
    files = {name.replace("/", "\\"): content for name, content in download("moodle").items()}
    assert_is_the_class(*take(tmp_path / "1", zipped(files, "gb18030"), "class.zip", ROSTER))
    files = {unicodedata.normalize("NFD", name): c for name, c in download("lab").items()}
    files |= {f"__MACOSX/._{name}": b"\0" for name in files} | {".DS_Store": b"\0"}
    students, strays = take(tmp_path / "2", zipped(files, "utf-8"), "class.zip")
    assert_is_the_class(students, strays)


def test_times_and_flags_come_from_the_download(tmp_path):
    def first(layout):
        return take(tmp_path / layout, download(layout))[0]["0021001"]

    exact = datetime(2027, 1, 2, 9, 0, 0, 123456, UTC)
    assert first("nbgrader").time == first("gradescope").time == exact
    assert first("blackboard").time == datetime(2027, 1, 2, 9)
    assert first("plain").time is None
    canvas, _ = take(tmp_path, download("canvas"))
    assert [student.late for student in canvas.values()] == [False, False, True]


@pytest.mark.parametrize(
    ("stem", "student_id", "name"),
    [
        ("实验三+2021001+学生甲", "2021001", "学生甲"),
        ("实验3-0021001-学生甲", "0021001", "学生甲"),
        ("实验三＋２０２１００１＋学生甲", "2021001", "学生甲"),
        ("实验三+学生甲+2021001", "2021001", "学生甲"),
        ("实验三+2021001+Student 01", "2021001", "Student 01"),
        ("学生甲_2021001", "2021001", "学生甲"),
        ("2021001学生甲实验三", "2021001", "学生甲"),
        ("实验三2021001学生甲(1)", "2021001", "学生甲"),
        ("计科2101班-PB21000001-学生甲-20270102", "PB21000001", "学生甲"),
        ("20270102_2021001_学生甲", "2021001", "学生甲"),
        ("2021E8013282-学生甲", "2021E8013282", "学生甲"),
        ("007-学生甲", "007", "学生甲"),
        ("实验三_2021001", "2021001", ""),
        ("lab_3_2021001_Student_A", "2021001", "Student A"),
        ("linear_regression+s01+Student 01", "s01", "Student 01"),
        *((plain, plain, "") for plain in ("007", "student_0001", "s00001", "made-up-01", "a.b")),
        *((plain, plain, "") for plain in ("学生甲", "=1+1", "2027_notes", "student_01_02")),
    ],
)
def test_what_a_name_says(tmp_path, stem, student_id, name):
    students, _ = take(tmp_path, {f"{stem}.zip": ONE, "lab_3_2021999_Other.zip": OTHER})
    assert {s.student.id: s.student.name for s in students.values()} == {
        student_id: name,
        "2021999": "Other",
    }


def test_canvas_names(tmp_path):
    clash = "-0f8fad5b-d9cb-469f-a165-70867728950e"
    students, _ = take(
        tmp_path,
        {
            "o_brien2_31_900_rms.py": "old",
            f"o_brien2_31_950_rms{clash}.py": "new",
            "o_brien2_31_901_2021_3_notes.txt": "",
            "LATE_anon_Ab3xY_902_part-1.py": "1",
            "LATE_anon_Ab3xY_903_part-2.py": "2",
            "studentc_33_link.html": "",
            "2021009-学生丁.py": "sent by mail",
        },
    )
    assert files_of(students["31"]) == {"rms.py": b"new", "2021_3_notes.txt": b""}
    assert "o_brien2_31_900_rms.py" in notes_on(students["31"])
    assert students["anon_Ab3xY"].late
    assert set(files_of(students["anon_Ab3xY"])) == {"part-1.py", "part-2.py"}
    assert "no Python" in why_held(students["33"])
    assert students["2021009"].student.name == "学生丁"


@pytest.mark.parametrize("layout", ["canvas", "flat moodle", "blackboard"])
@pytest.mark.parametrize(
    "file",
    ["B_41_assignsubmission_file_x.py", "b_701_9_x.py", "B_attempt_2027-01-09-00-00-00_x.py"],
)
def test_a_file_name_cannot_pass_for_another_student(tmp_path, layout, file):
    files = download(layout) | LAYOUTS[layout](0, "0021001", "学生甲", {file: "mimic"})
    students, _ = take(tmp_path, files, roster=ROSTER)
    assert [(why_held(s), file in files_of(s)) for s in students.values()] == [
        ("", True),
        ("", False),
        ("", False),
    ]


def test_repositories_without_their_history(tmp_path):
    names = ["ml-linear-regression-a-1", "ml-linear-regression-b", "c-linear-regression-final"]
    students, _ = take(tmp_path, dict.fromkeys(names, ONE))
    assert list(students) == ["a-1", "b", "c-linear-regression-final"]


def test_a_loose_manifest_does_not_make_a_class_one_student(tmp_path):
    assert list(take(tmp_path, {"a": ONE, "b": ONE, **manifest("c", "C")})[0]) == ["a", "b"]


def test_work_in_the_root_of_an_environment(tmp_path):
    work = {**ONE, "pyvenv.cfg": b""}
    students, _ = take(tmp_path, {"a": {**work, "lib/site-packages/x.py": ""}, "b": ONE})
    assert files_of(students["a"]) == work


def test_blackboard_usernames_with_underscores(tmp_path):
    files = LAYOUTS["blackboard"](0, "s_01", "A", ONE) | LAYOUTS["blackboard"](1, "s_02", "B", ONE)
    assert list(take(tmp_path, files)[0]) == ["s_01", "s_02"]


def test_gradescope_groups_and_unlisted_folders(tmp_path):
    metadata = (
        "submission_1:\n  :submitters:\n  - {':name': A, ':sid': '01'}\n"
        "  - :name: B\n    :sid:\n    :email: b@example.org\n"
    )
    files = {"submission_1": ONE, "submission_2": OTHER, "submission_metadata.yml": metadata}
    students, strays = take(tmp_path, files)
    assert files_of(students["01"]) == files_of(students["b@example.org"]) == ONE
    assert strays == ["submission_2"]


def test_an_nbgrader_course_folder(tmp_path):
    files = download("nbgrader") | {"source/linear_regression/rms.py": "", "gradebook.db": ""}
    students, strays = take(tmp_path, files | {"submitted/0021004/other/rms.py": ""})
    assert len(students) == 3
    assert strays == ["submitted/0021004"]


def test_one_students_timestamp_changes_nothing(tmp_path):
    students, _ = take(tmp_path, {"a": {"x/timestamp.txt": "2020-01-01", **ONE}, "b": OTHER})
    assert (students["a"].time, files_of(students["b"])) == (None, OTHER)


@pytest.mark.parametrize(
    ("name", "content", "student_id"),
    [
        ("s01", RIGHT, "s01"),
        ("s01.zip", under("linear_regression/", RIGHT), "s01"),
        ("s01.py", "def rms(): ...", "s01"),
        ("s01", {"rms.m": "function r = rms(p, a)", "ex1.m": "", "warmUp.m": ""}, "s01"),
        ("s01", {**RIGHT, "scratchpad.py": "", "attempt": ONE, "report.pdf": ""}, "s01"),
        ("s01", {"code": RIGHT, "figures/a.png": "", "report.pdf": ""}, "s01"),
        ("s01", {"code.zip": RIGHT, "report.pdf": ""}, "s01"),
        ("s01", {"ex1.py": "", "ex1_multi.py": "", "utils.py": ""}, "s01"),
        ("s01", {"compute_cost.py": "", "gradient_descent.py": ""}, "s01"),
        ("s01", {"assignments/linear_regression": RIGHT, "report_template/a.py": ""}, "s01"),
        ("s01", dict(zip(["a.py", "b.py", "c.py"], RIGHT.values(), strict=False)), "s01"),
        ("handins", {"s01": RIGHT}, "s01"),
        ("handins", {"s01.ipynb": "{}", "s01.pdf": ""}, "s01"),
        ("2021001-学生甲.zip", {"一元.py": "", "多元.py": ""}, "2021001"),
        ("renamed.zip", {**manifest("a/7", "学生甲"), "x.py": "", "y.py": ""}, "a/7"),
    ],
)
def test_one_students_work_is_no_class(tmp_path, name, content, student_id):
    students, strays = take(tmp_path, content, name)
    assert [(s.student.id, why_held(s)) for s in students.values()] == [(student_id, "")]
    assert not strays


@pytest.mark.parametrize(
    "ids", [("s01", "s02", "s03"), ("rms_a", "rms_b"), ("1", "2"), ("test1", "test2")]
)
@pytest.mark.parametrize("suffix", [".py", ".ipynb", ".m", "/rms.py"])
def test_a_class_of_one_file_handins_is_no_student(tmp_path, ids, suffix):
    start = "function [r] = rms(p, a) %" if suffix == ".m" else "def rms(): #"
    students, _ = take(tmp_path, {name + suffix: start + name for name in ids})
    assert tuple(students) == ids
    assert all(len(files_of(student)) == 1 for student in students.values())


def test_stubs_beside_a_class_of_scripts(tmp_path):
    students, strays = take(tmp_path, {**RIGHT, **{f"s{n}.py": "def rms(): 1" for n in range(3)}})
    assert (list(students), strays) == (["s0", "s1", "s2"], sorted(RIGHT))


@pytest.mark.parametrize(
    "folders",
    [
        ["week1", "week2", "week3", "week4"],
        ["Week 01 - Regression", "Week 02 - Logistic", "Week 03 - Networks"],
        ["第一周", "第二周", "第三周"],
    ],
)
def test_a_folder_for_each_week_is_one_student(tmp_path, folders):
    weeks = {f"{folder}/exercise.ipynb": "def rms(): ..." for folder in folders}
    for name, files, ids in [("class", {"a": weeks, "b": ONE}, ["a", "b"]), ("a", weeks, ["a"])]:
        students, _ = take(tmp_path, files, name)
        assert (list(students), why_held(students["a"])) == (ids, "")
        assert files_of(students["a"]).keys() == weeks.keys()


def test_a_folder_for_each_topic_is_one_student(tmp_path):
    topics = {f"{topic}/exercise.ipynb": "{}" for topic in ("trees", "svm", "clusters")}
    students, _ = take(tmp_path, {"a": {**topics, "fits/exercise.ipynb": "def rms():"}, "b": ONE})
    assert why_held(students["a"]) == ""


@pytest.mark.parametrize(
    ("uploads", "kept"),
    [
        ({"lab.v2.py": "old", "lab-1.v2.py": "new"}, {"lab.v2.py": b"new"}),
        (
            {"lab-1.v2.py": "def rms(): 1", "lab-2.v2.py": "def rms(): 2"},
            {"lab.v2.py": b"def rms(): 2"},
        ),
        ({"work.tar.gz": OTHER, "work-1.tar.gz": ONE}, ONE),
        (
            {"part-1.py": "def rms():", "part-2.py": "def normalEqn():"},
            {"part-1.py": b"def rms():", "part-2.py": b"def normalEqn():"},
        ),
    ],
)
def test_a_second_upload_to_canvas(tmp_path, uploads, kept):
    files = {f"a_41_{999 + n}_{file}": uploads[file] for n, file in enumerate(uploads)}
    student = take(tmp_path, files)[0]["41"]
    assert (files_of(student), student.attempt) == (kept, 1000)


@pytest.mark.parametrize(
    ("time", "hour"),
    [
        ("Jan 4, 2027 905 AM", 9),
        ("Jan 4, 2027 1205 AM", 0),
        ("Jan 4, 2027 9_05\u202fPM", 21),
        ("04 January 2027 2105", 21),
        ("2027-01-04 2105", 21),
    ],
)
@pytest.mark.parametrize("separator", ["/", " - "])
def test_brightspace_times(tmp_path, time, hour, separator):
    files = {
        f"81-305 - Student - A - {time}{separator}rms.py": "one",
        f"81-305 - Student - A - Dec 31, 2026 1159 PM{separator}rms.py": "other",
    }
    (student,) = take(tmp_path, files)[0].values()
    assert (student.student.name, files_of(student)) == ("Student - A", ONE)
    assert student.time == datetime(2027, 1, 4, hour, 5)


def test_brightspace_attempts_that_cannot_be_put_in_order_are_held(tmp_path):
    names = [
        "81-3 - A - 04.01.2027 905",
        "81-3 - A - 01.02.2027 905",
        "82-3 - B - 01.02.2027 905",
        "83-3 - C - 4 janv. 2027 905",
        "83-3 - C - 1 févr. 2027 905",
    ]
    students, _ = take(tmp_path, dict.fromkeys(names, ONE))
    assert [s.is_held for s in students.values()] == [True, False, False]
    assert students["83"].time == datetime(2027, 2, 1, 9, 5)


def test_gradescope_records_with_end_marks_between_them(tmp_path):
    files = download("gradescope")
    metadata = files["submission_metadata.yml"].replace(" Z\n", " Z\n...\n").replace("\n", "\r\n")
    assert_is_the_class(*take(tmp_path, files | {"submission_metadata.yml": metadata}))


def test_two_names_under_one_lms_id_are_two_rows(tmp_path):
    files = {"A_7_assignsubmission_file": ONE, "B_7_assignsubmission_file": OTHER}
    students, _ = take(tmp_path, files)
    assert [(s.is_held, files_of(s)) for s in students.values()] == [(True, ONE), (True, OTHER)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["class", "class.zip", "class.tar.gz"])
def test_a_class_of_archives_in_any_wrapping(tmp_path, name):
    assert_is_the_class(*take(tmp_path, download("lab"), name, ROSTER))
