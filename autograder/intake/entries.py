"""A download before it is unpacked: its entries, and those of one hand-in gathered together."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from autograder.intake.archives import Member
from autograder.intake.names import NameReader, is_archive, is_work, split_suffix
from autograder.intake.records import Stray, Submission
from autograder.wording import Message

MAX_PEEKED_BYTES = 20 * 2**20
FOLDER_KINDS = ("folder", "clutter", "unreadable")


class Item(Struct, frozen=True):
    """A file or a folder of the download, on its way into a student's folder."""

    name: str  # in the student's folder
    download_name: str
    depth: int
    is_folder: bool
    members: list[Member]


class Entry:
    """A file or a folder in the download, with every member at or below it."""

    def __init__(self, name: str, depth: int, members: list[Member]) -> None:
        self.name, self.depth, self.members = name, depth, members
        last = members[-1]
        self.is_folder = len(last.parts) > depth + 1 or last.kind in FOLDER_KINDS
        self.holds_files = self.is_folder or is_archive(name)
        self.holds_work = any(m.kind != "folder" and is_work(m.parts[-1]) for m in members)
        self._children: dict[str, Entry] | None = None

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else split_suffix(self.name)[0]

    @property
    def children(self) -> dict[str, "Entry"]:
        if self._children is None:
            self._children = entries_of(self.members, self.depth + 1)
        return self._children

    @property
    def path(self) -> str:
        return "/".join(self.members[0].parts[: self.depth + 1])

    def has_child(self, name: str) -> bool:
        at = self.depth + 1
        return any(len(m.parts) > at and m.parts[at] == name for m in self.members)

    def as_item(self, name: str = "") -> Item:
        return Item(name or self.name, self.name, self.depth, self.is_folder, self.members)


def entries_of(members: Iterable[Member], depth: int = 0) -> dict[str, Entry]:
    groups = defaultdict(list)
    for member in members:
        if len(member.parts) > depth:
            groups[member.parts[depth]].append(member)
    return {name: Entry(name, depth, group) for name, group in groups.items()}


class Repository(Struct, frozen=True):
    """The history of a hand-in that was cloned."""

    depth: int  # how many folders of the download lead to it
    history: Path | list[Member]


@dataclass
class Packed:
    """One hand-in, still in the download."""

    submission: Submission
    items: list[Item] = field(default_factory=list)
    alone: bool = False  # the whole download is this student's
    repository: Repository | None = None


@dataclass
class Survey:
    """What is at hand while the students in a download are told apart."""

    names: NameReader
    # The contents of a few small files of the download. Raises `Refused`.
    read: Callable[[list[Member]], list[bytes]]
    # The same, with nothing for a file that cannot be read: its owner's row will say why.
    peek: Callable[[list[Member]], list[bytes]]
    # Whether the roster has a student with this id or name.
    is_somebody: Callable[[str], bool]
    strays: list[Stray] = field(default_factory=list)

    def set_aside(self, entry: Entry, reason: Message) -> None:
        self.strays.append(Stray(entry.path, reason))

    def exercises_in(self, files: list[Entry]) -> list[frozenset[str]]:
        """The exercises that each file seems to define."""
        small = [file for file in files if file.members[0].size < MAX_PEEKED_BYTES]
        contents = dict(zip(small, self.peek([file.members[0] for file in small]), strict=True))
        return [self.names.defined_in(contents.get(file, b"")) for file in files]
