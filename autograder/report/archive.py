"""The zip that a student hands in."""

import hashlib
import io
import zipfile
from pathlib import Path

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.writeup import MANIFEST_FILE, Manifest
from autograder.wording import _


def manifest_of(path: Path) -> Manifest | None:
    """The manifest of an archive that is still as `submit` wrote it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.comment != _seal(archive):
                return None
            return msgspec.json.decode(archive.read(MANIFEST_FILE), type=Manifest)
    except (OSError, KeyError, zipfile.BadZipFile, msgspec.DecodeError):
        return None


def refuse_to_replace(path: Path, manifest: Manifest) -> None:
    """Only an archive that `submit` wrote for the same student may be replaced."""
    if not path.exists():
        return
    earlier = manifest_of(path)
    if earlier is None or (earlier.id, earlier.assignment) != (manifest.id, manifest.assignment):
        raise UserError(
            _(
                "{path} exists, and is not an archive as `autograder submit` wrote it for you. "
                "Move it away, and run again.",
                path=path,
            )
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
