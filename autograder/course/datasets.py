"""The course's datasets, as data/datasets.toml lists them."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from autograder.course.errors import UserError
from autograder.course.files import read_toml
from autograder.course.layout import Course
from autograder.course.settings import Table
from autograder.wording import _


class DataFile(Table, frozen=True):
    """One file in data/. A `sha256` is that of its original, which `url` serves."""

    name: str
    url: str = ""
    sha256: str = ""

    def as_original(self, content: bytes) -> bytes | None:
        """The original's bytes, if `content` is them, with whatever line endings Git gave it."""
        for candidate in (content, content.replace(b"\r\n", b"\n")):
            if hashlib.sha256(candidate).hexdigest() == self.sha256.lower():
                return candidate
        return None


class Dataset(Table, frozen=True):
    """A table of numbers. Several files stand side by side."""

    files: tuple[DataFile, ...]
    columns: tuple[str, ...]
    delimiter: str | None = None


class Datasets:
    """Each dataset by name, as a fresh 2-D array: `data["name"]`."""

    def __init__(self, course: Course) -> None:
        self.folder = course.data
        manifest = self.folder / "datasets.toml"
        self.listed = read_toml(manifest, dict[str, Dataset]) if manifest.is_file() else {}

    def paths(self, name: str) -> list[Path]:
        if name not in self.listed:
            raise UserError(
                _("There is no dataset {name!r}. List it in data/datasets.toml.", name=name)
            )
        return [self.folder / file.name for file in self.listed[name].files]

    def is_stand_in(self, name: str) -> bool:
        """Whether the dataset has an original elsewhere, and the files here are not it."""
        return any(
            file.sha256 and file.as_original(path.read_bytes()) is None
            for path, file in zip(self.paths(name), self.listed[name].files, strict=True)
        )

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        paths = self.paths(name)
        delimiter = self.listed[name].delimiter
        try:
            return np.hstack([np.loadtxt(path, delimiter=delimiter, ndmin=2) for path in paths])
        except (OSError, ValueError) as error:
            raise UserError(
                _(
                    "Cannot read the dataset {name} in {folder}: {error}",
                    name=name,
                    folder=self.folder,
                    error=error,
                )
            ) from error
