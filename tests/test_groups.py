"""Groups, and hand-ins whose number and name disagree. All students here are made up."""

import pytest
from downloads import (
    GROUPS,
    LAYOUTS,
    MOODLE_GROUPS,
    ONE,
    OTHER,
    PLAIN,
    WORKSHEET,
    files_of,
    manifest,
    notes_on,
    take,
    under,
    why_held,
)

CANVAS_GROUPS = "name,canvas_user_id,user_id,login_id,sections,group_name\n" + "".join(
    f'"{letter}, Student",{41 + n},,{1001 + n},Sec 1,Project {n % 2 + 1}\n'
    for n, letter in enumerate("ABCD")
)


def work_of(students):
    """By name: each student's files, or why they have none that count."""
    return {
        s.student.name: "held" if s.is_held else "missing" if s.missing else files_of(s)
        for s in students.values()
    }


@pytest.mark.parametrize(
    ("files", "roster"),
    [
        (MOODLE_GROUPS, WORKSHEET),
        (MOODLE_GROUPS, GROUPS),
        ({"Team 1": ONE, "team_2.zip": OTHER}, GROUPS),
        ({"group1": ONE, "第2组": OTHER}, GROUPS.replace("Team ", "")),
        ({"1003": ONE, "1002_Student B": OTHER}, GROUPS),
        ({"team1_41_900_rms.py": "one", "team2_44_901_rms.py": "other"}, GROUPS),
        ({"1001_1003.zip": ONE, "实验三+1002+Student B+1004+Student D.zip": OTHER}, GROUPS),
    ],
)
def test_every_member_gets_the_groups_handin(tmp_path, files, roster):
    students, strays = take(tmp_path, files, roster=roster)
    assert not strays
    assert work_of(students) == {
        "Student A": ONE,
        "Student B": OTHER,
        "Student C": ONE,
        "Student D": OTHER,
    }


def test_canvas_groups(tmp_path):
    files = {"project1_41_900_rms.py": "one", "project2_LATE_44_901_rms.py": "other"}
    alone, _ = take(tmp_path, files)
    assert {s.student.id: s.late for s in alone.values()} == {"41": False, "44": True}
    students, _ = take(tmp_path, files, roster=CANVAS_GROUPS)
    assert [(s.student.id, s.late, files_of(s)) for s in students.values()] == [
        ("41", False, ONE),
        ("42", True, OTHER),
        ("43", False, ONE),
        ("44", True, OTHER),
    ]
    assert students["43"].student.lms.label == "project1_41_900"
    assert students["43"].student.section == "Sec 1"


def test_a_canvas_group_is_pointed_out_if_the_roster_has_no_groups(tmp_path):
    roster = 'Student,ID,Section\n"A, Student",4101,1\n"B, Student",4102,1\n'
    students, _ = take(tmp_path, {"project1_4101_900_rms.py": "one"}, roster=roster)
    assert "group" in notes_on(students["4101"]) and not students["4101"].is_held
    assert students["4102"].missing


def test_a_moodle_groups_number_is_never_taken_for_a_participants(tmp_path):
    students, _ = take(tmp_path, MOODLE_GROUPS, roster=WORKSHEET.replace("Group", "Ryhmä"))
    assert list(work_of(students).values()) == ["missing", "held", "held", "missing"]


def test_a_handin_of_ones_own_outranks_the_groups(tmp_path):
    students, _ = take(tmp_path, {"Team 1": ONE, "1003": OTHER}, roster=GROUPS)
    assert [files_of(students[n]) for n in ("1001", "1003")] == [ONE, OTHER]
    assert [students[n].from_group for n in ("1001", "1003")] == [True, False]
    _, strays = take(tmp_path / "2", {"Team 1": ONE, "1001": ONE, "1003": OTHER}, roster=GROUPS)
    assert strays == ["Team 1"]


def test_a_member_is_held_if_their_groupmates_handins_differ(tmp_path):
    roster = GROUPS.replace("Team 2", "Team 1", 1)
    differing, _ = take(tmp_path / "1", {"1001": ONE, "1002": OTHER}, roster=roster)
    assert list(work_of(differing).values()) == [ONE, OTHER, "held", "missing"]
    alike, _ = take(tmp_path / "2", {"1001": ONE, "1002": ONE}, roster=roster)
    assert files_of(alike["1003"]) == ONE and "Team 1" in notes_on(alike["1003"])


def test_each_section_may_have_its_own_group_1(tmp_path):
    roster = "id,section,group\n1001,A,1\n1002,A,1\n1003,B,1\n1004,B,1\n1005,B,-\n1006,B,-\n"
    students, _ = take(tmp_path, {"1001": ONE, "1003": OTHER, "1005": ONE}, roster=roster)
    assert [files_of(students[n]) for n in ("1002", "1004")] == [ONE, OTHER]
    assert students["1006"].missing


@pytest.mark.parametrize(
    "files",
    [
        {"1001_1002_rms.py": "one"},
        {"pair_1001_1002_rms.py": "one"},
        {"1002-Student B-1001-Student A.zip": ONE},
        {"astudent_7_900_1001_1002.zip": ONE},
        {"Student A_7_assignsubmission_file": {"1001+1002.zip": ONE}},
        {"Lab_1001_attempt_2027-01-01-09-00-00_1001 1002.zip": ONE},
    ],
)
def test_two_numbers_in_a_name_list_both_students(tmp_path, files):
    students, _ = take(tmp_path, {**files, "1003": OTHER}, roster=PLAIN)
    assert list(work_of(students).values()) == [ONE, ONE, OTHER]
    assert all("1001, 1002" in notes_on(students[number]) for number in ("1001", "1002"))


def test_two_numbers_yield_to_ones_own_handin(tmp_path):
    students, _ = take(tmp_path, {"1001_1002.zip": ONE, "1001.zip": OTHER}, roster=PLAIN)
    assert list(work_of(students).values()) == [OTHER, ONE, "missing"]


def test_two_numbers_with_no_roster_are_pointed_out(tmp_path):
    students, _ = take(tmp_path, {"2021001_甲甲_2021002_乙乙.zip": ONE, "2021003_丙丙.zip": ONE})
    assert ["--roster" in notes_on(s) for s in students.values()] == [True, False]


GRADESCOPE = "submission_1:\n  :submitters:\n  - {':name': Student A, ':sid': '1002'}\n"


@pytest.mark.parametrize(
    ("files", "roster"),
    [
        ({"1002_Student A.zip": ONE}, PLAIN),
        ({"1001_Student A.zip": ONE | manifest("1002", "Student A")}, PLAIN),
        (LAYOUTS["blackboard"](0, "1002", "Student A", ONE), PLAIN),
        ({"submission_1": ONE, "submission_metadata.yml": GRADESCOPE}, PLAIN),
        ({"astudent_7_900_1002_lab.py": ""}, PLAIN),
        ({"astudent_42_900_rms.py": ""}, CANVAS_GROUPS),
        ({"Student A_7_assignsubmission_file/1002.zip": ONE}, PLAIN),
        ({"Student A_7_assignsubmission_file/1002_lab.py": ""}, PLAIN),
        ({"Student A_12_assignsubmission_file": ONE}, WORKSHEET),
        ({"7-305 - Student A - Jan 4, 2027 905 AM/1002_lab.py": ""}, PLAIN),
        (under("submitted/1001/linear_regression/", ONE | manifest("1002", "Student B")), PLAIN),
    ],
)
def test_one_students_number_with_anothers_name_is_held(tmp_path, files, roster):
    students, _ = take(tmp_path, files, roster=roster)
    (student,) = (s for s in students.values() if not s.missing)
    assert student.identity_holds and not student.holds


def test_a_mistyped_number_does_not_hold_its_owner(tmp_path):
    files = {"1002_Student A.zip": OTHER, "1002_Student B.zip": ONE}
    students, _ = take(tmp_path, files, roster=PLAIN)
    assert (why_held(students["1002"]), files_of(students["1002"])) == ("", ONE)
    assert "Student A" in why_held(students["1002~2"])
    assert "1002_Student A.zip" in notes_on(students["1001"])


def test_a_number_that_the_whole_class_types_holds_nobody(tmp_path):
    roster = "id,name\n" + "".join(f"{3100 + n},Student {n}\n" for n in range(5))
    files = {f"Student {n}_{n + 7}_assignsubmission_file/3101_lab.py": "" for n in range(5)}
    assert not any(s.is_held for s in take(tmp_path, files, roster=roster)[0].values())
