"""Pack a student's code, answers and report into one zip."""

import io
import zipfile
from pathlib import Path

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import Assignment
from autograder.course.writeup import MANIFEST_FILE, Manifest
from autograder.report.answers import ANSWERS_FILE
from autograder.report.choices import CHOICES_FILE
from autograder.report.own_files import copies_of, work_files
from autograder.runner.handin import read_handin

DATA_SUFFIXES = (".txt", ".csv", ".dat", ".data", ".npy", ".npz", ".xlsx")
MAX_MB = 100


def files_to_pack(assignment: Assignment, work: Path) -> dict[str, bytes]:
    """Code, the data files that it names, answers and settings. Nothing else is handed in."""
    root = work if work.is_dir() else work.parent
    nearby = work_files(assignment, work)
    sources = read_handin(work).sources
    code = "\n".join(cell for source in sources for cell in source.cells)
    paths = [root / source.file for source in sources]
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
            # The comment counts the files, which shows whether any were added by hand.
            untouched = archive.comment == _comment(len(archive.namelist()))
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
        archive.comment = _comment(len(files))
        for name, data in files.items():
            archive.writestr(name, data)
    write_atomically(path, content.getvalue())


def _comment(count: int) -> bytes:
    return f"{count} files".encode()
