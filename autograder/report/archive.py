"""Pack a student's code, answers and report into one zip."""

import hashlib
import io
import zipfile
from pathlib import Path

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import Assignment
from autograder.course.writeup import MANIFEST_FILE, Manifest
from autograder.languages.handin import is_code, read_handin, walk
from autograder.report.answers import ANSWERS_FILE
from autograder.report.choices import CHOICES_FILE
from autograder.report.own_files import copies_of, work_files

DATA_SUFFIXES = (".txt", ".csv", ".dat", ".data", ".npy", ".npz", ".xlsx")
MAX_MB = 100


def files_to_pack(assignment: Assignment, work: Path) -> dict[str, bytes]:
    """Code, the data files that it names, answers and settings. Nothing else is handed in."""
    root = work if work.is_dir() else work.parent
    nearby = work_files(assignment, work)
    code = "\n".join(cell for source in read_handin(work).sources for cell in source.cells)
    checks = assignment.checks_file(hidden=False)
    paths = [path for path in walk(work) if is_code(path) and path.resolve() != checks]
    if not paths:
        raise UserError(f"{work} holds no .py file or notebook. Give the folder with your work.")
    paths += copies_of(ANSWERS_FILE, nearby) + copies_of(CHOICES_FILE, nearby)
    paths += [p for p in nearby if p.suffix.lower() in DATA_SUFFIXES and p.name in code]
    if sum(path.stat().st_size for path in paths) > MAX_MB * 1e6:
        raise UserError(
            f"The work is over {MAX_MB} MB. Clear the notebooks' outputs and try again."
        )
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def refuse_to_replace(path: Path, manifest: Manifest) -> None:
    """Only an archive that `submit` wrote for the same student may be replaced."""
    if not path.exists():
        return
    try:
        with zipfile.ZipFile(path) as archive:
            earlier = msgspec.json.decode(archive.read(MANIFEST_FILE), type=Manifest)
            untouched = archive.comment == _seal(archive)
    except (OSError, KeyError, zipfile.BadZipFile, msgspec.DecodeError):
        earlier, untouched = manifest, False
    if not untouched or (earlier.id, earlier.assignment) != (manifest.id, manifest.assignment):
        raise UserError(
            f"{path} exists, and is not an archive as `autograder submit` wrote it for you. "
            "Move it away, or choose another --out."
        )


def write_archive(path: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    files = {MANIFEST_FILE: msgspec.json.encode(manifest), **files}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
        archive.comment = _seal(archive)
    write_atomically(path, content.getvalue())


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A digest of the contents, which shows whether anyone has since added or edited a file."""
    listing = "".join(f"{entry.filename} {entry.CRC}\n" for entry in archive.infolist())
    return hashlib.sha256(listing.encode()).hexdigest()[:16].encode()
