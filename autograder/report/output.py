"""Write a report's files without replacing anything that a person made or edited."""

import hashlib
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import write_atomically

# The digests of what was written, one a line.
RECORD = "figures/.written"
DOCUMENTS = ("report.pdf", "report.html", "report.json")


def written_before(out: Path) -> set[Path]:
    """The files in `out` that are still as an earlier report left them."""
    if not (out / RECORD).is_file():
        return set()
    digests = (out / RECORD).read_text("ascii", errors="replace").split()
    candidates = [*(out / name for name in DOCUMENTS), *out.glob("figures/*.svg")]
    return {path for path in candidates if path.is_file() and _digest(path.read_bytes()) in digests}


def refuse_to_replace(out: Path, names: list[str]) -> None:
    ours = written_before(out)
    for folder in (out, out / "figures"):
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file, not a folder. Choose another --out.")
    for path in (out / name for name in names):
        if path.exists() and path not in ours:
            raise UserError(
                f"{path} was not written by `autograder report`, or has been edited. "
                "Move it away, or choose another --out."
            )


def write_report(out: Path, files: dict[str, bytes]) -> list[Path]:
    """Write `files`, and remove what is left of the last report, which would now be stale."""
    refuse_to_replace(out, list(files))
    earlier = written_before(out)
    digests = [_digest(content) for content in files.values()]
    # Both sets count as ours until the end, so that an interrupted run can be repeated.
    old = [_digest(path.read_bytes()) for path in earlier]
    write_atomically(out / RECORD, "\n".join(digests + old))
    for name, content in files.items():
        write_atomically(out / name, content)
    written = [out / name for name in files]
    for path in earlier.difference(written):
        path.unlink()
    write_atomically(out / RECORD, "\n".join(digests))
    return written


def _digest(content: bytes) -> str:
    # Git on Windows changes line endings, and that is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
