"""Giving a student a folder of their own, with archives unpacked and limits kept."""

import itertools
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from autograder.intake.archive_formats import Ceiling, Targets
from autograder.intake.archives import Extract, Member, Parts, open_archive
from autograder.intake.entries import Packed
from autograder.intake.helper import Helper
from autograder.intake.ids import id_key, portable
from autograder.intake.names import ARCHIVE_SUFFIX, DATA_NAME, is_archive, is_work
from autograder.intake.refusals import EMPTY, OverLimit, Refused, refusing
from autograder.wording import N_, Message, message

# For one student. The ceiling counts what is left out too, such as a virtual environment.
MAX_FILES = 5_000
MAX_BYTES = 256 * 2**20
MAX_ARCHIVES = 100
MAX_NESTING = 4
MAX_FOLDER_DEPTH = 32
STUDENT_CEILING = Ceiling(entries=100_000, size=2**30)
CLASS_CEILING = Ceiling(entries=1_000_000, size=20 * 2**30)

TOO_MANY_FILES = N_("{name} takes the hand-in past the limit of {limit:,} files.")
TOO_MANY_BYTES = N_("{name} takes the hand-in past the limit of {limit} MB.")
TOO_MANY_ARCHIVES = N_("{name} is past the limit of {limit} archives.")
FOLDERS_TOO_DEEP = N_("{name} nests folders past the limit of {limit}.")
ARCHIVES_TOO_DEEP = N_("{name} nests archives past the limit of {limit}.")
LEADS_OUTSIDE = N_("{name} holds a path that leads outside its folder: {path}.")
NO_PERMISSION = N_("In {name}, {path} cannot be read. Check its permissions.")
CODE_IS_A_LINK = N_("In {name}, {path} is a link, and links are not followed.")


class Origin(NamedTuple):
    """Where an unpacked file came from."""

    item: int
    # Its path in the download, or that of the archive which held it.
    path: Parts = ()


class InnerArchive(NamedTuple):
    """An archive that waits outside the student's folder. What it holds will take its name."""

    place: Parts
    file: Path
    origin: Origin


class Unpacked:
    """One student's folder."""

    def __init__(self, packed: Packed, root: Path, helper: Helper) -> None:
        self.packed, self.root = packed, root
        self.files: dict[Parts, Origin] = {}
        self.size = 0
        # Why each archive that seems to hold only data was left out.
        self.skipped: list[Message] = []
        self._helper = helper
        self._ceiling = STUDENT_CEILING
        self._file_count = 0
        self._archive_count = 0
        self._waiting: list[InnerArchive] = []
        # A folder is asked for by a path that no other has, and gets a name that is free.
        self._folders: dict[Parts, Parts] = {}
        self._taken: dict[tuple[Parts, str], int] = {}

    def fill(self, extract: Extract) -> bool:
        """Write the hand-in out. False if it was refused, and is held."""
        for number, item in enumerate(self.packed.items):
            # No member's name holds a slash, so such a folder is shared with none.
            under = (f"{item.name}/item {number}",) if item.is_folder else (item.name,)
            try:
                self._write(
                    item.download_name, item.members, extract, item.depth + 1, under, Origin(number)
                )
            except Refused as error:
                self.packed.submission.hold(error.about(item.download_name))
                return False
        for nesting in itertools.count(1):
            archives, self._waiting = self._waiting, []
            if not archives:
                break
            if not all(self._try_archive(archive, nesting) for archive in archives):
                return False
        return True

    def _try_archive(self, archive: InnerArchive, nesting: int) -> bool:
        """Whether the rest of the hand-in may still be graded."""
        name, submission = archive.place[-1], self.packed.submission
        try:
            self._unpack(archive, nesting)
        except Refused as error:
            if self._is_data(archive):
                self.skipped.append(error.about(name))
            elif isinstance(error, OverLimit):
                submission.hold(error.about(name))
                return False
            else:
                submission.unread.append(error.about(name))
        return True

    def _is_data(self, archive: InnerArchive) -> bool:
        """By its name or that of what encloses it, short of the hand-in as a whole."""
        inside = archive.place if self.packed.alone else archive.place[1:] or archive.place
        names = (ARCHIVE_SUFFIX.sub("", part.partition("/")[0]) for part in inside)
        return any(map(DATA_NAME.search, names))

    def _unpack(self, archive: InnerArchive, nesting: int) -> None:
        self._archive_count += 1
        if nesting > MAX_NESTING:
            raise OverLimit(ARCHIVES_TOO_DEEP, limit=MAX_NESTING)
        if self._archive_count > MAX_ARCHIVES:
            raise OverLimit(TOO_MANY_ARCHIVES, limit=MAX_ARCHIVES)
        *folders, name = archive.place
        stem = ARCHIVE_SUFFIX.sub("", name).lstrip(".") or "archive"
        under = (*folders, f"{stem}/archive {self._archive_count}")
        with closing(open_archive(archive.file, self._ceiling, self._helper)) as opened:
            entries, size = self._ceiling
            self._ceiling = Ceiling(entries - opened.entries, size - opened.size)
            if all(member.kind == "folder" for member in opened.members):
                self.packed.submission.notes.append(message(EMPTY, name=name))
            self._write(name, opened.members, opened.extract, 0, under, archive.origin)
        archive.file.unlink()

    def _write(
        self,
        name: str,
        members: list[Member],
        extract: Extract,
        depth: int,
        under: Parts,
        origin: Origin,
    ) -> None:
        """Write the members below `under`, without their first `depth` parts. All, or none."""
        files = [member for member in members if member.kind == "file"]
        self._check_limits(files, len(under) - depth)
        self._check_the_rest(name, members)
        targets: Targets = {}
        placed: dict[Parts, Origin] = {}
        archives = []
        try:
            with refusing():
                for member in files:
                    place = (*under, *member.parts[depth:])
                    source = Origin(origin.item, origin.path or member.parts)
                    parent = self._folder(place[:-1])
                    if is_archive(place[-1]):
                        target = Path(f"{self.root}-{self._file_count + len(targets)}")
                        archives.append(InnerArchive(place, target, source))
                    else:
                        parts = (*parent, self._free_name(parent, place[-1]))
                        placed[parts], target = source, self.root.joinpath(*parts)
                    targets[member.index] = target
                extract(targets)
        except Refused:
            for target in targets.values():
                with suppress(OSError):
                    target.unlink()
            raise
        self.files |= placed
        self._waiting += archives
        self._file_count += len(files)
        self.size += sum(member.size for member in files)

    def _check_limits(self, files: list[Member], added_depth: int) -> None:
        if self._file_count + len(files) > MAX_FILES:
            raise OverLimit(TOO_MANY_FILES, limit=MAX_FILES)
        if self.size + sum(member.size for member in files) > MAX_BYTES:
            raise OverLimit(TOO_MANY_BYTES, limit=MAX_BYTES >> 20)
        if any(len(member.parts) + added_depth > MAX_FOLDER_DEPTH for member in files):
            raise OverLimit(FOLDERS_TOO_DEEP, limit=MAX_FOLDER_DEPTH)

    def _check_the_rest(self, name: str, members: list[Member]) -> None:
        """What is no plain file is left out. Where it may be work, that is not done in silence."""
        links = 0
        for member in members:
            if member.kind == "escape":
                raise OverLimit(LEADS_OUTSIDE, path=_shown(member))
            if member.kind == "unreadable":
                raise OverLimit(NO_PERMISSION, path=_shown(member))
            if member.kind == "link" and is_work(member.parts[-1]):
                raise OverLimit(CODE_IS_A_LINK, path=_shown(member))
            links += member.kind == "link"
        if links:
            self.packed.submission.notes.append(
                message("Links in {name} were left out: {count}.", name=name, count=links)
            )

    def _folder(self, wanted: Parts) -> Parts:
        if wanted not in self._folders:
            parts: Parts = ()
            if wanted:
                parent = self._folder(wanted[:-1])
                parts = (*parent, self._free_name(parent, wanted[-1].partition("/")[0]))
            self.root.joinpath(*parts).mkdir()
            self._folders[wanted] = parts
        return self._folders[wanted]

    def _free_name(self, parent: Parts, name: str) -> str:
        """A name that nothing else in the folder has, even where letter case does not count."""
        free = name = portable(name)
        stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
        first = (parent, id_key(name))
        while (parent, id_key(free)) in self._taken:
            self._taken[first] += 1
            free = f"{stem} ({self._taken[first]}){dot}{suffix}"
        self._taken[parent, id_key(free)] = 1
        return free


def _shown(member: Member) -> str:
    return "/".join(member.parts)[:200]
