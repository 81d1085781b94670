"""Looking over an unpacked hand-in: whose it says it is, and what a person must decide."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from autograder.course.writeup import MANIFEST_FILE, Manifest
from autograder.intake.archives import Parts
from autograder.intake.entries import MAX_PEEKED_BYTES, Item
from autograder.intake.ids import fold, id_key
from autograder.intake.names import (
    ARCHIVE_SUFFIX,
    NameReader,
    is_archive,
    is_code,
    split_suffix,
)
from autograder.intake.records import Submission
from autograder.intake.unpacking import Unpacked
from autograder.wording import Message, message

MAX_MANIFEST_BYTES = 10_000
MAX_NAMED = 3
# In fewer folders than this, the same answers are a student's work and a copy of it.
FOLDERS_OF_A_CLASS = 3


class TopPart(NamedTuple):
    """A folder or a file at the level where a hand-in's code divides."""

    name: str
    stem: str
    is_folder: bool


# Each part, with the code files at or below it.
TopParts = dict[TopPart, list[Parts]]


def read_typed_ids(work: Unpacked, names: NameReader) -> None:
    """Note the student numbers in the names that the student gave their files."""
    submission, student = work.packed.submission, work.packed.submission.student
    typed = [_typed_stem(item, by_lms=bool(student.lms)) for item in work.packed.items]
    if student.lms:
        # An LMS's own folder may wrap what the student named.
        inside = (parts[1] for parts in work.files if len(parts) > 1)
        typed += sorted({split_suffix(name)[0] for name in inside})
        signatures = filter(None, map(names.signature, [student.name, *typed]))
        claims = [signature.id for signature in signatures]
    else:
        claims = re.findall(r"[^\W_]*\d{4}[^\W_]*", student.id)
    submission.student = replace(student, claims=tuple(dict.fromkeys(claims)))
    if not submission.partners:
        submission.partners = next(filter(None, map(names.partners, typed)), ())


def _typed_stem(item: Item, *, by_lms: bool) -> str:
    name = item.name if by_lms else item.download_name
    return name if item.is_folder else split_suffix(name)[0]


def inspect(work: Unpacked, names: NameReader) -> None:
    """Set the submission's folder, and hold it if it cannot be graded as it is."""
    submission, paths = work.packed.submission, list(work.files)
    code = [path for path in paths if is_code(path[-1])]
    parts = _top_parts(code, names)
    if others := _students_inside(work, parts, names):
        submission.identity_holds.append(
            message(
                "It holds the work of several students ({students}). "
                "Grade it as a class of its own, or take the others' work out.",
                students=", ".join(others[:MAX_NAMED]),
            )
        )
        return
    if paths:
        submission.folder = work.root.joinpath(*paths[0][: _shared_depth(paths)])
        _read_manifest(work, names)
    if not code:
        submission.holds += [*submission.unread, *work.skipped] or [_why_no_code(paths)]
        submission.unread = []
        return
    submission.notes += work.skipped
    _note_possible_students(work, parts, names)
    if not submission.student.lms and not work.packed.alone:
        _hold_two_versions(work, code, names)


def exercises_in(work: Unpacked, file: Parts, names: NameReader) -> frozenset[str]:
    with work.root.joinpath(*file).open("rb") as opened:
        return names.defined_in(opened.read(MAX_PEEKED_BYTES))


def _why_no_code(paths: list[Parts]) -> Message:
    if not paths:
        return message("The hand-in is empty.")
    files = [parts[-1] for parts in paths]
    listed = ", ".join(files[:MAX_NAMED]) + (", ..." if len(files) > MAX_NAMED else "")
    return message("The hand-in holds no Python or MATLAB code: {files}.", files=listed)


def _shared_depth(paths: list[Parts]) -> int:
    """How many folders wrap all of the paths."""
    low, high, depth = min(paths), max(paths), 0
    while depth < min(len(low), len(high)) - 1 and low[depth] == high[depth]:
        depth += 1
    return depth


def _top_parts(code: list[Parts], names: NameReader) -> TopParts:
    """The parts that may each be another student's. There are none beside an exercise's module."""
    if len(code) < 2:
        return {}
    depth, found = _shared_depth(code), defaultdict(list)
    for path in code:
        name, is_folder = path[depth], len(path) > depth + 1
        part = TopPart(name, name if is_folder else split_suffix(name)[0], is_folder)
        if not is_folder and names.is_exercise(part.stem):
            return {}
        found[part].append(path)
    return found


def _students_inside(work: Unpacked, parts: TopParts, names: NameReader) -> list[str]:
    """A section's download may lie among single hand-ins, and must not get one grade."""
    signatures = filter(None, (names.signature(part.stem) for part in parts))
    numbers = {id_key(each.id) for each in signatures if each.name and len(each.id) > 4}
    numbers -= set(map(id_key, work.packed.submission.partners))
    if len(numbers) > 1:
        return sorted(numbers)
    folders = {part: files for part, files in parts.items() if part.is_folder}
    return [part.name for part in _rivals(work, folders, names, FOLDERS_OF_A_CLASS)]


def _note_possible_students(work: Unpacked, parts: TopParts, names: NameReader) -> None:
    """ann.py beside bo.py may be one student's drafts, or two students in a section's folder."""
    submission = work.packed.submission
    student = submission.student
    if student.lms or student.name or names.is_on_roster(student.id):
        return
    rivals = _rivals(work, parts, names, 2)
    if len({names.personal_part(part.stem) for part in rivals}) > 1:
        submission.notes.append(
            message(
                "{files} each answer the same exercise, and were graded as one student's. If they "
                "are different students', move them up beside the other hand-ins.",
                files=", ".join(part.name for part in rivals[:MAX_NAMED]),
            )
        )


def _rivals(work: Unpacked, parts: TopParts, names: NameReader, fewest: int) -> list[TopPart]:
    """The parts that may be named for people and answer one exercise, if there are so many."""
    personal = [part for part in parts if names.may_be_personal(part.stem)]
    if len(personal) < fewest:
        return []
    owners = defaultdict(set)
    for part in personal:
        for file in parts[part]:
            stem = split_suffix(file[-1])[0]
            for exercise in (
                [fold(stem)] if names.is_exercise(stem) else exercises_in(work, file, names)
            ):
                owners[exercise].add(part)
    most = max(owners.values(), key=len, default=set())
    return sorted(most) if len(most) >= fewest else []


def _read_manifest(work: Unpacked, names: NameReader) -> None:
    """`submit` records the id exactly. It is the student's word, so other sources outrank it."""
    submission, student = work.packed.submission, work.packed.submission.student
    if not (found := [parts for parts in work.files if parts[-1] == MANIFEST_FILE]):
        return
    try:
        with work.root.joinpath(*min(found, key=len)).open("rb") as file:
            manifest = msgspec.json.decode(file.read(MAX_MANIFEST_BYTES), type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        note = message("Its {file} cannot be read, and was ignored.", file=MANIFEST_FILE)
        submission.notes.append(note)
        return
    if manifest.assignment != names.assignment and len(found) == 1:
        submission.hold(
            message("It was packed for the assignment {name}.", name=manifest.assignment)
        )
    if (
        not student.lms
        and fold(manifest.id)
        and (work.packed.alone or _is_named_for(submission, manifest, names))
    ):
        submission.student = replace(student, id=manifest.id.strip(), name=manifest.name, claims=())
        return
    claims = (*student.claims, manifest.id)
    submission.student = replace(student, name=student.name or manifest.name, claims=claims)
    if not student.lms:
        submission.notes.append(message("It was packed with the id {id}.", id=manifest.id))


def _is_named_for(submission: Submission, manifest: Manifest, names: NameReader) -> bool:
    """Whether the file's name is the manifest's, less what a file's name cannot hold."""
    if fold(manifest.id) == fold(submission.student.id):
        return True
    stem = ARCHIVE_SUFFIX.sub("", Path(submission.source).name)
    has_both = fold(manifest.id) in fold(stem) and fold(manifest.name) in fold(stem)
    return has_both and not names.signature(stem)


def _hold_two_versions(work: Unpacked, code: list[Parts], names: NameReader) -> None:
    """Two different hand-ins under one id, with no times to tell the later one by."""
    items, files = work.packed.items, defaultdict(list)
    for parts in code:
        files[work.files[parts].item].append(work.root.joinpath(*parts))
    first_of_kind: dict[str, int] = {}
    for number in sorted(files):
        first = first_of_kind.setdefault(_kind_of(items[number], names), number)
        if first != number and _contents(files[first]) != _contents(files[number]):
            work.packed.submission.hold(
                message(
                    "{first} and {second} differ, and nothing tells which is the later. "
                    "Remove one.",
                    first=items[first].download_name,
                    second=items[number].download_name,
                )
            )
            return


def _kind_of(item: Item, names: NameReader) -> str:
    """Two items of one kind are rivals: two archives, two notebooks, or one module twice."""
    if item.is_folder or is_archive(item.name):
        return "folder"
    stem, suffix = split_suffix(item.name)
    return item.name if names.is_exercise(stem) else suffix


def _contents(files: list[Path]) -> set[bytes]:
    return {file.read_bytes() for file in files}
