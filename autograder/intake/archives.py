"""Folders and archives as one thing: a list of members, any of which can be written out."""

import errno
import os
import re
import shutil
import time
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from autograder.course.errors import UserError
from autograder.intake import archive_formats as formats
from autograder.intake.archive_formats import Ceiling, Listed, Refused, Targets
from autograder.languages.handin import is_clutter

T = TypeVar("T")

ARCHIVE_SUFFIX = re.compile(r"(\.(zip|7z|rar|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz)))+$", re.IGNORECASE)
SYSTEM_FILE = re.compile(r"\._.*|~\$.*|\.DS_Store|Thumbs\.db|desktop\.ini", re.IGNORECASE)
CODE_SUFFIXES = (".py", ".ipynb")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
ENGINE_MARK = ("autograder", "marking", "scorecard.py")
HELPER_MEMORY = 2**30


@dataclass(frozen=True, eq=False, slots=True)
class Member:
    owner: "Container"
    index: int
    parts: tuple[str, ...]
    size: int
    kind: str  # file, folder, link, clutter (a folder left out), escape or unreadable


class Container:
    """What a folder or an archive holds, less system files, environments and the like."""

    def __init__(self, listing: list[Listed]) -> None:
        self.entries = len(listing)
        self.size = sum(listed.size for listed in listing)
        paths = [_split(listed.name) for listed in listing]
        tools = {p[:-1] for p in paths if len(p) > 1 and p[-1] in ENVIRONMENT_MARKS}
        # `python -m venv .` makes an environment of the very folder that holds the work.
        tools -= {p[:-1] for p in paths if tools and p and p[-1].endswith(CODE_SUFFIXES)}
        tools |= {p[:-2] for p in paths if p[-3:] == ENGINE_MARK}
        found: dict[tuple[str, ...], Member] = {}  # of two members with one name, the later counts
        for index, (parts, (name, size, kind)) in enumerate(zip(paths, listing, strict=True)):
            if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
                kind = "escape"
            elif not parts or SYSTEM_FILE.fullmatch(parts[-1]):
                continue
            else:
                for depth in range(1, min(len(parts) + (kind != "file"), 64)):
                    if _is_clutter(parts[depth - 1]) or parts[:depth] in tools:
                        parts, size, kind = parts[:depth], 0, "clutter"
                        break
            found[parts] = Member(self, index, parts or ("_",), size, kind)
        self.members = sorted(found.values(), key=lambda member: member.parts)

    def extract(self, groups: list[Targets]) -> list[str]:
        """Write each group of members. Returns, for each, why it failed or else ""."""
        faults = []
        for targets in groups:
            try:
                with _refusing():
                    self._write(targets)
                faults.append("")
            except Refused as error:
                faults.append(str(error))
        return faults

    def _write(self, targets: Targets) -> None:
        raise NotImplementedError

    def close(self) -> None:
        pass


@lru_cache(maxsize=4096)
def _is_clutter(folder: str) -> bool:
    # In Moodle, a student with no given name is ". Family".
    return is_clutter(folder) and "_assignsubmission_" not in folder


def _split(name: str) -> tuple[str, ...]:
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    # No system has longer names, and patterns are slow on them.
    return tuple(part[-255:] for part in parts if part not in ("", "."))


@contextmanager
def _refusing() -> Iterator[None]:
    """Whatever a library raises on a bad archive becomes a reason."""
    try:
        yield
    except (Refused, UserError):
        raise
    except NotImplementedError as error:
        raise Refused("uses a kind of compression that is not supported") from error
    except Exception as error:
        code = error.errno if isinstance(error, OSError) else None
        if code in (errno.ENOSPC, errno.EMFILE):
            raise UserError(
                f"Cannot unpack the hand-ins: {os.strerror(code)}. Free some, or point TMPDIR "
                "at another disk, and run again."
            ) from error
        if code in (errno.EACCES, errno.ENAMETOOLONG):
            raise Refused(f"cannot be read ({os.strerror(code)})") from error
        raise Refused("is damaged, incomplete or not an archive") from error


class Folder(Container):
    """The named entries of a folder on disk. Links are listed and never followed."""

    def __init__(
        self, root: Path, ceiling: Ceiling, ignore: Collection[str] = (), only: str | None = None
    ) -> None:
        self._paths: list[str] = []
        found: list[tuple[bytes, int, str]] = []

        def add(path: str, size: int, kind: str) -> None:
            self._paths.append(path)
            name = path[len(str(root)) :].lstrip(os.sep)
            found.append((name.encode(errors="surrogateescape"), size, kind))

        pending = [] if only else [str(root)]
        if only:
            add(str(root / only), (root / only).stat().st_size, "file")
        while pending:
            try:
                with os.scandir(folder := pending.pop()) as scan:
                    entries = [entry for entry in scan if entry.path not in ignore]
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    if entry.is_file(follow_symlinks=False):
                        add(entry.path, status.st_size, "file")
                    elif not entry.is_dir(follow_symlinks=False) or _is_junction(status):
                        add(entry.path, 0, "link")
                    else:
                        add(entry.path, 0, "folder")
                        if not _is_clutter(entry.name):
                            pending.append(entry.path)
            except OSError:
                if folder == str(root):
                    raise
                add(folder, 0, "unreadable")
            ceiling.check(len(found))
        # Unzipping a Chinese archive on Linux leaves names that are not UTF-8.
        names = [name.decode(errors="surrogateescape") for name, _, _ in found]
        broken = [index for index, name in enumerate(names) if re.search("[\udc80-\udcff]", name)]
        mended = formats.decode_names([found[index][0] for index in broken])
        for index, name in zip(broken, mended, strict=True):
            names[index] = name
        super().__init__([Listed(name, *rest[1:]) for name, rest in zip(names, found, strict=True)])

    def _write(self, targets: Targets) -> None:
        for index, target in targets.items():
            shutil.copyfile(self._paths[index], target)


def _is_junction(status: os.stat_result) -> bool:
    return getattr(status, "st_reparse_tag", 0) == 0xA0000003


class Zip(Container):
    def __init__(self, path: Path, ceiling: Ceiling) -> None:
        self._reader = formats.ZipReader(path, ceiling)
        listing = self._reader.listing()
        ceiling.check(len(listing))
        # Members that are left out are never unpacked, so their size does not count.
        super().__init__(listing)
        self.size = 0

    def _write(self, targets: Targets) -> None:
        self._reader.extract(targets)

    def close(self) -> None:
        self._reader.close()


class Stream(Container):
    """An archive that is read from start to end, so all groups are written in one pass."""

    def __init__(self, listing: list[Listed], write: Callable[[Targets], None]) -> None:
        super().__init__(listing)
        self._write_all = write

    def extract(self, groups: list[Targets]) -> list[str]:
        together = {index: path for targets in groups for index, path in targets.items()}
        return super().extract([together]) * len(groups)

    def _write(self, targets: Targets) -> None:
        if targets:
            self._write_all(targets)


class Opener:
    """Opens archives. All but zip are read in a helper process, which may crash or be stopped."""

    def __init__(self) -> None:
        self._helper: Any = None
        self._pipe: Any = None

    def open(self, path: Path, ceiling: Ceiling) -> Container:
        """By content, since students rename a .rar to .zip."""
        with _refusing():
            with path.open("rb") as file:
                start = file.read(512)
            if not start:
                raise Refused("is empty")
            if readers := formats.stream_readers(start):
                (list_all, write), seconds = readers, 20 + ceiling.size / 2**25
                return Stream(
                    self._in_helper(seconds, list_all, path, ceiling),
                    lambda targets: self._in_helper(seconds, write, path, targets),
                )
            if len(start) == 512 and not start.strip(b"\0"):
                raise Refused("is empty")
            return Zip(path, ceiling)

    def _in_helper(self, seconds: float, job: Callable[..., T], *arguments: object) -> T:
        import multiprocessing

        import psutil

        if self._helper is None:
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._helper = context.Process(target=_serve, args=(theirs,), daemon=True)
            self._helper.start()
            theirs.close()
        deadline = time.monotonic() + seconds
        try:
            self._pipe.send((job, arguments))
            while not self._pipe.poll(0.05):
                memory = psutil.Process(self._helper.pid).memory_info().rss
                if memory > HELPER_MEMORY or time.monotonic() > deadline:
                    raise Refused("takes more time or memory to unpack than the limit")
            outcome = self._pipe.recv()
        except BaseException:
            self.close()
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return cast(T, outcome)

    def close(self) -> None:
        if self._helper is not None:
            self._helper.kill()
            self._helper.join()
            self._pipe.close()
            self._helper = None


def _serve(pipe: Any) -> None:
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            job, arguments = pipe.recv()
            try:
                with _refusing():
                    outcome = job(*arguments)
            except (Refused, UserError) as error:
                outcome = error
            pipe.send(outcome)
