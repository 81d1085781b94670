"""Giving each student a folder of their own, with archives unpacked and limits kept."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.errors import UserError
from autograder.intake.archive_formats import Ceiling, Refused, Targets
from autograder.intake.archives import ARCHIVE_SUFFIX, Container, Member, Opener
from autograder.intake.layouts import Bundle, is_archive, is_work
from autograder.intake.submission import id_key, portable

# For one student. The ceiling counts what is left out too, such as a virtual environment.
MAX_FILES = 5_000
MAX_BYTES = 256 * 2**20
MAX_ARCHIVES = 100
MAX_NESTING = 4
MAX_FOLDER_DEPTH = 32
STUDENT_CEILING = Ceiling(entries=100_000, size=2**30)
CLASS_CEILING = Ceiling(entries=1_000_000, size=20 * 2**30)

Parts = tuple[str, ...]


@dataclass
class Stage:
    """One student's folder while it fills."""

    bundle: Bundle
    root: Path
    # Each file, and the number of the item that it came from.
    files: dict[Parts, int] = field(default_factory=dict)
    refused: bool = False
    size: int = 0
    count: int = 0
    opened: int = 0
    ceiling: Ceiling = STUDENT_CEILING
    _archives: list[tuple[Parts, Path, int]] = field(default_factory=list)
    _folders: dict[Parts, Parts] = field(default_factory=dict)
    _taken: dict[tuple[Parts, str], int] = field(default_factory=dict)

    def refuse(self, name: str, reason: object) -> None:
        self.refused = True
        self.bundle.submission.flag(f"{name} {reason}.")

    def plan(
        self, name: str, members: list[Member], depth: int, under: Parts, item: int
    ) -> Targets:
        """Choose where the members go: below `under`, without their first `depth` parts."""
        files = [member for member in members if member.kind == "file"]
        self.count += len(files)
        self.size += sum(member.size for member in files)
        if self.count > MAX_FILES:
            self.refuse(name, f"takes the hand-in past the limit of {MAX_FILES:,} files")
        elif self.size > MAX_BYTES:
            self.refuse(name, f"takes the hand-in past the limit of {MAX_BYTES >> 20} MB")
        elif any(len(under) + len(m.parts) - depth > MAX_FOLDER_DEPTH for m in files):
            self.refuse(name, f"nests folders past the limit of {MAX_FOLDER_DEPTH}")
        self._mention_left_out(name, members)
        if self.refused:
            return {}
        targets: Targets = {}
        try:
            for member in files:
                *folders, file = (*under, *member.parts[depth:])
                parent = self._folder(tuple(folders))
                if is_archive(file):
                    # The archive itself stays outside the folder; what it holds takes its name.
                    target = self.root.with_name(f"{self.root.name}-{self.count}-{len(targets)}")
                    self._archives.append(((*folders, file), target, item))
                else:
                    parts = (*parent, self._free_name(parent, file))
                    self.files[parts] = item
                    target = self.root.joinpath(*parts)
                targets[member.index] = target
        except OSError as error:
            self.refuse(name, f"cannot be unpacked ({error.strerror})")
            return {}
        return targets

    def _mention_left_out(self, name: str, members: list[Member]) -> None:
        links = 0
        for member in members:
            path = "/".join(member.parts)[:200]
            if member.kind == "escape":
                return self.refuse(name, f"holds a path that leads outside its folder: {path}")
            if member.kind == "unreadable":
                return self.refuse(path, "cannot be read; check its permissions")
            if member.kind == "link" and is_work(member.parts[-1]):
                return self.refuse(path, "is a link, and links are not followed")
            links += member.kind == "link"
        if links:
            self.bundle.submission.notes.append(f"Links in {name} were left out: {links}.")
        return None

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

    def unpack_archives(self, opener: Opener) -> None:
        for nesting in itertools.count(1):
            archives, self._archives = self._archives, []
            if not archives:
                return
            for parts, path, item in archives:
                self.opened += 1
                if nesting > MAX_NESTING:
                    self.refuse(parts[-1], f"nests archives past the limit of {MAX_NESTING}")
                elif self.opened > MAX_ARCHIVES:
                    self.refuse(parts[-1], f"is past the limit of {MAX_ARCHIVES} archives")
                if self.refused:
                    return
                try:
                    self._unpack(opener.open(path, self.ceiling), parts, item)
                except Refused as error:
                    self.refuse(parts[-1], error)

    def _unpack(self, archive: Container, parts: Parts, item: int) -> None:
        entries, size = self.ceiling
        self.ceiling = Ceiling(entries - archive.entries, size - archive.size)
        name = parts[-1]
        # No member's name holds a slash, so this folder is shared with none.
        under = (
            *parts[:-1],
            f"{ARCHIVE_SUFFIX.sub('', name).lstrip('.') or 'archive'}/{self.opened}",
        )
        try:
            if not any(member.kind != "folder" for member in archive.members):
                self.bundle.submission.notes.append(f"{name} is empty.")
            if fault := archive.extract([self.plan(name, archive.members, 0, under, item)])[0]:
                raise Refused(fault)
        finally:
            archive.close()


def stage_all(bundles: list[Bundle], scratch: Path, opener: Opener) -> list[Stage]:
    stages = [Stage(bundle, scratch / str(number)) for number, bundle in enumerate(bundles)]
    jobs: dict[Container, list[tuple[Stage, str, Targets]]] = defaultdict(list)
    for stage in stages:
        for item, (name, entry) in enumerate(stage.bundle.items):
            under = (f"{name}/{item}-item",) if entry.is_folder else (name,)
            targets = stage.plan(entry.name, entry.members, entry.depth + 1, under, item)
            jobs[entry.members[0].owner].append((stage, entry.name, targets))
    total = _within_class_limit(sum(stage.size for stage in stages if not stage.refused))
    for container, all_jobs in jobs.items():
        wanted = [job for job in all_jobs if not job[0].refused]
        faults = container.extract([targets for _, _, targets in wanted])
        for (stage, name, _), fault in zip(wanted, faults, strict=True):
            if fault:
                stage.refuse(f"{name}, as it came in the download,", fault)
    for stage in stages:
        before = stage.size
        stage.unpack_archives(opener)
        total = _within_class_limit(total + (0 if stage.refused else stage.size - before))
    return stages


def _within_class_limit(size: int) -> int:
    if size > CLASS_CEILING.size:
        raise UserError(
            f"The hand-ins unpack to over {CLASS_CEILING.size >> 30} GB. Grade them in parts."
        )
    return size
