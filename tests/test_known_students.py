"""One person is one row across runs, whenever the roster comes. All students here are made up."""

import random

import pytest
from downloads import (
    CLASS,
    GROUPS,
    LAYOUTS,
    MOODLE_GROUPS,
    ONE,
    OTHER,
    PLAIN,
    ROSTER,
    WORKSHEET,
    download,
    intake,
    notes_on,
    why_held,
)


def students_of(found):
    return [submission.student for submission in found.submissions]


def renamed(found):
    return {old: [student.id for student in now] for old, now in found.known.items()}


def handed_in(found):
    return {s.student.id: s for s in found.submissions if not s.missing}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_roster_added_later_gives_what_it_would_have_given_at_first(tmp_path, layout):
    before = students_of(intake(tmp_path, download(layout)))
    after = intake(tmp_path, download(layout), roster=ROSTER, known=before)
    assert list(renamed(after).values()) == [[number] for number, _, _ in CLASS]
    assert after.submissions[0].notes == intake(tmp_path, None, roster=ROSTER).submissions[0].notes
    assert students_of(after) == students_of(intake(tmp_path, None, roster=ROSTER))


@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"gradescope", "clones"}))
def test_a_late_student_finds_their_row_without_the_roster(tmp_path, layout):
    known = students_of(intake(tmp_path / "1", {"0021001": ONE}, roster=ROSTER))
    late = intake(tmp_path / "2", LAYOUTS[layout](1, *CLASS[1]), known=known)
    assert [(s.student.id, why_held(s)) for s in late.submissions] == [("0021002", "")]
    assert renamed(late) == {number: [number] for number, _, _ in CLASS}


def test_a_groups_row_goes_to_its_members(tmp_path):
    known = students_of(intake(tmp_path / "1", MOODLE_GROUPS))
    found = intake(tmp_path / "2", {"guest": ONE}, roster=WORKSHEET, known=known)
    assert renamed(found) == {"12": ["1001", "1003"], "13": ["1002", "1004"]}


def test_groups_are_remembered(tmp_path):
    known = students_of(intake(tmp_path / "1", {"Team 1": ONE}, roster=GROUPS))
    assert list(handed_in(intake(tmp_path / "2", {"Team 2": ONE}, known=known))) == ["1002", "1004"]


def test_a_roster_puts_an_earlier_handin_in_doubt(tmp_path):
    known = students_of(intake(tmp_path / "1", {"1002_Student A": ONE}))
    found = intake(tmp_path / "2", {"1003": ONE}, roster=PLAIN, known=known)
    assert "Student B" in str(found.known_holds["1002"][0])


def test_nobody_takes_over_anothers_row(tmp_path):
    known = students_of(intake(tmp_path / "1", {"2021001-学生甲": ONE, "学生乙_7_900_rms.py": ""}))
    files = {"2021001-学生丙": OTHER, "学生乙_8_901_rms.py": "", "2021009-学生甲": OTHER}
    found = handed_in(intake(tmp_path / "2", files, known=known))
    assert {key: s.is_held for key, s in found.items()} == {
        "2021001~2": True,
        "2021009": False,
        "8": False,
    }


def test_namesakes_on_two_sections_rosters_stay_apart(tmp_path):
    known = students_of(intake(tmp_path / "1", {"1001": ONE}, roster="id,name\n1001,Student A\n"))
    found = intake(tmp_path / "2", {"2001": ONE}, roster="id,name\n2001,Student A\n", known=known)
    assert renamed(found) == {"1001": ["1001"]}


def test_a_mended_clash_leaves_no_row_behind(tmp_path):
    known = students_of(intake(tmp_path / "1", {"2021001-学生甲": ONE, "2021001-学生乙": OTHER}))
    assert [student.name for student in known] == ["学生乙", "学生甲"]
    mended = intake(tmp_path / "2", {"2021002-学生甲": ONE, "2021001-学生乙": OTHER}, known=known)
    assert renamed(mended) == {"2021001": ["2021001"], "2021001~2": ["2021002"]}
    assert not any(submission.is_held for submission in mended.submissions)


@pytest.mark.slow
def test_the_same_download_again_changes_no_row_hold_or_note(tmp_path):
    """For any mixture of layouts, slips and rosters."""
    rng = random.Random(0)
    numbers, names = ["1001", "1002", "1003", "1009"], [f"Student {x}" for x in "ABCZ"]
    layouts = ["plain", "canvas", "moodle", "chaoxing", "brightspace", "blackboard"]

    def summary(found):
        return [(s.student.id, s.source, s.is_held, notes_on(s)) for s in found.submissions]

    for case in range(150):
        files = {}
        for n in rng.sample(range(4), rng.randint(2, 4)):
            number = numbers[n] if rng.random() < 0.8 else rng.choice(numbers)
            files |= LAYOUTS[rng.choice(layouts)](n, number, names[n], {"rms.py": f"{n}"})
        folder, roster = tmp_path / str(case), rng.choice([None, PLAIN, GROUPS])
        first = intake(folder, files, roster=roster)
        again = intake(folder, None, roster=roster, known=students_of(first))
        assert summary(again) == summary(first), list(files)
        assert renamed(again) == {student.id: [student.id] for student in students_of(first)}
