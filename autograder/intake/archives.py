"""Folders and archives as one thing: a list of members, any of which can be written out."""

import os
import re
import shutil
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path

from msgspec import Struct

from autograder.intake import archive_formats as formats
from autograder.intake.archive_formats import Ceiling, Kind, Listed, Targets
from autograder.intake.helper import Helper
from autograder.intake.refusals import EMPTY, Refused, refusing
from autograder.languages.handin import is_clutter
from autograder.languages.table import LANGUAGES

CODE_SUFFIXES = tuple(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
SYSTEM_FILE = re.compile(r"\._.*|~\$.*|\.DS_Store|Thumbs\.db|desktop\.ini", re.IGNORECASE)
ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
ENGINE_MARK = ("autograder", "marking", "scorecard.py")
GIT_FOLDER = ".git"
# What a repository needs for its commits to be read. Its settings and hooks are not among them.
GIT_HISTORY = re.compile(r"HEAD|packed-refs|refs/heads/.+|objects/(pack|[0-9a-f]{2})/[-.\w]+")
MAX_DEPTH = 64
WINDOWS_JUNCTION = 0xA0000003

Parts = tuple[str, ...]
Extract = Callable[[Targets], None]


class Member(Struct, frozen=True, gc=False):
    index: int  # its place in its container's listing
    parts: Parts
    size: int
    kind: Kind


class Container:
    """What a folder or an archive holds, less system files, environments and the like."""

    def __init__(self, listing: list[Listed]) -> None:
        self.entries = len(listing)
        # What must be read through to reach every member.
        self.size = sum(listed.size for listed in listing)
        self._histories: dict[Parts, list[Member]] = defaultdict(list)
        paths = [_split(listed.name) for listed in listing]
        tools = _tool_folders(paths)
        found: dict[Parts, Member] = {}  # of two members with one name, the later counts
        for index, (parts, listed) in enumerate(zip(paths, listing, strict=True)):
            if ".." in parts or ABSOLUTE.match(listed.name):
                found[parts] = Member(index, parts or ("_",), listed.size, "escape")
            elif parts and not SYSTEM_FILE.fullmatch(parts[-1]):
                member = self._unless_clutter(Member(index, parts, listed.size, listed.kind), tools)
                found[member.parts] = member
        self.members = sorted(found.values(), key=attrgetter("parts"))

    def _unless_clutter(self, member: Member, tools: set[Parts]) -> Member:
        """The member, or in its place the folder around it that is left out."""
        parts = member.parts
        folders = parts[:-1] if member.kind == "file" else parts
        for depth, folder in enumerate(folders[:MAX_DEPTH], 1):
            if _is_clutter(folder) or (tools and parts[:depth] in tools):
                is_history = folder == GIT_FOLDER and GIT_HISTORY.fullmatch("/".join(parts[depth:]))
                if is_history and member.kind == "file":
                    self._histories[parts[:depth]].append(member)
                return Member(member.index, parts[:depth], 0, "clutter")
        return member

    def history(self, git_folder: Member) -> Path | list[Member]:
        """Where a repository's commits are: a folder on disk, or members to write out."""
        return self._histories[git_folder.parts]

    def extract(self, targets: Targets) -> None:
        raise NotImplementedError

    def extractor(self, wanted: Iterable[Member], spool: Path) -> Extract:
        """A way to write out any of `wanted`, a few at a time."""
        return self.extract

    def close(self) -> None:
        pass


def _tool_folders(paths: list[Parts]) -> set[Parts]:
    """The folders that hold a Python environment, or a copy of this grader."""
    tools = {path[:-1] for path in paths if len(path) > 1 and path[-1] in ENVIRONMENT_MARKS}
    if tools:
        # `python -m venv .` makes an environment of the very folder that holds the work.
        tools -= {path[:-1] for path in paths if path and path[-1].endswith(CODE_SUFFIXES)}
    return tools | {path[:-2] for path in paths if path[-3:] == ENGINE_MARK}


@lru_cache(maxsize=4096)
def _is_clutter(folder: str) -> bool:
    # In Moodle, a student with no given name is ". Family".
    return is_clutter(folder) and "_assignsubmission_" not in folder


def _split(name: str) -> Parts:
    parts = unicodedata.normalize("NFC", name).split("/")
    # No system has longer names, and patterns are slow on them.
    return tuple([part[-255:] for part in parts if part not in ("", ".")])


def _copy_files(paths: Mapping[int, str | Path], targets: Targets) -> None:
    for index, target in targets.items():
        shutil.copyfile(paths[index], target)


class Folder(Container):
    """A folder on disk, or `only` one file in it. Links are listed and never followed."""

    def __init__(
        self, root: Path, ceiling: Ceiling, ignore: Collection[str] = (), only: str | None = None
    ) -> None:
        if only:
            found = [Listed(str(root / only), (root / only).stat().st_size, "file")]
        else:
            found = _scan(str(root), ceiling, ignore)
        self._paths = {index: listed.name for index, listed in enumerate(found)}
        skipped = len(str(root))
        names = [listed.name[skipped:].lstrip(os.sep).replace(os.sep, "/") for listed in found]
        names = _with_flattened_paths_mended(_with_encoding_mended(names))
        super().__init__([Listed(name, *rest[1:]) for name, rest in zip(names, found, strict=True)])

    def history(self, git_folder: Member) -> Path:
        return Path(self._paths[git_folder.index])

    def extract(self, targets: Targets) -> None:
        _copy_files(self._paths, targets)


def _scan(root: str, ceiling: Ceiling, ignore: Collection[str]) -> list[Listed]:
    """All that is below `root`, by its full path."""
    found: list[Listed] = []
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = [entry for entry in scan if entry.path not in ignore]
            for entry in entries:
                found.append(listed := _describe(entry))
                if listed.kind == "folder" and not _is_clutter(entry.name):
                    pending.append(entry.path)
        except OSError:
            if folder == root:
                raise
            found.append(Listed(folder, 0, "unreadable"))
        ceiling.check(len(found))
    return found


def _describe(entry: os.DirEntry[str]) -> Listed:
    status = entry.stat(follow_symlinks=False)
    if entry.is_file(follow_symlinks=False):
        return Listed(entry.path, status.st_size, "file")
    is_junction = getattr(status, "st_reparse_tag", 0) == WINDOWS_JUNCTION
    is_folder = entry.is_dir(follow_symlinks=False) and not is_junction
    return Listed(entry.path, 0, "folder" if is_folder else "link")


def _with_encoding_mended(names: list[str]) -> list[str]:
    """Unzipping a Chinese archive on Linux leaves names that are not UTF-8."""
    broken = [name for name in names if not name.isascii() and formats.UNDECODED.search(name)]
    raw = [name.encode(errors="surrogateescape") for name in broken]
    mended = dict(zip(broken, formats.decode_names(raw), strict=True))
    return [mended.get(name, name) for name in names]


def _with_flattened_paths_mended(names: list[str]) -> list[str]:
    """Unzipping on Linux may leave files a\\x.py and b\\x.py. But AD\\a and AD\\b are ids."""
    flat = {name: name.rpartition("\\")[2] for name in names if "\\" in name and "/" not in name}
    if max(Counter(flat.values()).values(), default=0) < 2:
        return names
    return [name.replace("\\", "/") if name in flat else name for name in names]


class Zip(Container):
    def __init__(self, path: Path, ceiling: Ceiling) -> None:
        self._reader = formats.ZipReader(path, ceiling)
        try:
            listing = self._reader.listing()
            ceiling.check(len(listing))
        except BaseException:
            self.close()
            raise
        super().__init__(listing)
        # Members that are left out are never unpacked, so their size does not count.
        self.size = 0

    def extract(self, targets: Targets) -> None:
        self._reader.extract(targets)

    def close(self) -> None:
        self._reader.close()


class Stream(Container):
    """An archive that can only be read from start to end: tar, 7z or RAR."""

    def __init__(self, listing: list[Listed], extract: Extract) -> None:
        super().__init__(listing)
        self._extract = extract

    def extract(self, targets: Targets) -> None:
        if targets:
            self._extract(targets)

    def extractor(self, wanted: Iterable[Member], spool: Path) -> Extract:
        spool.mkdir()
        files = {m.index: spool / str(m.index) for m in wanted if m.kind == "file"}
        self.extract(files)
        return partial(_copy_files, files)


def open_archive(path: Path, ceiling: Ceiling, helper: Helper) -> Container:
    """By its content, since students rename a .rar to .zip. All but zip is read by the helper."""
    with refusing():
        with path.open("rb") as file:
            start = file.read(512)
        if readers := formats.stream_readers(start):
            list_all, extract = readers
            seconds = 20 + ceiling.size / 2**25
            listing = helper.run(seconds, list_all, path, ceiling)
            return Stream(listing, partial(helper.run, seconds, extract, path))
        # A tar of nothing is all zeros.
        if start in (b"", bytes(512)):
            raise Refused(EMPTY)
        return Zip(path, ceiling)
