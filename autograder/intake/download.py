"""From a download, in any layout, to one folder a student."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.written import RESULTS_MARKER as MARKER
from autograder.intake import platform_layouts, records
from autograder.intake.archive_formats import Refused, Targets
from autograder.intake.archives import Container, Folder, Member, Opener
from autograder.intake.inspection import inspect
from autograder.intake.layouts import (
    Bundle,
    Entry,
    entries_of,
    group,
    is_archive,
    is_one_student,
    is_work,
    labels_of,
    students_named,
)
from autograder.intake.names import Label, Names, split_suffix
from autograder.intake.roster import Roster
from autograder.intake.staging import CLASS_CEILING, MAX_NESTING, stage_all
from autograder.intake.submission import Intake, Stray, Submission, id_key
from autograder.wording import Message

MAX_METADATA_BYTES = 256 * 2**20
MAX_WRAPPERS = 8
TOOL_FOLDER = re.compile(r"__.*|autograder|\.(git.*|idea|vscode|venv|.*_cache|.*checkpoints)")

Found = tuple[list[Bundle], list[Stray]]


def read_download(
    handins: Path,
    scratch: Path,
    assignment: Assignment,
    *,
    roster: Roster | None = None,
    known: Sequence[records.Student] = (),
    ignore: Iterable[Path] = (),
    jobs: int = 1,
) -> records.Intake:
    """Unpack a class below `scratch`. `known` are the students of earlier runs."""
    found = take_in(handins, scratch, assignment, roster=roster, ignore=ignore)
    submissions = [
        records.Submission(
            records.Student(s.id, s.name, tuple(s.aliases), lms=s.lms, claims=tuple(s.claims)),
            s.folder,
            s.source,
            s.time,
            s.late,
            missing=s.missing,
            holds=[Message(s.problem)] if s.problem else [],
            notes=[Message(note) for note in s.notes],
        )
        for s in found.submissions
    ]
    now = {id: s.student for s in submissions for id in (*s.student.aliases, s.student.id)}
    return records.Intake(
        submissions,
        [records.Stray(stray.path, Message(stray.reason)) for stray in found.strays],
        {student.id: [now.get(student.id, student)] for student in known},
    )


def take_in(
    handins: Path,
    scratch: Path,
    assignment: Assignment,
    *,
    roster: Roster | None = None,
    ignore: Iterable[Path] = (),
) -> Intake:
    """Unpack a class below `scratch`. What lies at the paths in `ignore` is no hand-in."""
    if not handins.exists():
        raise UserError(f"{handins} does not exist. Give the folder or archive of hand-ins.")
    if (handins / MARKER).exists():
        raise UserError(f"{handins} holds results. Give the folder or archive of hand-ins.")
    scratch.mkdir(parents=True, exist_ok=True)
    names = Names(assignment, roster.with_id if roster else lambda _: None)
    with ExitStack() as stack:
        opener = stack.enter_context(closing(Opener()))
        search = Search(names, opener, Path(tempfile.mkdtemp(dir=scratch)), stack)
        try:
            bundles, strays = search.start(handins.resolve(), [scratch, *ignore])
        except Refused as error:
            raise UserError(
                f"{handins} {error}. Download it again, or unpack it and give the folder."
            ) from error
        if not bundles:
            seen = f" It holds only {', '.join(s.path for s in strays[:3])}." if strays else ""
            raise UserError(f"{handins} holds no hand-ins.{seen} Give the class's download.")
        platform_layouts.name_blackboard(bundles, search.read)
        for stage in stage_all(bundles, search.scratch, opener):
            inspect(stage, names)
    submissions = [bundle.submission for bundle in bundles]
    if roster:
        submissions = roster.apply(submissions)
    _separate_shared_ids(submissions)
    return Intake(sorted(submissions, key=lambda s: s.id), sorted(strays, key=lambda s: s.path))


class Search:
    """Finds the level of the download at which the students are."""

    def __init__(self, names: Names, opener: Opener, scratch: Path, stack: ExitStack) -> None:
        self.names, self.opener, self.scratch, self.stack = names, opener, scratch, stack
        self._written = 0
        self._opened = 0

    def start(self, path: Path, ignore: list[Path]) -> Found:
        top: Container
        if path.is_dir():
            top = Folder(path, CLASS_CEILING, {str(other.resolve()) for other in ignore})
        elif is_work(path.name) and not is_archive(path.name):
            top = Folder(path.parent, CLASS_CEILING, only=path.name)
        else:
            top = self.stack.enter_context(closing(self.opener.open(path, CLASS_CEILING)))
        stem = path.name if path.is_dir() else split_suffix(path.name)[0]
        return self._at(entries_of(top.members), [stem])

    def _at(self, level: dict[str, Entry], around: list[str]) -> Found:
        """The students among these entries. `around` names what encloses them, outermost first."""
        strays: list[Stray] = []
        level = {name: entry for name, entry in level.items() if _may_count(entry, strays)}
        entries, names = list(level.values()), self.names
        for bundles in (
            platform_layouts.gradescope(level, self.read, strays.append),
            platform_layouts.nbgrader(
                level, around[-1], names.assignment, self.read, strays.append
            ),
        ):
            if bundles is not None:
                return bundles, strays
        work = [entry for entry in entries if entry.holds_work] or entries
        if len(work) == 1 and (inside := self._open_wrapper(work[0], around)):
            bundles, inner_strays = self._at(inside, [*around, work[0].stem])
            others = [entry for entry in entries if entry is not work[0]]
            if len(bundles) != 1 or not bundles[0].alone or not others:
                strays += [Stray(entry.path, "It lies outside the class.") for entry in others]
                return bundles, strays + inner_strays
        numbered = next(filter(None, map(names.numbered, around)), None)
        if is_one_student(entries, names, self._peek, named=bool(numbered and numbered.name)):
            personal = (Label(stem) for stem in reversed(around) if not names.is_generic(stem))
            label = numbered or next(personal, Label(around[-1]))
            student = Submission(label.id or "student", label.name, source=around[-1])
            return [Bundle(student, [(e.name, e) for e in entries], alone=True)], strays
        # A folder for each section of the class.
        if work and all(self._is_section(entry) for entry in work):
            entries = [c for e in entries for c in (e.children.values() if e in work else [e])]
            entries = [entry for entry in entries if _may_count(entry, strays)]
        return group(entries, names, strays.append), strays

    def _is_section(self, entry: Entry) -> bool:
        if labels_of([entry]) or self.names.numbered(entry.stem):
            return False
        return len(students_named(list(entry.children.values()), self.names)) > 1

    def _open_wrapper(self, entry: Entry, around: list[str]) -> dict[str, Entry] | None:
        """What a lone folder or archive holds, unless the LMS says that it is a student's."""
        if not entry.is_bundle or labels_of([entry]) or len(around) > MAX_WRAPPERS:
            return None
        if entry.is_folder:
            return entry.children
        self._opened += 1
        if entry.members[0].kind != "file" or self._opened >= MAX_NESTING:
            return None
        try:
            path = self._write(entry.members, CLASS_CEILING.size)[0]
            archive = self.stack.enter_context(closing(self.opener.open(path, CLASS_CEILING)))
        except Refused:
            return None  # it is then taken for a student's, and the reason shows on their row
        return entries_of(archive.members)

    def _write(self, members: list[Member], most: int) -> list[Path]:
        if sum(member.size for member in members) > most:
            raise Refused("unpacks to more than the size limit")
        paths = [self.scratch / f"file-{self._written + n}" for n in range(len(members))]
        self._written += len(members)
        jobs: dict[Container, Targets] = defaultdict(dict)
        for member, path in zip(members, paths, strict=True):
            if member.kind == "file":
                jobs[member.owner][member.index] = path
            else:
                path.touch()
        for container, targets in jobs.items():
            if fault := container.extract([targets])[0]:
                raise Refused(fault)
        return paths

    def _peek(self, members: list[Member]) -> list[bytes]:
        try:
            return self.read(members)
        except Refused:
            return [b""] * len(members)  # the reason will show on its owner's row

    def read(self, members: list[Member]) -> list[bytes]:
        """The platform's own small files."""
        return [path.read_bytes() for path in self._write(members, MAX_METADATA_BYTES)]


def _may_count(entry: Entry, strays: list[Stray]) -> bool:
    first = entry.members[0]
    if entry.name == "..":
        reason = "Its path leads outside the download."
        strays += [Stray("/".join(member.parts), reason) for member in entry.members]
    elif entry.is_folder and MARKER in entry.children:
        strays.append(Stray(entry.path, "It holds the results of another run."))
    elif first.kind == "clutter" and len(first.parts) == entry.depth + 1:
        if not TOOL_FOLDER.fullmatch(entry.name):
            strays.append(Stray(entry.path, "It is hidden, or a Python environment."))
    else:
        return True
    return False


def _separate_shared_ids(submissions: list[Submission]) -> None:
    """Hand-ins with one id each keep a row, and nobody is guessed to be the owner."""
    by_id = defaultdict(list)
    for submission in sorted(submissions, key=lambda s: (s.missing, s.source)):
        by_id[id_key(submission.id)].append(submission)
    for first, *others in list(by_id.values()):
        if not others:
            continue
        sources = [s.source or "the roster" for s in (first, *others[:4])]
        problem = f"The id {first.id} is shared by {' and '.join(sources)}. Rename or remove one."
        first.flag(problem)
        copy = 1
        for other in others:
            other.flag(problem)
            while id_key(f"{first.id}~{(copy := copy + 1)}") in by_id:
                pass
            other.id = f"{other.id}~{copy}"
