"""What the tests of `export` share. All students here are made up."""

import csv
import io
import zipfile

from downloads import (
    CLASS,
    write,
)
from grading import run_here

CANVAS = [
    ["Student", "ID", "SIS User ID", "Section", "Quiz (11)", "Linear regression (12)", "Total"],
    ["", "", "", "", "Manual Posting", "", ""],
    ["    Points Possible", "", "", "", "5.00", "10.00", "(read only)"],
    ["学生甲", "700", "0021001", "A", "4.50", "", "90.00"],
    ["学生乙", "701", "0021002", "A", "EX", "3.00", ""],
    ["Zoë, Student", "702", "0021003", "A", "", "", ""],
    ["Broken, Student", "703", "0021004", "A", "", "7.00", ""],
    ["Absent, Student", "704", "0021005", "A", "", "", ""],
]
MOODLE = [
    ["Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Last modified (grade)"],
    *([f"Participant {40 + n}", CLASS[n][1], "Submitted", "", "50.00", "-"] for n in range(3)),
]


def table(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def with_grades(rows, column, cells):
    """`rows`, with the cells of one column replaced by row number."""
    return [
        [cells.get(r, c) if k == column else c for k, c in enumerate(row)]
        for r, row in enumerate(rows)
    ]


def uploaded(rows, column, cells):
    """Canvas gets the columns that say who is who, and ours, for the students with a new grade."""
    filled = enumerate(with_grades(rows, column, cells))
    return [[*row[:4], row[column]] for at, row in filled if at in cells or not row[1].isdigit()]


UPLOAD = uploaded(CANVAS, 5, {3: "10", 4: "8.5", 5: "2"})


def succeed(*arguments):
    done = run_here(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def grade(folder, files, *options):
    handins = write(folder / "download.zip", files)
    succeed("grade", handins, "--out", folder / "results", "--allow-unsandboxed", *options)
    return folder / "results"


def export(target, results, sheet, *options):
    out = results.parent / "upload.csv"
    sheet = write(results.parent / "sheet.csv", sheet)
    return succeed("export", target, results, "--sheet", sheet, "--out", out, *options), rows_of(
        out
    )


def pages(results):
    with zipfile.ZipFile(results.parent / "upload-feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def page(results, student_id):
    return (results / "students" / student_id / "feedback.html").read_bytes()
