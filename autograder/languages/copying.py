"""Giving a child's working folder the data files that a student's code names."""

import contextlib
import shutil
from pathlib import Path

MAX_COPIED_BYTES = 2 << 20
MAX_FILE_NAME = 200


def copy_named_file(text: str, folder: Path, scratch: Path) -> None:
    """If `text` is a path from `folder`, make the same path lead somewhere from `scratch`."""
    if len(text) >= MAX_FILE_NAME or "." not in text or ".." in text or "\n" in text:
        return
    original, duplicate = folder / text, scratch / text
    with contextlib.suppress(OSError, ValueError):
        if original.parent.is_dir() and not duplicate.exists():
            duplicate.parent.mkdir(parents=True, exist_ok=True)
            if original.stat().st_size < MAX_COPIED_BYTES:
                shutil.copyfile(original, duplicate)
