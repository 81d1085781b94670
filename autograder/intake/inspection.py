"""Looking over an unpacked hand-in for what a person must decide."""

import re
from collections import defaultdict
from pathlib import Path

import msgspec

from autograder.course.writeup import MANIFEST_FILE, Manifest
from autograder.intake.archives import ARCHIVE_SUFFIX, CODE_SUFFIXES
from autograder.intake.names import MATLAB_SUFFIXES, Names, split_suffix
from autograder.intake.sheets import fold
from autograder.intake.staging import Parts, Stage
from autograder.intake.submission import id_key

MAX_MANIFEST_BYTES = 10_000


def inspect(stage: Stage, names: Names) -> None:
    """Set the submission's folder, or its problem."""
    student = stage.bundle.submission
    typed = [split_suffix(name)[0] for name, _ in stage.bundle.items]
    if student.lms:
        labels = map(names.numbered, [student.name, *typed, *_folders(list(stage.files), 1)])
        student.claims += [label.id for label in labels if label]
    else:
        student.claims += re.findall(r"[^\W_]*\d{4}[^\W_]*", student.id)
    if stage.refused:
        return
    if not stage.files:
        if not student.problem:
            student.flag("The hand-in is empty.")
        return
    paths = list(stage.files)
    depth = _shared_depth(paths)
    code = [parts for parts in paths if parts[-1].lower().endswith(CODE_SUFFIXES)]
    if others := _students_inside(code, names):
        student.flag(
            f"It holds the work of several students ({', '.join(others[:3])}). "
            "Grade it as a class of its own, or take the others' work out."
        )
        return
    student.folder = stage.root.joinpath(*paths[0][:depth])
    _read_manifest(stage, names)
    if not code:
        matlab = any(parts[-1].lower().endswith(MATLAB_SUFFIXES) for parts in paths)
        listed = ", ".join(parts[-1] for parts in paths[:3]) + (", ..." if len(paths) > 3 else "")
        held = "MATLAB files and no Python code" if matlab else "no Python file or notebook"
        student.flag(f"The hand-in holds {held}: {listed}.")
    elif not student.lms and not stage.bundle.alone:
        _refuse_versions(stage, code, names)


def _shared_depth(paths: list[Parts]) -> int:
    """How many folders wrap all of the paths."""
    low, high, depth = min(paths), max(paths), 0
    while depth < min(len(low), len(high)) - 1 and low[depth] == high[depth]:
        depth += 1
    return depth


def _folders(paths: list[Parts], depth: int) -> list[str]:
    return sorted({parts[depth] for parts in paths if len(parts) > depth + 1})


def _students_inside(code: list[Parts], names: Names) -> list[str]:
    """A section's download may lie among single hand-ins, and must not get one grade."""
    if not code:
        return []
    depth = _shared_depth(code)
    loose = [split_suffix(parts[-1])[0] for parts in code if len(parts) == depth + 1]
    if any(map(names.is_exercise, loose)):
        return []
    folders = _folders(code, depth)
    labels = filter(None, map(names.numbered, [*folders, *loose]))
    numbers = {id_key(label.id) for label in labels if label.name and len(label.id) > 4}
    if len(numbers) > 1:
        return sorted(numbers)
    owners = defaultdict(set)
    for parts in code:
        stem, suffix = split_suffix(parts[-1])
        is_answer = suffix == ".ipynb" or names.is_exercise(stem)
        if is_answer and len(parts) > depth + 1 and not names.is_generic(parts[depth]):
            owners[parts[-1]].add(parts[depth])
    return sorted(next((found for found in owners.values() if len(found) > 2), ()))


def _read_manifest(stage: Stage, names: Names) -> None:
    """`submit` records the id exactly. It is the student's word, so other sources outrank it."""
    student = stage.bundle.submission
    found = [parts for parts in stage.files if parts[-1] == MANIFEST_FILE]
    if not found:
        return
    try:
        with stage.root.joinpath(*min(found, key=len)).open("rb") as file:
            manifest = msgspec.json.decode(file.read(MAX_MANIFEST_BYTES), type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        student.notes.append(f"Its {MANIFEST_FILE} cannot be read, and was ignored.")
        return
    if manifest.assignment != names.assignment and len(found) == 1:
        student.flag(f"It was packed for the assignment {manifest.assignment}.")
    claimed, stem = fold(manifest.id), ARCHIVE_SUFFIX.sub("", Path(student.source).name)
    in_name = claimed == fold(student.id) or (
        not names.numbered(stem) and claimed in fold(stem) and fold(manifest.name) in fold(stem)
    )
    if claimed and not student.lms and (stage.bundle.alone or in_name):
        student.id, student.name = manifest.id.strip(), manifest.name
        return
    student.claims.append(manifest.id)
    student.name = student.name or manifest.name
    if not student.lms:
        student.notes.append(f"It was packed with the id {manifest.id}.")


def _refuse_versions(stage: Stage, code: list[Parts], names: Names) -> None:
    """Two different hand-ins under one id, with no times to tell the later one by."""
    items = stage.bundle.items
    numbers = {stage.files[parts] for parts in code}
    if len(numbers) < 2:
        return
    contents: dict[int, set[bytes]] = defaultdict(set)
    for parts in code:
        contents[stage.files[parts]].add(stage.root.joinpath(*parts).read_bytes())
    slots: dict[str, int] = {}
    for number in sorted(numbers):
        name, entry = items[number]
        stem, suffix = split_suffix(name)
        slot = "" if entry.is_bundle else name if names.is_exercise(stem) else suffix
        earlier = slots.setdefault(slot, number)
        if contents[earlier] != contents[number]:
            stage.bundle.submission.flag(
                f"{items[earlier][1].name} and {entry.name} differ, and nothing tells which is "
                "the later. Remove one."
            )
            return
