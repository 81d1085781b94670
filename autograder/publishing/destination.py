"""Write a release into a folder without overwriting anyone's work."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.written import digest, is_as_written
from autograder.publishing.contents import Files
from autograder.wording import _

RECORD = ".autograder-release.json"


class Record(msgspec.Struct):
    """What `release` wrote here: for each assignment, each file's digest."""

    format: Literal[1]
    target: str
    written: dict[str, dict[str, str]]


def read_record(out: Path, target: str) -> Record:
    if (out / RECORD).is_file():
        try:
            record = msgspec.json.decode((out / RECORD).read_bytes(), type=Record)
        except msgspec.DecodeError as error:
            raise UserError(
                _("{path} is damaged ({error}). Name a new folder.", path=out / RECORD, error=error)
            ) from error
        if record.target != target:
            raise UserError(
                _(
                    "{out} holds a release for --target {target}. Name a new folder.",
                    out=out,
                    target=record.target,
                )
            )
        return record
    if out.is_file() or (out.is_dir() and any(path.name != ".git" for path in out.iterdir())):
        raise UserError(
            _("{out} is not empty, and `release` did not write it. Name a new folder.", out=out)
        )
    return Record(1, target, {})


def write_release(
    out: Path, files: Files, target: str, assignment: str, *, shared: bool, once: Collection[str]
) -> None:
    """Write `files`, in place of an earlier release's if nobody has edited those.

    A `shared` folder may hold other assignments too. Files in `once` are never replaced.
    """
    record = read_record(out, target)
    if not shared and (others := set(record.written) - {assignment}):
        raise UserError(
            _("{out} holds the release of {name}. Name a new folder.", out=out, name=min(others))
        )
    files = {
        name: data for name, data in files.items() if not (name in once and (out / name).exists())
    }
    before = record.written.get(assignment, {})
    after = {name: digest(content) for name, content in files.items() if name not in once}
    for name in sorted(before | after):
        _refuse_to_replace(out, name, [before.get(name), after.get(name)])
    # The folder is marked as ours first, so that an interrupted release can be run again.
    write_atomically(out / RECORD, msgspec.json.encode(record))
    for name in before.keys() - after.keys():
        (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_atomically(out / name, content)
    record.written[assignment] = after
    write_atomically(out / RECORD, msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def _refuse_to_replace(out: Path, name: str, our_digests: list[str | None]) -> None:
    path = out / name
    if not path.resolve().is_relative_to(out.resolve()):
        raise UserError(_("{path} leads outside {out}. Name a new folder.", path=path, out=out))
    if path.exists() and not is_as_written(path, our_digests):
        raise UserError(
            _(
                "{path} was edited after the last release, so nothing was written. "
                "Move it away, or name a new folder.",
                path=path,
            )
        )
