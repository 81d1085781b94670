"""Reading what people saved, and writing without leaving half a file."""

import os
import re
import threading
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.course.errors import UserError
from autograder.wording import _

T = TypeVar("T")

# Each encoding that is added makes a short text likelier to be misread, so the lists are short.
TEXT_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
# What archivers on Chinese, Japanese, Taiwanese and Western Windows give the names in a zip.
NAME_ENCODINGS = ("ascii", "utf-8", "gb18030", "cp932", "big5hkscs", "cp437")
CODING_LINE = re.compile(rb"(?:.*\n)?[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")


def decode(data: bytes) -> str:
    """Text from bytes, as editors and spreadsheets save it or as its `# coding:` line says."""
    import chardet
    from chardet.registry import lookup_encoding

    line = CODING_LINE.match(data[:1000])
    declared = lookup_encoding(line[1].decode()) if line else None
    allowed = [*TEXT_ENCODINGS, declared] if declared else TEXT_ENCODINGS
    found = chardet.detect(data, include_encodings=allowed, max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def encoding_of_names(names: bytes) -> str:
    """The encoding of an archive's file names, given one a line."""
    import chardet

    found = chardet.detect(
        names, include_encodings=NAME_ENCODINGS, no_match_encoding="cp437", compat_names=False
    )
    return found["encoding"] or "cp437"


def read_toml(path: Path, shape: type[T]) -> T:
    """A TOML file, validated as `shape`."""
    try:
        return msgspec.convert(tomllib.loads(decode(path.read_bytes())), shape)
    except OSError as error:
        raise UserError(
            _("Cannot read {path}: {cause}.", path=path, cause=error.strerror)
        ) from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UserError(
            _("{path} is not valid: {cause}. Correct it and run again.", path=path, cause=error)
        ) from error


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that an interrupted run leaves the old file or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, PermissionError):
            raise UserError(
                _(
                    "Cannot write {path}. Close it if Excel or another program has it open, "
                    "or check the folder's permissions, and run again.",
                    path=path,
                )
            ) from error
        raise UserError(
            _(
                "Cannot write {path}: {cause}. Make room or choose another place, and run again.",
                path=path,
                cause=error.strerror,
            )
        ) from error
