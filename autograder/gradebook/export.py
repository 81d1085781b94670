"""Grades on their way out. Each function returns the lines to tell the instructor."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.written import Ledger
from autograder.gradebook.export_pairs import Pair, not_exported, pair_with_sheet, who
from autograder.gradebook.records import Gradebook, Row
from autograder.gradebook.results import Results
from autograder.intake.ids import folder_name
from autograder.intake.lms import nbgrader
from autograder.intake.lms.base import SheetLms
from autograder.intake.roster import read_roster
from autograder.intake.sheets import Line, Sheet, csv_bytes
from autograder.marking.scorecard import tidy
from autograder.report.answer_cells import nbgrader_id
from autograder.wording import _

NOT_CSV = (".xlsx", ".xls", ".ods", ".zip")


def export_sheet(
    lms: SheetLms, results: Results, sheet_path: Path, title: str | None, out: Path
) -> list[str]:
    """Fill in one column of the LMS's own sheet, and zip the feedback beside it."""
    book, roster = results.book, read_roster(sheet_path)
    if roster.lms is not lms:
        raise UserError(_(lms.wrong_sheet, path=sheet_path))
    if out.is_dir():
        out /= f"{lms.key}.csv"
    if out.suffix.lower() in NOT_CSV:
        raise UserError(
            _("The LMS takes its sheet back as CSV. Give --out {name}.csv.", name=out.stem)
        )
    lines = [person.line for person in roster.people if person.line]
    column = lms.grade_column(roster.sheet, lines, title, [book.assignment, book.title])
    pairs, remarks = pair_with_sheet(book.rows, roster)
    if column.maximum is None:
        remarks.append(
            _(
                "The sheet gives no maximum, so grades stay out of {maximum}.",
                maximum=book.max_score,
            )
        )
    upload = SheetUpload(lms, roster.sheet, column.place, column.maximum or book.max_score)
    graded = [pair for pair in pairs if upload.enter(pair, pair.total / book.max_score)]
    feedback = FeedbackUpload(lms, results, graded)
    archive = out.with_name(f"{out.stem}-feedback.zip")
    _write(results, {out: upload.csv(lines), archive: _zip(feedback.pages)}, sheet_path)
    return [
        _(
            "Wrote {path}: {graded} of {students} students have a new grade under {title!r}, "
            "out of {maximum}.",
            path=out,
            graded=len(graded),
            students=len(lines),
            title=roster.sheet.header[column.place].strip(),
            maximum=tidy(upload.maximum),
        ),
        _wrote_pages(archive, feedback.pages),
        *lms.advice(late_penalty=book.late.has_penalty, unplaced_pages=feedback.unplaced),
        *remarks,
        *upload.remarks,
        *feedback.remarks,
    ]


class SheetUpload:
    """An LMS's sheet, while its column of grades is filled in."""

    def __init__(self, lms: SheetLms, sheet: Sheet, column: int, maximum: float) -> None:
        self._lms, self._sheet, self._column, self.maximum = lms, sheet, column, maximum
        self._grades: dict[int, str] = {}  # by the line's number
        self.remarks: list[str] = []

    def enter(self, pair: Pair, share: float) -> bool:
        """Whether the sheet took the grade."""
        student, grade = who(pair.row.student), tidy(share * self.maximum)
        if self._lms.is_locked(self._sheet, pair.line, self._column):
            self.remarks.append(
                _(
                    "Not exported: {student}. The sheet has the grade excused or locked.",
                    student=student,
                )
            )
            return False
        if not 0 <= grade <= self.maximum:
            maximum = tidy(self.maximum)
            self.remarks.append(
                _(self._lms.out_of_range, student=student, grade=grade, maximum=maximum)
            )
        before = pair.line[self._column]
        if before and not _is_number(before, grade):
            self.remarks.append(
                _(
                    "Replaced: {student} had {before}, and now has {grade}.",
                    student=student,
                    before=before,
                    grade=grade,
                )
            )
        self._grades[pair.line.number] = str(grade)
        return True

    def csv(self, student_lines: list[Line]) -> bytes:
        """Every other cell keeps its text. `student_lines` are the lines of all the students."""
        header = self._sheet.header
        table = [header]
        skipped = {line.number for line in student_lines} - self._grades.keys()
        for line in self._sheet.rows:
            if self._lms.takes_stale_cells and line.number in skipped:
                continue
            cells = line.cells + [""] * (len(header) - len(line.cells))
            cells[self._column] = self._grades.get(line.number, cells[self._column])
            table.append(cells)
        places = self._lms.uploaded_columns(self._sheet, self._column)
        return csv_bytes(([cells[place] for place in places] for cells in table), verbatim=True)


def _is_number(cell: str, number: float) -> bool:
    try:
        return float(cell.replace(",", ".")) == number
    except ValueError:
        return False


class FeedbackUpload:
    """The feedback pages, under the names by which an LMS takes them back."""

    def __init__(self, lms: SheetLms, results: Results, pairs: list[Pair]) -> None:
        self.pages: dict[str, Path] = {}
        self.unplaced = 0
        self.remarks: list[str] = []
        readers: dict[str, list[Row]] = defaultdict(list)
        for pair in pairs:
            for page in results.feedback_files(pair.row):
                name = lms.feedback_name(pair.row.student, pair.person, page.name)
                self.unplaced += name is None
                name = name or _named_by_id(pair.row, page)
                self.pages.setdefault(name, page)
                readers[name].append(pair.row)
        # The LMS shows a group one file, and a member's own marks are not for the others to read.
        for name, (first, *others) in readers.items():
            if any(_personal(row) != _personal(first) for row in others):
                del self.pages[name]
                self.remarks.append(
                    _(
                        "No feedback page for the group of {student}: its members' marks or "
                        "comments differ. `export feedback` gives each their own.",
                        student=who(first.student),
                    )
                )


def _personal(row: Row) -> tuple[object, ...]:
    return row.shared_key, row.total, row.comment, row.marks, row.extension


def export_feedback(results: Results, out: Path) -> list[str]:
    """The feedback pages named by id, for a course that has no LMS to take them back."""
    rows = results.book.rows
    pages = {
        _named_by_id(row, page): page
        for row in rows
        if row.total is not None
        for page in results.feedback_files(row)
    }
    out = out / "feedback.zip" if out.is_dir() else out
    _write(results, {out: _zip(pages)})
    return [_wrote_pages(out, pages), *_without_total(rows)]


def export_nbgrader(book: Gradebook, out: Path) -> list[str]:
    # Written work that is still unmarked may be marked in nbgrader.
    rows = [row for row in book.rows if row.total is not None or row.status == "unmarked"]
    path = out / "gradebook.db" if out.is_dir() else out
    assignment = nbgrader.Points(
        book.assignment,
        exercises={nbgrader_id(name): points for name, points in book.exercises.items()},
        questions={nbgrader_id(each.id): each.points for each in book.questions},
        written=book.written_points,
    )
    manual = nbgrader.write_gradebook(path, assignment, [_for_nbgrader(row, book) for row in rows])
    return [
        _("Wrote to {path}, with students: {count}.", path=path, count=len(rows)),
        *(
            _("Kept: the manual score of {student} for {cell}.", student=who(student), cell=cell)
            for student, cell in manual
        ),
        *(
            _(
                "Unmarked: the written work of {student} is left for nbgrader.",
                student=who(row.student),
            )
            for row in book.standing("unmarked")
        ),
        *(
            _(
                "Late: {student} loses {share}% once the written work is marked. If you mark it "
                "in nbgrader, enter that penalty there.",
                student=who(row.student),
                share=tidy(100 * share),
            )
            for row in book.standing("unmarked")
            if (share := book.late.share_lost(row.days_late))
        ),
        *_without_total(row for row in book.rows if row.status != "unmarked"),
    ]


def _for_nbgrader(row: Row, book: Gradebook) -> nbgrader.Scores:
    return nbgrader.Scores(
        row.student,
        row.time,
        exercises={nbgrader_id(name): each.score for name, each in row.exercises.items()},
        questions={nbgrader_id(name): mark for name, mark in row.marks.items()},
        earned=None if row.total is None else row.total + row.late_penalty,
        late_penalty=row.late_penalty if row.late_penalty or book.late.has_penalty else None,
    )


def _without_total(rows: Iterable[Row]) -> list[str]:
    return [not_exported(row, row.reason) for row in rows if row.total is None]


def _wrote_pages(archive: Path, pages: dict[str, Path]) -> str:
    return _("Wrote {path}, with feedback pages: {count}.", path=archive, count=len(pages))


def _named_by_id(row: Row, page: Path) -> str:
    return folder_name(row.id) + page.suffix


def _zip(pages: dict[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages.items():
            info = zipfile.ZipInfo(name)  # with no date, the same pages give the same bytes
            info.external_attr = 0o644 << 16
            archive.writestr(info, page.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _write(results: Results, files: dict[Path, bytes], *inputs: Path) -> None:
    """Replace only what an earlier export wrote and nobody has changed since."""
    for path in files:
        if path.is_file() and any(map(path.samefile, inputs)):
            raise UserError(_("{path} is the downloaded sheet. Choose another --out.", path=path))
    ledger = Ledger(results.folder / "instructor" / "exported.txt")
    if theirs := ledger.in_the_way(files):
        raise UserError(
            _(
                "{path} exists, and is not as `export` left it. Remove it or choose another --out.",
                path=theirs,
            )
        )
    ledger.write(files)
