"""Telling a class from one student, and grouping a download's entries by student."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.course.writeup import MANIFEST_FILE
from autograder.intake.archives import ARCHIVE_SUFFIX, CODE_SUFFIXES, Folder, Member
from autograder.intake.names import (
    CANVAS_CLASH,
    MATLAB_SUFFIXES,
    Label,
    Names,
    lms_labels,
    shared_prefix,
    split_suffix,
)
from autograder.intake.sheets import fold
from autograder.intake.submission import Stray, Submission, id_key

MAX_PEEKED_FILES = 12
MAX_PEEKED_BYTES = 20 * 2**20

ReadAll = Callable[[list[Member]], list[bytes]]


def is_work(name: str) -> bool:
    return name.lower().endswith(CODE_SUFFIXES + MATLAB_SUFFIXES) or is_archive(name)


def is_archive(name: str) -> bool:
    return bool(ARCHIVE_SUFFIX.search(name))


@dataclass(eq=False)
class Entry:
    """A file or a folder in the download, with every member at or below it."""

    name: str
    depth: int
    members: list[Member]

    @cached_property
    def is_folder(self) -> bool:
        last = self.members[-1]
        return len(last.parts) > self.depth + 1 or last.kind in ("folder", "clutter", "unreadable")

    @cached_property
    def is_bundle(self) -> bool:
        return self.is_folder or is_archive(self.name)

    @cached_property
    def stem(self) -> str:
        return self.name if self.is_folder else split_suffix(self.name)[0]

    @cached_property
    def holds_work(self) -> bool:
        return any(member.kind != "folder" and is_work(member.parts[-1]) for member in self.members)

    @cached_property
    def children(self) -> dict[str, "Entry"]:
        return entries_of(self.members, self.depth + 1)

    @property
    def path(self) -> str:
        return "/".join(self.members[0].parts[: self.depth + 1])


def entries_of(members: Iterable[Member], depth: int = 0) -> dict[str, Entry]:
    groups = defaultdict(list)
    for member in members:
        if len(member.parts) > depth:
            groups[member.parts[depth]].append(member)
    return {name: Entry(name, depth, group) for name, group in groups.items()}


@dataclass
class Bundle:
    """One student's entries, each with the name that it gets in their folder."""

    submission: Submission
    items: list[tuple[str, Entry]] = field(default_factory=list)
    alone: bool = False  # the whole download is this student's
    receipt: Member | None = None  # Blackboard's note of who handed in


def labels_of(entries: list[Entry]) -> dict[Entry, Label]:
    """The entries that an LMS named."""
    readings = {e: labels for e in entries if (labels := lms_labels(e.name, folder=e.is_folder))}
    # A student's own part of a name may mimic another LMS, so the class's usual one comes first.
    usual = Counter(next(iter(labels)) for labels in readings.values()).most_common(1)
    found = {
        entry: labels.get(usual[0][0]) or next(iter(labels.values()))
        for entry, labels in readings.items()
    }
    canvas = {e: label for e, label in found.items() if label.lms and label.lms.system == "canvas"}
    # lab_3_2021001_Li.zip reads like Canvas, but then one "student" made everybody's archive.
    whole = {label.attempt for e, label in canvas.items() if e.name.endswith(".ipynb")}
    whole |= {label.attempt for e, label in canvas.items() if e.is_bundle}
    one_name = {label.name for label in canvas.values()}
    kinds = {CANVAS_CLASH.sub("", split_suffix(label.file)[0]) for label in canvas.values()}
    short_ids = all(len(label.id) < 5 for label in canvas.values())
    if len(one_name) == 1 and len(whole) > 1 and len(kinds) > 1 and short_ids and any(one_name):
        return {entry: label for entry, label in found.items() if entry not in canvas}
    return found


def students_named(entries: list[Entry], names: Names) -> set[str]:
    """The ids that the names of these entries carry."""
    work = [entry for entry in entries if entry.holds_work]
    labels = labels_of(work)
    return {
        id_key(label.id)
        for entry in work
        if (label := labels.get(entry) or names.numbered(entry.stem))
    }


def is_one_student(entries: list[Entry], names: Names, read: ReadAll, *, named: bool) -> bool:
    """Whether these entries are one hand-in. `named`: their folder carries a student number."""
    numbers = students_named(entries, names)
    if labels_of(entries) or len(numbers) > 1:
        return False
    manifest = next((entry for entry in entries if entry.name == MANIFEST_FILE), None)
    if manifest and not manifest.depth and not isinstance(manifest.members[0].owner, Folder):
        return True
    work = [entry for entry in entries if entry.holds_work]
    modules = [
        entry
        for entry in work
        if not entry.is_bundle
        and (names.is_exercise(entry.stem) or fold(entry.stem) == fold(names.assignment))
    ]
    personal = [entry for entry in work if not names.is_generic(entry.stem)]
    bundles = [entry for entry in personal if entry.is_bundle]
    if len(bundles) > 1:
        return False
    if manifest or not work:
        return bool(manifest)
    # Names leave it open, so look at what the loose files define.
    loose = [entry for entry in work if not entry.is_bundle and entry not in modules]
    loose = [e for e in loose if e.members[0].size < MAX_PEEKED_BYTES][:MAX_PEEKED_FILES]
    contents = read([entry.members[0] for entry in loose])
    defined = {
        e: found for e, c in zip(loose, contents, strict=True) if (found := names.defined_in(c))
    }
    rivals = len(bundles) + sum(entry in defined for entry in personal)
    if modules or named:
        # The instructor's stubs may lie beside a class; a student may keep a draft or two.
        return rivals < (3 if len(modules) > 1 or named else 2)
    if personal:
        shared_out = sum(map(len, defined.values())) == len(frozenset().union(*defined.values()))
        return not bundles and len(defined) > 2 and shared_out and not numbers
    # Generic names that differ only by a number, on the same kind of work, are a class.
    alike = [
        (re.sub(r"[\d()_ -]", "", entry.stem), defined.get(entry))
        for entry in work
        if entry.is_bundle or entry in defined
    ]
    return len(set(alike)) == len(alike)


def group(entries: list[Entry], names: Names, stray: Callable[[Stray], None]) -> list[Bundle]:
    """A class's entries by student. Each entry is read alone, so layouts may be mixed."""
    labels = labels_of(entries)
    usernames = _usernames([entry for entry in entries if entry not in labels], names)
    by_lms: dict[tuple[str, str], list[tuple[Label, Entry]]] = defaultdict(list)
    by_name: dict[str, list[Bundle]] = defaultdict(list)
    # Work first, so that a loose report finds its student.
    for entry in sorted(entries, key=lambda entry: not (entry.is_folder or entry.holds_work)):
        if (label := labels.get(entry)) and label.lms:
            by_lms[label.lms.system, label.id].append((label, entry))
            continue
        known = Label(usernames[entry]) if entry in usernames else names.numbered(entry.stem)
        label = known or Label(entry.stem)
        is_handin = entry.is_folder or entry.holds_work
        same = [
            bundle
            for bundle in by_name[label.id]
            if not is_handin or _may_be_one(bundle.submission.name, label.name)
        ]
        if not same and not known and (reason := _why_nobody(entry, names)):
            stray(Stray(entry.path, reason))
            continue
        if not same:
            same = [Bundle(Submission(label.id, label.name, source=entry.path))]
            by_name[label.id] += same
        elif len(same) > 1 and not is_handin:
            stray(Stray(entry.path, f"More than one student has the id {label.id}."))
            continue
        same[0].submission.name = same[0].submission.name or label.name
        module = known and not entry.is_bundle and names.module_in(entry.stem)
        suffix = entry.name[len(entry.stem) :]
        same[0].items.append((module + suffix if module else entry.name, entry))
    named = [bundle for bundles in by_name.values() for bundle in bundles]
    return [_from_lms(found, names) for found in by_lms.values()] + named


def _may_be_one(first: str, second: str) -> bool:
    shorter, longer = sorted((name.casefold().split() for name in (first, second)), key=len)
    return fold(first) == fold(second) or longer[: len(shorter)] == shorter


def _why_nobody(entry: Entry, names: Names) -> str:
    if entry.members[0].kind == "link" and not entry.is_folder:
        return "It is a link, and links are not followed."
    if not entry.is_bundle and (not entry.holds_work or names.is_exercise(entry.stem)):
        return "Its name fits no student."
    if not entry.holds_work and names.is_generic(entry.stem) and not re.search(r"\d", entry.stem):
        return "It holds no code, and its name fits no student."
    return ""


def _usernames(entries: list[Entry], names: Names) -> dict[Entry, str]:
    """The owners of cloned repositories, named <classroom>-<assignment>-<username>."""
    slug = "[-_]".join(map(re.escape, re.split("[-_]", names.assignment)))
    folders = [entry for entry in entries if entry.is_bundle]
    clones = [entry for entry in folders if entry.is_folder and ".git" in entry.children]
    prefix = shared_prefix([entry.name for entry in clones], "-")
    starts = rf".+?-{slug}-" + (f"|{re.escape(prefix)}" if prefix.count("-") > 1 else "")
    pattern = re.compile(rf"({starts})([a-z0-9][-a-z0-9_]*)", re.IGNORECASE)
    found = {entry: match for entry in folders if (match := pattern.fullmatch(entry.stem))}
    uses = Counter(match[1] for match in found.values())
    return {entry: match[2] for entry, match in found.items() if uses[match[1]] > 1}


def _from_lms(found: list[tuple[Label, Entry]], names: Names) -> Bundle:
    found.sort(key=lambda pair: (pair[0].attempt, pair[1].holds_work))
    last, last_entry = found[-1]
    late = any(label.late for label, _ in found)
    bundle = Bundle(
        Submission(last.id, last.name, None, last_entry.path, last.time, late, last.lms)
    )
    if len({fold(label.name) for label, _ in found}) > 1:
        both = " and ".join(sorted({label.name for label, _ in found}))
        bundle.submission.flag(f"Two students have the id {last.id}: {both}.")
        return bundle
    if last.time:
        if earlier := len({label.attempt for label, _ in found}) - 1:
            bundle.submission.notes.append(f"The latest of {earlier + 1} attempts was taken.")
        found = [pair for pair in found if pair[0].attempt == last.attempt]
        bundle.receipt = next((e.members[0] for label, e in found if not label.file), None)
        found = [pair for pair in found if pair[0].file]
    elif last.lms and last.lms.system == "canvas":
        latest = _latest_uploads(found, names)
        kept = {entry for _, entry in latest}
        bundle.submission.notes += [
            f"{entry.name} was left out for a later upload."
            for _, entry in found
            if entry not in kept
        ]
        found = latest
    bundle.items = [(label.file or _folder_kind(entry), entry) for label, entry in found]
    return bundle


def _folder_kind(entry: Entry) -> str:
    return entry.name.rstrip("_").rpartition("_")[2]


def _latest_uploads(found: list[tuple[Label, Entry]], names: Names) -> list[tuple[Label, Entry]]:
    """Canvas renames a second upload of x.py to x-1.py. The last upload gets the name back."""
    versions = defaultdict(list)
    for label, entry in found:
        stem, suffix = split_suffix(label.file)
        versions[CANVAS_CLASH.sub("", stem), suffix].append((label, entry))
    latest = []
    for (stem, suffix), uploads in versions.items():
        files = {label.file for label, _ in uploads}
        if len(files) == 1 or stem + suffix in files or names.is_exercise(stem):
            label, entry = uploads[-1]
            uploads = [(replace(label, file=stem + suffix), entry)]
        latest += uploads  # part-1.py and part-2.py are two files
    return latest
