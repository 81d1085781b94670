"""What can be known of a hand-in without running it."""

import posixpath
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import structs

from autograder.course.layout import Assignment
from autograder.course.writeup import MANIFEST_FILE, Manifest
from autograder.languages.handin import HandIn
from autograder.marking.handin import Contents

MAX_MANIFEST_BYTES = 100_000


def contents_of(handin: HandIn, assignment: Assignment) -> Contents:
    exercises = assignment.settings.exercises
    return Contents(
        assignment.name,
        tuple(source.file for source in handin.sources),
        {exercise.name: handin.unreadable_for(exercise.names) for exercise in exercises},
        _manifest(handin, assignment.name),
    )


def _manifest(handin: HandIn, assignment: str) -> Manifest | None:
    """What `submit` recorded, with its paths taken from the hand-in's root."""
    if handin.root is None or not handin.sources:
        return None
    # An archive may have been unpacked into a folder of its own.
    shared = PurePosixPath(posixpath.commonpath([source.file for source in handin.sources]))
    for folder in (*reversed(shared.parents), shared):
        manifest = _read(handin.root / folder / MANIFEST_FILE)
        if manifest and manifest.assignment == assignment:
            definitions = {
                name: structs.replace(each, file=str(folder / each.file))
                for name, each in manifest.definitions.items()
            }
            return structs.replace(manifest, definitions=definitions)
    return None


def _read(path: Path) -> Manifest | None:
    """A manifest is only evidence, so one that cannot be read is as good as none."""
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_MANIFEST_BYTES:
            return None
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError):
        return None
