"""Replace a course's stand-in datasets with the originals: all of them, or nothing."""

import hashlib
import logging
import shutil
import tempfile
from pathlib import Path

from autograder.course.datasets import DataFile, Datasets
from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import Course
from autograder.publishing.build import build
from autograder.publishing.contents import Files, files_under
from autograder.wording import _

SILENCE_SECONDS = 30


def install_originals(course: Course, source: Path | None = None) -> list[str]:
    """Take the originals from `source` or their addresses. Returns the names of those installed."""
    if source is not None and not source.is_dir():
        raise UserError(
            _(
                "{folder} is not a folder. Give --from the one that holds the originals.",
                folder=source,
            )
        )
    if not course.solutions.is_dir():
        raise UserError(
            _(
                "{course} has no solutions/, so its keys cannot be recorded again. "
                "Run this in the instructor's course.",
                course=course.root,
            )
        )
    wanted = [
        file
        for dataset in Datasets(course).listed.values()
        for file in dataset.files
        if file.sha256 and file.as_original(content_of(course.data / file.name) or b"") is None
    ]
    if not wanted:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        originals = {
            file.name: take(file, source) if source else download(file, Path(scratch, "downloads"))
            for file in wanted
        }
        changes = rehearse(course, Course(Path(scratch, "course").resolve()), originals)
    apply(course, changes)
    return list(originals)


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def take(file: DataFile, folder: Path) -> bytes:
    if (content := content_of(folder / file.name)) is None:
        raise UserError(
            _(
                "{folder} has no {name}. Put every original there and run again.",
                folder=folder,
                name=file.name,
            )
        )
    if (original := file.as_original(content)) is None:
        raise UserError(
            _(
                "{path} is not the original: its SHA-256 is not the one in "
                "data/datasets.toml. Use an unedited copy of {original}",
                path=folder / file.name,
                original=file.url or file.name,
            )
        )
    return original


def download(file: DataFile, folder: Path) -> bytes:
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    remedy = _("Fetch the originals yourself and give their folder with --from DIR.")
    if not file.url.startswith(("http://", "https://")):
        raise UserError(
            _(
                "data/datasets.toml gives {name} no http(s) url. {remedy}",
                name=file.name,
                remedy=remedy,
            )
        )
    downloader = pooch.HTTPDownloader(timeout=SILENCE_SECONDS)
    try:
        saved = pooch.retrieve(file.url, file.sha256, path=folder, downloader=downloader)
    except OSError as error:
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise UserError(
            _("Cannot download {url} ({cause}). {remedy}", url=file.url, cause=cause, remedy=remedy)
        ) from error
    except ValueError as error:
        raise UserError(
            _(
                "{url} did not serve a file with the SHA-256 in data/datasets.toml. {remedy}",
                url=file.url,
                remedy=remedy,
            )
        ) from error
    return Path(saved).read_bytes()


def rehearse(course: Course, copy: Course, originals: Files) -> Files:
    """Install and build in a copy. Returns the files that this changed, by relative path."""
    for folder in (course.assignments, course.solutions, course.data):
        shutil.copytree(folder, copy.root / folder.name)
    before = files_under(copy.root, ".")
    for name, content in originals.items():
        path = copy.data / name
        # The file may be one that the instructor edited, so it is kept.
        if (old := content_of(path)) is not None:
            digest = hashlib.sha256(old).hexdigest()[:8]
            write_atomically(copy.data / "replaced" / f"{path.stem}.{digest}{path.suffix}", old)
        write_atomically(path, content)
    for name in copy.names:
        try:
            faults = build(copy.assignment(name))
        except UserError as error:
            faults = [str(error)]
        if faults:
            fault = faults[0].replace(str(copy.root), str(course.root))
            raise UserError(
                _(
                    "Nothing was changed, because {name} does not build: {fault}",
                    name=name,
                    fault=fault,
                )
            )
    after = files_under(copy.root, ".")
    return {name: content for name, content in after.items() if content != before.get(name)}


def apply(course: Course, changes: Files) -> None:
    """Write every change. If one cannot be written, take back those that were."""
    written: dict[Path, bytes | None] = {}
    try:
        for relative, content in changes.items():
            path = course.root / relative
            old = content_of(path)
            write_atomically(path, content)
            written[path] = old
    except BaseException:
        for path, old in written.items():
            if old is None:
                path.unlink()
            else:
                write_atomically(path, old)
        raise
