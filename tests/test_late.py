"""Late work and extensions."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest
from grading import add_settings, adjust, feedback, grade, grades, refusal, totals, write_students
from support import REFERENCE, write_handin

from autograder.course.errors import UserError
from autograder.course.late import LatePolicy
from autograder.gradebook.lateness import judge_lateness, read_extension
from autograder.gradebook.records import KeptHandIn, Row
from autograder.intake.records import Student

RULE = "[late]\ndue = 2027-03-01T23:59:00+08:00\npercent_per_day = 10\nmax_percent = 50\n"


def nbgrader_class(folder, **times):
    for student, time in times.items():
        work = write_handin(folder / "submitted" / student / "linear_regression")
        (work / "timestamp.txt").write_text(f"{time}.000000 UTC", "utf-8")
    return folder / "submitted"


def flat_class(folder, *prefixes):
    folder.mkdir()
    for prefix in prefixes:
        for module in REFERENCE.glob("[!t]*.py"):
            (folder / f"{prefix}_{module.name}").write_bytes(module.read_bytes())
    return folder


@pytest.mark.slow
def test_each_day_begun_costs_its_share_up_to_the_cap(course, tmp_path):
    times = {"a": "03-01 15:59:00", "b": "03-01 15:59:01", "c": "03-03 16:00:00"}
    times["d"] = "04-01 00:00:00"
    handins = nbgrader_class(tmp_path, **{key: f"2027-{time}" for key, time in times.items()})
    grade(handins, out := tmp_path / "out", "--course", course)
    assert set(totals(out).values()) == {"100"}
    add_settings(course, RULE)
    grade(handins, out, "--course", course)
    assert totals(out) == {"a": "100", "b": "90", "c": "70", "d": "50"}
    assert grades(out)["c"]["late_penalty"] == "30"
    assert "Late by 3 days (30% of the score)" in feedback(out, "c")


@pytest.mark.slow
def test_extensions_as_people_type_them(course, tmp_path):
    # Handed in on 14 March at 20:00 by the course's clock, 13 days late.
    expected = {
        "12": "90",
        "13 days": "100",
        "Excused": "100",
        "2027-03-14": "100",
        "2027/3/13": "90",
        "2027年3月14日 18:00": "90",
        "14.03.2027 20:00": "100",
        "3/14/2027 7 PM": "90",
        "14 Mar 2027": "100",
        "2027-03-14T12:30Z": "100",
        "": "50",
    }
    ids = {f"s{number:02}": text for number, text in enumerate(expected)}
    handins = nbgrader_class(tmp_path, **dict.fromkeys(ids, "2027-03-14 12:00:00"))
    add_settings(course, RULE)
    (out := tmp_path / "out").mkdir()
    lines = ["student_id,points,extension", *(f"{key},,{text}" for key, text in ids.items())]
    (out / "adjustments.csv").write_text("\n".join(lines), "utf-8")
    grade(handins, out, "--course", course)
    assert {ids[key]: total for key, total in totals(out).items()} == expected
    assert "extension until 2027-03-13 23:59+08:00" in feedback(out, "s00")
    assert "excused" in feedback(out, "s02")


@pytest.mark.slow
def test_the_canvas_flag_counts_as_one_day(course, tmp_path):
    handins = flat_class(tmp_path / "in", "one_11_901", "two_LATE_12_902", "three_LATE_13_903")
    add_settings(course, RULE + "percent = 5")
    (out := tmp_path / "out").mkdir()
    (out / "adjustments.csv").write_text("student_id,points,extension\n13,,2\n", "utf-8")
    said = grade(handins, out, "--course", course)
    assert totals(out) == {"11": "100", "12": "85", "13": "100"}
    assert "12: Flagged late with no time, so one day is counted" in said
    assert "13: Flagged late with no time, so the extension is taken" in said
    assert "carry no time" not in said

    times = '11,,,2027-03-01 23:59\n12,,,"Mar 4, 2027 at 9:05am"\n13,,2,2027-03-04 9 am'
    adjust(out, f"student_id,points,extension,handed_in\n{times}\n")
    assert totals(out) == {"11": "100", "12": "65", "13": "85"}
    assert not any(row["listed"] for row in grades(out).values())
    assert "Late by 3 days" in feedback(out, "12")
    with pytest.raises(UserError, match="row 2: the time '2027-03-04' under handed_in"):
        adjust(out, "student_id,points,handed_in\n12,,2027-03-04\n")


@pytest.mark.slow
def test_a_time_with_no_zone_is_on_the_course_clock(course, tmp_path):
    attempts = ("Lab_a_attempt_2027-03-01-23-58-00", "Lab_b_attempt_2027-03-02-00-10-00")
    add_settings(course, RULE)
    grade(flat_class(tmp_path / "in", *attempts), tmp_path / "out", "--course", course)
    assert totals(tmp_path / "out") == {"a": "100", "b": "90"}


@pytest.mark.slow
def test_the_zone_of_the_due_date_is_not_guessed(course, tmp_path):
    handins = nbgrader_class(tmp_path, a="2027-03-01 20:00:00", b="2027-03-01 20:00:00")
    add_settings(course, RULE.replace("+08:00", ""))
    assert "offset from UTC" in refusal(handins, tmp_path / "out", "--course", course)


@pytest.mark.slow
def test_modification_times_are_never_used(course, tmp_path):
    handins = write_students(tmp_path / "in", "a", "b")
    for path in handins.rglob("*"):
        os.utime(path, (2e9, 2e9))
    add_settings(course, RULE)
    said = grade(handins, tmp_path / "out", "--course", course)
    assert "2 of the hand-ins carry no time or late flag, and count as on time: a, b." in said
    assert totals(tmp_path / "out") == {"a": "100", "b": "100"}


@pytest.mark.parametrize("seed", range(5))
def test_later_never_costs_less_and_grace_costs_nothing(seed):
    draw, due = random.Random(seed), datetime(2027, 3, 1, tzinfo=UTC)
    policy = LatePolicy(due, *(draw.randrange(100) for _ in range(4)))
    minutes = sorted([policy.grace_minutes, *(draw.uniform(-3e3, 2e4) for _ in range(200))])
    lost = [policy.share_lost(policy.days_late(due + timedelta(minutes=m), due)) for m in minutes]
    assert lost == sorted(lost)
    assert lost[minutes.index(policy.grace_minutes)] == 0 < lost[-1] <= policy.max_percent / 100


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("2027-03-05 11 pm", "23:00"),
        ("5 Mar 2027 11PM", "23:00"),
        ("2027-03-05 23:00", "23:00"),
        ("2027-03-05 6 pm", "18:00"),
        ("2027-03-05 11:30 pm", "23:30"),
        ("2027-03-05", "23:59"),
    ],
)
def test_an_extension_ends_when_it_says(typed, ends):
    assert f"{read_extension(typed):%Y-%m-%d %H:%M}" == f"2027-03-05 {ends}"


def judged(extension="", due=None, policy_due=datetime(2027, 3, 10, tzinfo=UTC), **handin):
    row = Row(student=Student("a"), handin=KeptHandIn(**handin), due=due)
    policy = LatePolicy(policy_due, percent_per_day=10)
    found = judge_lateness(row, policy, read_extension(extension))
    return found.days, " ".join(map(str, found.listed))


def test_an_extension_never_moves_a_deadline_earlier():
    days, listed = judged("2026-03-12", time=datetime(2027, 3, 9))
    assert (days, "has no effect" in listed) == (0, True)
    assert judged("2026-03-12", late=True)[0] == 1
    assert judged(due=datetime(2027, 3, 1), time=datetime(2027, 3, 9)) == (0, "")


@pytest.mark.parametrize(
    ("extension", "time", "days", "is_listed"),
    [
        ("2027-03-30", "2027-03-30T23:30Z", 0, True),
        ("21", "2027-03-31T00:30Z", 1, True),
        ("2027-03-30 23:59+01:00", "2027-03-30T23:30", 1, True),
        ("2027-03-30 23:59+01:00", "2027-03-30T23:30Z", 1, False),
        ("2027-03-30", "2027-03-30T23:30", 0, False),
        ("2027-03-30", "2027-03-30T22:30Z", 0, False),
        ("", "2027-03-10T00:30Z", 1, False),
    ],
)
def test_a_student_is_listed_where_summer_time_could_decide(extension, time, days, is_listed):
    counted, listed = judged(extension, time=datetime.fromisoformat(time))
    assert (counted, "clocks have changed" in listed) == (days, is_listed)


def test_an_extension_counts_from_the_lms_own_due_date():
    due, time = datetime(2027, 3, 12), datetime(2027, 3, 13, 12)
    assert [judged(days, due, time=time)[0] for days in ("", "1", "2")] == [2, 1, 0]
    assert judged(due=due, time=time, policy_due=None)[0] == 2


@pytest.mark.parametrize("due", [datetime(2027, 3, 10, tzinfo=UTC), datetime(2027, 3, 10)])
def test_a_late_commit_is_listed_and_costs_nothing(due):
    committed = datetime(2027, 3, 11, tzinfo=UTC)
    days, listed = judged(policy_due=due, committed=committed)
    assert (days, "committed at 2027-03-11" in listed) == (0, True)
    assert judged("2", policy_due=due, committed=committed) == (0, "")


@pytest.mark.parametrize("seed", range(3))
def test_no_extension_ever_makes_anyone_later(seed):
    draw = random.Random(seed)

    def some_time():
        return datetime(2027, 3, 10) + timedelta(hours=draw.randint(-200, 200))

    for _ in range(100):
        handin = draw.choice([{"time": some_time()}, {"late": True}])
        typed = draw.choice([f"{some_time():%Y-%m-%d %H:%M}", str(draw.randrange(5))])
        assert judged(typed, draw.choice([None, some_time()]), **handin)[0] <= judged(**handin)[0]
