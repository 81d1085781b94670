"""Write a release into a folder without overwriting anyone's work."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.publishing.contents import Files

RECORD = ".autograder-release.json"


class Record(msgspec.Struct):
    """What `release` wrote here: for each assignment, each file's digest."""

    format: Literal[1]
    target: str
    written: dict[str, dict[str, str]]


def digest(content: bytes) -> str:
    # Git may have changed the line endings since, and that is nobody's work.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def read_record(out: Path, target: str) -> Record:
    if (out / RECORD).is_file():
        try:
            record = msgspec.json.decode((out / RECORD).read_bytes(), type=Record)
        except msgspec.DecodeError as error:
            raise UserError(f"{out / RECORD} is damaged ({error}). Name a new folder.") from error
        if record.target != target:
            raise UserError(
                f"{out} holds a release for --target {record.target}. Name a new folder."
            )
        return record
    if out.is_file() or (out.is_dir() and any(path.name != ".git" for path in out.iterdir())):
        raise UserError(f"{out} is not empty, and `release` did not write it. Name a new folder.")
    return Record(1, target, {})


def write_release(
    out: Path, files: Files, target: str, assignment: str, *, shared: bool, once: Collection[str]
) -> None:
    """Write `files`, in place of an earlier release's if nobody has edited those.

    A `shared` folder may hold other assignments too. Files in `once` are never replaced.
    """
    record = read_record(out, target)
    if not shared and (others := set(record.written) - {assignment}):
        raise UserError(f"{out} holds the release of {min(others)}. Name a new folder.")
    files = {
        name: data for name, data in files.items() if not (name in once and (out / name).exists())
    }
    before = record.written.get(assignment, {})
    after = {name: digest(content) for name, content in files.items() if name not in once}
    for name in sorted(before | after):
        path = out / name
        if not path.resolve().is_relative_to(out.resolve()):
            raise UserError(f"{path} leads outside {out}. Name a new folder.")
        if path.exists() and digest(path.read_bytes()) not in (before.get(name), after.get(name)):
            raise UserError(
                f"{path} was edited after the last release, so nothing was written. "
                "Move it away, or name a new folder."
            )
    # The folder is marked as ours first, so that an interrupted release can be run again.
    write_atomically(out / RECORD, msgspec.json.encode(record))
    for name in before.keys() - after.keys():
        (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_atomically(out / name, content)
    record.written[assignment] = after
    write_atomically(out / RECORD, msgspec.json.format(msgspec.json.encode(record)) + b"\n")
