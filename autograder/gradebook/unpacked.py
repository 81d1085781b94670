"""Clearing away each unpacked hand-in while the workers grade the next ones."""

import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

from autograder.gradebook.jobs import Job


class UnpackedFolders:
    """A disk may take milliseconds to free a folder. At the run's end nothing would hide that."""

    def __init__(self, scratch: Path, jobs: list[Job]) -> None:
        self._scratch = scratch.resolve()
        self._folders = {job.row.id: job.arrival.folder for job in jobs if job.arrival}
        # The members of a group share a folder.
        self._users = Counter(self._folders.values())

    def release(self, student_id: str) -> None:
        """This student's job is over."""
        if folder := self._folders.get(student_id):
            self._users[folder] -= 1
            if not self._users[folder]:
                self._remove(folder.resolve())

    def _remove(self, folder: Path) -> None:
        if self._scratch not in folder.parents:
            return
        shutil.rmtree(folder, ignore_errors=True)
        # The folders that wrapped it go too, up to the first that still holds something.
        with suppress(OSError):
            for wrapper in folder.parents[: folder.parents.index(self._scratch)]:
                wrapper.rmdir()
