"""Made-up downloads: archives of every kind, workbooks, and one class in each layout."""

import io
import json
import struct
import tarfile
import zipfile
import zlib
from xml.sax.saxutils import escape

from support import EXERCISES, REFERENCE, ROOT

from autograder.course.layout import Course
from autograder.intake.download import read_download
from autograder.intake.roster import read_roster

ASSIGNMENT = Course(ROOT).assignment("linear_regression")
RIGHT = {f"{name}.py": (REFERENCE / f"{name}.py").read_bytes() for name in EXERCISES}
# Student number, name, and the modules handed in. Each has another score.
CLASS = [
    ("0021001", "学生甲", RIGHT),
    ("0021002", "学生乙", {name: code for name, code in RIGHT.items() if name != "rms.py"}),
    ("0021003", "Student Zoë", {"computeCost.py": RIGHT["computeCost.py"]}),
]
SCORES = {"0021001": 100, "0021002": 85, "0021003": 20}
ROSTER = "学号,姓名\n" + "".join(f"{number},{name}\n" for number, name, _ in CLASS)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, encoding=None, compression=zipfile.ZIP_DEFLATED):
    """With `encoding`, names go in without the UTF-8 flag, as Windows and macOS write them."""

    class Unflagged(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.orig_filename.encode(encoding), self.flag_bits

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = (Unflagged if encoding else zipfile.ZipInfo)(name)
            archive.writestr(info, content, compression)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
            else:
                info = tarfile.TarInfo(name)
                info.size = len(as_bytes(content))
                archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def seven_zipped(files, **options):
    import py7zr

    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", **options) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return buffer.getvalue()


def rarred(files, extra=b"", claimed_size=None):
    """A RAR 5 archive with its files stored. `extra` is a record for each, such as a link's."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(body):
        sized = number(len(body)) + body
        return struct.pack("<I", zlib.crc32(sized)) + sized

    out = b"Rar!\x1a\x07\x01\x00" + block(b"\x01\x00\x00")
    area = number(len(extra)) + extra if extra else b""
    for name, content in files.items():
        data = as_bytes(content)
        head = b"\x02" + (b"\x03" + number(len(area)) if area else b"\x02") + number(len(data))
        head += b"\x04" + number(claimed_size or len(data)) + number(0o100644)
        head += struct.pack("<I", zlib.crc32(data)) + b"\x00\x01"
        out += block(head + number(len(name.encode())) + name.encode() + area) + data
    return out + block(b"\x05\x00\x00")


PACKERS = {".zip": zipped, ".tar.gz": tarred, ".7z": seven_zipped, ".rar": rarred}


def workbook(*sheets):
    """An .xlsx file. Text stays text and numbers are numbers."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    schema = "http://schemas.openxmlformats.org"
    relations = f"{schema}/officeDocument/2006/relationships"
    files, listed, linked = {}, "", ""
    for n, rows in enumerate(sheets, 1):
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        files[f"xl/worksheets/{n}.xml"] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
        listed += f'<sheet name="Sheet{n}" sheetId="{n}" r:id="r{n}"/>'
        linked += (
            f'<Relationship Id="r{n}" Type="{relations}/worksheet" Target="worksheets/{n}.xml"/>'
        )
    files["xl/workbook.xml"] = (
        f'<workbook xmlns:r="{relations}"><sheets>{listed}</sheets></workbook>'
    )
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{linked}</Relationships>"
    files["_rels/.rels"] = (
        f'<Relationships><Relationship Id="r" Type="{relations}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>'
    )
    return zipped(files)


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def write(path, content):
    """Bytes or text make a file. A dict makes an archive if the name is one's, else a folder."""
    if isinstance(content, dict):
        packer = next((pack for end, pack in PACKERS.items() if path.name.endswith(end)), None)
        if packer is None:
            path.mkdir(parents=True, exist_ok=True)
            for name, inner in content.items():
                write(path / name, inner)
            return path
        content = packer(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def intake(tmp_path, content, name="handins", roster=None, **options):
    """With no `content`, the download is already there."""
    listed = roster and read_roster(write(tmp_path / "roster.csv", roster))
    handins = tmp_path / name if content is None else write(tmp_path / name, content)
    return read_download(handins, tmp_path / "scratch", ASSIGNMENT, roster=listed, **options)


def take(*arguments, **options):
    """Intake of a download: the submissions by id, and the strays' paths."""
    found = intake(*arguments, **options)
    by_id = {submission.student.id: submission for submission in found.submissions}
    assert len(by_id) == len(found.submissions)
    return by_id, [stray.path for stray in found.strays]


def why_held(submission):
    return " ".join(map(str, submission.holds + submission.identity_holds))


def notes_on(submission):
    return " ".join(map(str, submission.notes))


def files_of(submission):
    files = (path for path in submission.folder.rglob("*") if path.is_file())
    return {path.relative_to(submission.folder).as_posix(): path.read_bytes() for path in files}


def _canvas(n, number, name, files):
    prefix = f"{name.lower().replace(' ', '')}{'_LATE' * (n == 2)}_{700 + n}"
    return {f"{prefix}_{9000 + 10 * n + k}_{file}": files[file] for k, file in enumerate(files)}


def _blackboard(n, number, name, files):
    prefix = f"Lab_3_{number}_attempt_2027-01-0"
    return {
        f"{prefix}1-09-00-00.txt": f"Name: {name} ({number})\r\n",
        f"{prefix}1-09-00-00_rms.py": "an earlier attempt",
        f"{prefix}2-09-00-00.txt": f"Name: {name} ({number})\r\nAssignment: Lab_3\r\n",
        **under(f"{prefix}2-09-00-00_", files),
    }


def _lab(n, number, name, files):
    stem = [f"实验三＋{number}＋{name}", f"实验三_{number}_{name}", f"实验三 {number} {name}"][n]
    suffix = [".zip", ".rar", ".7z"][n]
    return {stem + suffix: PACKERS[suffix](under("代码/", files))}


LAYOUTS = {
    "plain": lambda n, number, name, files: under(f"{number}/", files),
    "canvas": _canvas,
    "moodle": lambda n, _, name, files: under(f"{name}_{40 + n}_assignsubmission_file/", files),
    "old moodle": lambda n, _, name, files: {
        f"{name}_{40 + n}_assignsubmission_file_/work.zip": zipped(files)
    },
    "flat moodle": lambda n, _, name, files: under(
        f"{name}_{40 + n}_assignsubmission_file_", files
    ),
    "blackboard": _blackboard,
    "brightspace": lambda n, _, name, files: {
        f"{80 + n}-305 - {name} - Jan 1, 2027 1130 PM/rms.py": "an earlier attempt",
        **under(f"{80 + n}-305 - {name} - Jan 2, 2027 900 AM/", files),
        "index.html": "",
    },
    "chaoxing": lambda n, number, name, files: {
        f"{number}-{name}.zip": zipped({"实验三.zip": zipped(under("代码\\", files), "gbk")}, "gbk")
    },
    "lab": _lab,
    "loose": lambda n, number, name, files: under(f"{number}_{name}_", files),
    "gradescope": lambda n, number, name, files: under(f"submission_{500 + n}/", files),
    "nbgrader": lambda n, number, name, files: {
        **under(f"submitted/{number}/linear_regression/", files),
        f"submitted/{number}/linear_regression/timestamp.txt": "2027-01-02 09:00:00.123456 UTC",
        f"submitted/{number}/other/rms.py": "another assignment",
    },
    "clones": lambda n, number, name, files: {
        **under(f"ml-2027-lab-3-{number}/", files),
        f"ml-2027-lab-3-{number}/.git/HEAD": "ref: refs/heads/main",
    },
}


def download(layout):
    """The class, as `layout` names it."""
    files = {}
    for n, student in enumerate(CLASS):
        files |= LAYOUTS[layout](n, *student)
    if layout == "gradescope":
        files["submission_metadata.yml"] = "---\n" + "".join(
            f"submission_{500 + n}:\n  :submitters:\n  - :name: {name}\n    :sid: {number}\n"
            f"    :email: s{n}@example.org\n  :created_at: 2027-01-02 09:00:00.123456000 Z\n"
            for n, (number, name, _) in enumerate(CLASS)
        )
    return files


ONE = {"rms.py": b"one"}
OTHER = {"rms.py": b"other"}
# Students A to D, of whom A and C are Team 1, on three kinds of roster.
GROUPS = "student_id,name,group\n" + "".join(
    f"{1001 + n},Student {letter},Team {n % 2 + 1}\n" for n, letter in enumerate("ABCD")
)
PLAIN = "student_id,name\n1001,Student A\n1002,Student B\n1003,Student C\n"
WORKSHEET = "Identifier,Full name,ID number,Status,Group,Grade\n" + "".join(
    f"Participant {11 + n},Student {letter},{1001 + n},,Team {n % 2 + 1},\n"
    for n, letter in enumerate("ABCD")
)
MOODLE_GROUPS = {"Team 1_12_assignsubmission_file": ONE, "Team 2_13_assignsubmission_file": OTHER}


def manifest(student_id, name, assignment="linear_regression"):
    fields = {"format": 1, "assignment": assignment, "id": student_id, "name": name}
    return {"autograder-submission.json": json.dumps(fields)}
