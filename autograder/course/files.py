"""Reading what people saved, and writing without leaving half a file."""

import os
import threading
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.course.errors import UserError

T = TypeVar("T")

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]


def decode(data: bytes) -> str:
    """Text from bytes in any of the encodings that editors and spreadsheets save."""
    import chardet

    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def read_toml(path: Path, shape: type[T]) -> T:
    """A TOML file, validated as `shape`."""
    try:
        return msgspec.convert(tomllib.loads(decode(path.read_bytes())), shape)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UserError(f"{path} is not valid: {error}. Correct it and run again.") from error


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that an interrupted run leaves the old file or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except PermissionError as error:
        draft.unlink(missing_ok=True)
        raise UserError(
            f"Cannot write {path}. Close it if Excel or another program has it open, "
            "or check the folder's permissions, and run again."
        ) from error
