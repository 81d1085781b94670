"""Rosters and other sheets as people save them. All students here are made up."""

import csv
import io
import random
from datetime import datetime

import pytest
from babel.dates import format_date
from downloads import notes_on, take, why_held, workbook, write

from autograder.course.errors import UserError
from autograder.intake.roster import read_roster
from autograder.intake.sheets import csv_bytes, read_sheet
from autograder.intake.times import LANGUAGES, read_time

ONE = {"rms.py": b"one"}
PEOPLE = [("0021001", "学生甲"), ("0021002", "Student, B")]
CLEAN = 'student_id,name\n0021001,学生甲\n0021002,"Student, B"\n'
SAVED = {
    "clean": CLEAN,
    "with a BOM": CLEAN.encode("utf-8-sig"),
    "GBK": '学号,姓名\r\n0021001,学生甲\r\n0021002,"Student, B"'.encode("gbk"),
    "Unicode text": "学号\t姓名\r\n0021001\t学生甲\r\n0021002\tStudent, B\r\n".encode("utf-16"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\nStudent ID;NAME\n0021001;学生甲\n0021002;Student, B\n",
    "a title and gaps": "Name: Lab 3, spring\n\n" + CLEAN.replace("\n", "\n,\n") + "Total: 2,\n",
    "spaces": 'Student No. , Full Name\n 0021001 , 学生甲\n0021002, "Student, B"\n',
    "kept as text": '序号,姓 名,学 号\n1,学生甲,="0021001"\n2,"Student, B",\'0021002\n',
    "listed twice": CLEAN + CLEAN,
    "two name columns": 'ID,First name,Last name\n0021001,生甲,学\n0021002,"Student,",B\n',
    "a workbook": workbook([["Notes"]], [["点名册"], [], ["学号", "姓名"], *PEOPLE]),
    "Canvas": (
        "Student,ID,SIS User ID,Section,Lab (1)\n    Points Possible,,,,10\n"
        '学生甲,7,0021001,A,\n"Student, B",8,0021002,A,\n"Student, Test",9,,A,\n'
    ),
    "Canvas, with split names": (
        "LastName,FirstName,ID,SIS User ID,Section,Lab (1)\n    Points Possible,,,,,10\n"
        '学,生甲,7,0021001,A,\nB,"Student,",8,0021002,A,\nStudent,Test,9,,A,\n'
    ),
    "Brightspace": 'OrgDefinedId,Last Name,First Name\n#0021001,学,生甲\n#0021002,B,"Student,"\n',
    "Moodle, rearranged": (
        "Full name,ID number,Identifier\n学生甲,0021001,Participant 7\n"
        '"Student, B",0021002,Participant 8'
    ),
    "Moodle": (
        "Identifier,Full name,ID number,Status,Grade\n"
        'Participant 7,学生甲,0021001,,\nParticipant 8,"Student, B",0021002,,\n'
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_roster_as_people_save_it(tmp_path, form):
    roster = read_roster(write(tmp_path / "roster", SAVED[form]))
    assert [(person.student.id, person.student.name) for person in roster.people] == PEOPLE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("0021001,学生甲\n", "no header"),
        ("student_id,name\n", "no students"),
        ("student_id,name\n1,A\n1,B\n", "rows 2 and 3"),
        ("student_id,name\n2.02101E+11,A\n", "rounded"),
        ('student_id,name\n1,"A\n2,B\n', "row 2.*quotation"),
        ("student_id,name,Name\n1,A,B\n", "two columns"),
        ("Matrikel,name\n2021001,A\n", "Matrikel"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_roster_that_cannot_be_used_says_why(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read_roster(write(tmp_path / "roster", content))


def test_the_roster_names_students_and_lists_the_missing(tmp_path):
    roster = "id,name,email\n001,A,a@example.org\n002,Student B,\n2021003,C,\n004,D,\n"
    files = {"a.py": "", "B Student": ONE, "C_2021003": ONE, "guest": ONE}
    students, _ = take(tmp_path, files, roster=roster)
    assert {s.student.id: (s.source, s.missing) for s in students.values()} == {
        "001": ("a.py", False),
        "002": ("B Student", False),
        "2021003": ("C_2021003", False),
        "004": ("", True),
        "guest": ("guest", False),
    }
    assert "Not on the roster" in notes_on(students["guest"])


def test_zeros_that_a_spreadsheet_dropped_come_back(tmp_path):
    roster = workbook([["学号", "姓名"], [21001, "学生甲"], [21002, "学生乙"]])
    students, _ = take(tmp_path, {"0021001": ONE, "21002": ONE}, roster=roster)
    assert {s.student.id: s.student.name for s in students.values()} == {
        "0021001": "学生甲",
        "21002": "学生乙",
    }


def test_an_lms_number_is_not_taken_for_a_student_number(tmp_path):
    files = {"Student B_1_assignsubmission_file": ONE, "Guest_2_assignsubmission_file": ONE}
    students, _ = take(tmp_path, files, roster="id,name\n1,Student A\n2,Student C\n3,Student B\n")
    assert {s.student.name: (s.student.id, s.missing, why_held(s)) for s in students.values()} == {
        "Student A": ("1", True, ""),
        "Student B": ("3", False, ""),
        "Student C": ("2", True, ""),
        "Guest": ("moodle-2", False, ""),
    }


def test_namesakes_are_told_apart_by_number_or_not_at_all(tmp_path):
    roster = "学号,姓名\n2021001,学生甲\n2021002,学生甲\n"
    files = {"学生甲_7_900_2021002-学生甲.py": "", "学生甲_8_901_work.py": ""}
    students, _ = take(tmp_path, files, roster=roster)
    assert students["2021002"].student.lms.id == "7"
    assert students["2021001"].missing
    assert "学生甲_8_901" in notes_on(students["2021001"])


def test_a_mistyped_number_gives_nobody_anothers_grade(tmp_path):
    roster = "学号,姓名\n2021001,学生甲\n2021002,学生乙\n2021003,学生丙\n"
    students, _ = take(tmp_path, {"2021002-学生甲": ONE, "2021033-学生丙": ONE}, roster=roster)
    assert "on the roster 2021002 is 学生乙" in why_held(students["2021002"])
    assert students["2021001"].missing
    assert "by name" in notes_on(students["2021003"])


def test_moodles_worksheet_gives_the_times(tmp_path):
    roster = (
        "Identifier,Full name,Status,Grade,Last modified (submission)\n"
        'Participant 7,A,,,"Saturday, 2 January 2027, 9:05 PM"\n'
    )
    students, _ = take(tmp_path, {"A_7_assignsubmission_file": ONE}, roster=roster)
    assert students["7"].time == datetime(2027, 1, 2, 21, 5)


@pytest.mark.parametrize(
    ("cell", "number"), [("2,5", 2.5), ("+3", 3), ("−1.5", -1.5), ("１０", 10), ("", None)]
)
def test_numbers(tmp_path, cell, number):
    sheet = read_sheet(write(tmp_path / "s", f"id;points\na;{cell}\n"), ["id", "points"])
    assert sheet.number(sheet.rows[0], 1) == number


@pytest.mark.parametrize("cell", ["1,000", "nan", "inf", "5%", "1 2", "five"])
def test_what_is_no_clear_number_is_refused(tmp_path, cell):
    sheet = read_sheet(write(tmp_path / "s", f"id;points\na;{cell}\n"), ["id", "points"])
    with pytest.raises(UserError, match="row 2"):
        sheet.number(sheet.rows[0], 1)


def test_any_text_stays_text_and_is_read_back(tmp_path):
    rng = random.Random(0)
    pieces = ["=1+1", "+", "-", "@", '"', ",", ";", ', "', "\n", "\t", "学生", "a"]
    texts = ["".join(rng.choices(pieces, k=3)) + "." for _ in range(500)]
    data = csv_bytes([["id", "name"], *([-n, text] for n, text in enumerate(texts, 1))])
    assert data.startswith(b"\xef\xbb\xbf")
    _, *written = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert all(number[0] == "-" and text[0] not in "=+-@\t\n" for number, text in written)
    rows = read_sheet(write(tmp_path / "s", data), ["id", "name"]).rows
    assert [row[1] for row in rows] == [text.strip() for text in texts]


@pytest.mark.parametrize(
    ("status", "due", "day"),
    [
        ("Submitted", "", None),
        ("Submitted", "Friday, 8 January 2027, 11:59 PM", 8),
        ("Submitted", "2027-01-08 23:59", 8),
        ("Submitted", "18/01/2027 23:59", 18),
        ("Submitted", "1/18/2027 11:59 PM", 18),
        ("Submitted -  - Extension granted until: Friday, January 8, 2027, 23:59 - Graded", "-", 8),
        ("Extension granted until: 9 January 2027, 11:59 PM", "8 January 2027, 11:59 PM", 9),
        ("Extension granted until: 7 January 2027, 11:59 PM", "8 January 2027, 11:59 PM", 8),
    ],
)
def test_moodles_worksheet_gives_each_students_deadline(tmp_path, status, due, day):
    roster = f'Identifier,Full name,Status,Due date,Grade\nParticipant 7,A,"{status}","{due}",\n'
    student = take(tmp_path, {"A_7_assignsubmission_file": ONE}, roster=roster)[0]["7"]
    assert (student.due, student.notes) == (day and datetime(2027, 1, day, 23, 59), [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "written",
    [
        "Samstag, {day}. Oktober 2027, 21:05",
        "samedi {day} octobre 2027, 21:05",
        "sábado, {day} de octubre de 2027, 9:05 p. m.",
        "sábado, {day} out. 2027, 21:05",
        "dissabte, {day} d’octubre 2027, 21:05",
        "subota, {day}. listopada 2027., 21:05",
        "суббота, {day} октября 2027, 21:05",
        "lauantai {day}. lokakuuta 2027, 21.05",
        "2027. október {day}., szombat, 21:05",
        "2027年10月{day}日 星期六 21:05",
        "2027年 10月 {day}日(週六) 下午 9:05",
        "2027年 10月 {day}日(土曜日) 21:05",
        "2027년 10월 {day}일 토요일, 오후 9:05",
    ],
)
def test_a_translated_worksheet_gives_the_times_and_the_deadlines(tmp_path, written):
    def on(day):
        return f'"{written.format(day=day)}"'

    extended = f'"Abgegeben - Verlängert bis: {on(23)[1:-1]} - Bewertet"'
    roster = "ID,Wer,Nr,Stand,Ab,Bis,Ende,Note,Bestwertung,Änderbar,Abgabe,Am,Kommentar\n" + (
        f"Teilnehmer/in7,A,,Abgegeben,{on(2)},{on(9)},,,20,Ja,{on(16)},{on(30)},\n"
        f"Teilnehmer/in8,B,,{extended},{on(2)},{on(9)},,,20,Ja,{on(2)},-,\n"
        f"Teilnehmer/in9,C,,Keine Abgabe,{on(2)},{on(9)},,,20,Ja,-,-,\n"
        "Summe,,,,,,,,60,,,,\n"
    )
    files = {"A_7_assignsubmission_file": ONE, "B_8_assignsubmission_file": ONE}
    students = take(tmp_path, files, roster=roster)[0]
    assert [(students[key].time, students[key].due, students[key].notes) for key in "78"] == [
        (datetime(2027, 10, handed_in, 21, 5), datetime(2027, 10, due, 21, 5), [])
        for handed_in, due in ((16, 9), (2, 23))
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["2 listopada 2027, 21:05", "02.10.27 21:05", "Thứ Bảy, 2 tháng 10 2027, 9:05 CH"]
)
def test_a_translated_time_that_is_unclear_is_listed(tmp_path, text):
    header = "ID,Wer,Stand,Note,Bestwertung,Änderbar,Abgabe,Am\n"
    roster = f'{header}Teilnehmer/in7,A,Abgegeben,,20,Ja,"{text}",-\n'
    student = take(tmp_path, {"A_7_assignsubmission_file": ONE}, roster=roster)[0]["7"]
    assert student.time is None and text in notes_on(student)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_month_is_read_in_every_language(language):
    times = [datetime(2027, month, 5, 21, 5) for month in range(1, 13)]
    written = [f"{format_date(time, 'full', language)}, 21:05" for time in times]
    assert list(map(read_time, written)) == times


def test_a_time_that_may_be_read_two_ways_is_listed_and_not_guessed(tmp_path):
    roster = "Identifier,Full name,Status,Due date,Grade\nParticipant 7,A,,08/01/2027 23:59,\n"
    student = take(tmp_path, {"A_7_assignsubmission_file": ONE}, roster=roster)[0]["7"]
    assert student.due is None and "08/01/2027" in notes_on(student)


def test_an_own_list_with_split_names_and_sections_is_not_canvas(tmp_path):
    roster = "Last Name,First Name,ID,Section\nA,Student,1001,Monday\n"
    student = take(tmp_path, {"astudent_7_900_rms.py": ""}, roster=roster)[0]["1001"]
    assert (student.missing, student.student.section) == (False, "Monday")


@pytest.mark.parametrize(
    ("folder", "second_column"), [("Teilnehmer_in", "Abgegeben"), ("学生甲", "???{n}")]
)
def test_a_worksheet_with_hidden_or_lost_names_matches_by_number(tmp_path, folder, second_column):
    lines = (f"Teilnehmer/in{n},{second_column.format(n=n)},,20,Ja,-,-,\n" for n in (7, 8))
    roster = "ID,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Am,Kommentar\n" + "".join(lines)
    student = take(tmp_path, {f"{folder}_7_assignsubmission_file": ONE}, roster=roster)[0]["7"]
    assert (student.missing, student.is_held) == (False, False)
