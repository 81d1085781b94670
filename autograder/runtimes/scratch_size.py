"""Measuring a scratch folder. The grader does so for a native child, and Pyodide for itself."""

import os

MAX_SCRATCH_FILES = 500


def size_and_count(path: str) -> tuple[int, int]:
    """Bytes and entries. A folder that cannot be measured counts as too many entries."""
    folders, size, count = [path], 0, 0
    while folders and count <= MAX_SCRATCH_FILES:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:
            count = MAX_SCRATCH_FILES + 1
    return size, count
