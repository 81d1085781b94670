"""Putting files in the results and taking them out, without losing anything that a person did."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.written import digest, is_as_written
from autograder.gradebook.digests import handin_digest
from autograder.gradebook.merging import Arrival, Merged
from autograder.gradebook.records import Files, KeptHandIn, Record, Row
from autograder.gradebook.store import FEEDBACK_PAGE, RESULT_FILE, Store
from autograder.languages.handin import walk
from autograder.wording import Message, _, message

# A hand-in is copied under this suffix and then renamed, so that a kept one is always whole.
PARTIAL = ".partial"
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def keep_handin(store: Store, arrival: Arrival) -> list[Message]:
    """Returns a note if this one hand-in cannot be kept, as when its paths are too long."""
    target = store.handins / arrival.handin.folder
    if target.is_dir():
        if _is_intact(target, arrival.handin):
            return []
        with suppress(FileNotFoundError):
            target.rename(_free_path(target))
    store.handins.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{os.urandom(4).hex()}{PARTIAL}")
    try:
        _copy_files(arrival.folder, draft)
        draft.rename(target)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        if error.errno in DISK_FULL:
            raise UserError(
                _(
                    "The disk that holds {path} is full. Make room, and run again.",
                    path=store.folder,
                )
            ) from error
        # Another member of the group may have been quicker.
        if not target.is_dir():
            return [message("Its files could not be kept ({cause}).", cause=error.strerror)]
    return []


@contextmanager
def working_copy(store: Store, handin: KeptHandIn, scratch: Path) -> Iterator[Path | None]:
    """A kept hand-in's files, where its code cannot change them. None if they are not as kept."""
    kept = store.handin_folder(handin)
    if kept is None or not _is_intact(kept, handin):
        yield None
        return
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        _copy_files(kept, work := Path(folder).resolve() / "hand-in")
        yield work


def _is_intact(kept: Path, handin: KeptHandIn) -> bool:
    try:
        return handin_digest(kept) == handin.digest
    except (OSError, UserError):
        return False


def _copy_files(source: Path, target: Path) -> None:
    target.mkdir()
    depth, made = len(source.parts), {target}
    for path in walk(source):
        copied = target.joinpath(*path.parts[depth:])
        if copied.parent not in made:
            copied.parent.mkdir(parents=True, exist_ok=True)
            made.add(copied.parent)
        shutil.copyfile(path, copied)


def _free_path(path: Path) -> Path:
    others = (path.with_name(f"{path.name} ({number})") for number in count(2))
    return next(other for other in others if not other.exists())


def place_files(folder: Path, wanted: Mapping[str, bytes | Path], earlier: Files) -> Files:
    """Write `wanted` in place of `earlier`. A file that was edited since stays as it is."""
    edited = {
        name: known
        for name, known in earlier.digests.items()
        if (folder / name).exists() and not is_as_written(folder / name, [known])
    }
    ours = earlier.digests.keys() - edited.keys()
    placed: dict[str, str] = {}
    for name, source in wanted.items():
        content = source if isinstance(source, bytes) else source.read_bytes()
        known = digest(content)
        for choice in (choice for choice in _numbered(name) if choice not in placed):
            # An annotated copy of this very file stands for it.
            if edited.get(choice) == known or is_as_written(folder / choice, [known]):
                break
            if choice in ours or not (folder / choice).exists():
                write_atomically(folder / choice, content)
                break
        placed[choice] = known
    _remove(folder, ours - placed.keys())
    return Files(tuple(placed), edited | placed)


def _numbered(name: str) -> Iterator[str]:
    yield name
    path = PurePosixPath(name)
    for number in count(2):
        yield str(path.with_stem(f"{path.stem} ({number})"))


def _remove(folder: Path, names: Iterable[str]) -> None:
    """These files, and the folders that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()
            folder.rmdir()


def rearrange(store: Store, earlier: list[Row], merged: Merged) -> None:
    """Move each student's files to their present id, and clear away those who have gone."""
    heirs: dict[str, list[Row]] = {old.id: [] for old in earlier}
    for row in merged.rows:
        if row.handed_in and (origin := merged.origins.get(row.id)):
            heirs[origin.id].append(row)
    moving = []
    for old in earlier:
        if not heirs[old.id]:
            _clear_student(store, old)
        elif [row.id for row in heirs[old.id]] != [old.id]:
            moving.append(old)
    # One student may take the id that another gives up, so all leave before any arrives.
    departures = [_depart(store, old) for old in moving]
    for old, (record, parked) in zip(moving, departures, strict=True):
        _arrive(store, heirs[old.id], record, parked)
    _clear_handins(store, earlier, merged.rows)
    if store.unfinished.exists():
        _clear_wreckage(store)


def _clear_student(store: Store, row: Row) -> None:
    if not row.handed_in:
        return
    record, folder = store.read_record(row) or Record(), store.student_folder(row)
    for files in (record.documents, record.report):
        place_files(folder, {}, files)
    _remove(folder, [FEEDBACK_PAGE, RESULT_FILE])
    store.private_page(row).unlink(missing_ok=True)
    store.record_file(row).unlink(missing_ok=True)


def _depart(store: Store, row: Row) -> tuple[Path | None, Path | None]:
    """Rename a student's record and folder to names that nobody has."""
    store.private_page(row).unlink(missing_ok=True)
    record, folder = (
        path.rename(_free_path(path)) if path.exists() else None
        for path in (store.record_file(row), store.student_folder(row))
    )
    return record, folder


def _arrive(store: Store, rows: list[Row], record: Path | None, folder: Path | None) -> None:
    """There are several rows where one turns out to have been a group's."""
    for row in rows:
        if record:
            _put(record, store.record_file(row), keep_source=row is not rows[-1])
        if folder:
            _put(folder, store.student_folder(row), keep_source=row is not rows[-1])


def _put(source: Path, target: Path, *, keep_source: bool) -> None:
    if target.exists():
        target.rename(_free_path(target))
    if not keep_source:
        source.rename(target)
    elif source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copyfile(source, target)


def _clear_handins(store: Store, earlier: list[Row], rows: list[Row]) -> None:
    gone = _kept_by(earlier)
    for name in gone.keys() - _kept_by(rows).keys():
        if (folder := store.handin_folder(gone[name])) and _is_intact(folder, gone[name]):
            shutil.rmtree(folder)


def _clear_wreckage(store: Store) -> None:
    """What a run was writing at the moment that it was stopped."""
    for folder in store.handins.glob(f"*{PARTIAL}"):
        shutil.rmtree(folder, ignore_errors=True)
    for draft in store.students.rglob(".[0-9]*-[0-9]*.tmp"):
        draft.unlink()


def _kept_by(rows: list[Row]) -> dict[str, KeptHandIn]:
    return {each.folder: each for row in rows for each in (row.handin, *row.replaced) if each}
