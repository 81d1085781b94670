"""Finding the level of a download at which the students are."""

import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from autograder.course.writeup import MANIFEST_FILE
from autograder.course.written import RESULTS_MARKER
from autograder.intake.archives import GIT_FOLDER, Container, Folder, Member, open_archive
from autograder.intake.entries import Entry, Packed, Repository, Survey, entries_of
from autograder.intake.helper import Helper
from autograder.intake.layouts import gather, ids_named, is_one_student, uploads_among
from autograder.intake.lms import SYSTEMS
from autograder.intake.names import NameReader, Signature, is_archive, is_work, split_suffix
from autograder.intake.records import Stray, Student, Submission
from autograder.intake.refusals import TOO_LARGE, OverLimit, Refused, refusing
from autograder.intake.unpacking import CLASS_CEILING, MAX_NESTING
from autograder.wording import message

MAX_READ_BYTES = 256 * 2**20
MAX_WRAPPERS = 8
TOOL_FOLDER = re.compile(r"__.*|autograder|\.(git.*|idea|vscode|venv|.*_cache|.*checkpoints)")


class Search:
    """Goes down through the folders and archives that wrap a class. Close it after unpacking."""

    # The folder or archive that is being looked at and, in the end, the one with the hand-ins.
    container: Container

    def __init__(
        self, names: NameReader, is_somebody: Callable[[str], bool], helper: Helper, scratch: Path
    ) -> None:
        self.survey = Survey(names, self._read, self._peek, is_somebody)
        self._names, self._helper, self._scratch = names, helper, scratch
        self._archives = ExitStack()
        self._files_written = 0
        self._archives_opened = 0

    def close(self) -> None:
        self._archives.close()

    def find(self, path: Path, ignore: Iterable[Path]) -> list[Packed]:
        if path.is_dir():
            with refusing():
                self.container = Folder(path, CLASS_CEILING, {str(p.resolve()) for p in ignore})
        elif is_work(path.name) and not is_archive(path.name):
            self.container = Folder(path.parent, CLASS_CEILING, only=path.name)
        else:
            self.container = self._open(path)
        stem = path.name if path.is_dir() else split_suffix(path.name)[0]
        handins = self._among(entries_of(self.container.members), [stem])
        for packed in handins:
            if not packed.submission.student.lms:
                packed.repository = self._repository_of(packed)
        return handins

    def _open(self, path: Path) -> Container:
        archive = open_archive(path, CLASS_CEILING, self._helper)
        return self._archives.enter_context(closing(archive))

    def _among(self, level: dict[str, Entry], around: list[str]) -> list[Packed]:
        """The hand-ins among these entries. `around` names what encloses them, outermost first."""
        counted = filter(self._may_count, level.values())
        kept = {part.name: part for entry in counted for part in self._with_domain_ids(entry)}
        for lms in SYSTEMS.values():
            if (handins := lms.read_class(kept, around[-1], self.survey)) is not None:
                return handins
        entries = list(kept.values())
        uploads = uploads_among(entries, self._names)
        work = [entry for entry in entries if entry.holds_work] or entries
        if len(work) == 1 and work[0] not in uploads:
            others = [entry for entry in entries if entry is not work[0]]
            if (handins := self._inside(work[0], others, around)) is not None:
                return handins
        if uploads:
            return gather(entries, uploads, self.survey)
        return self._named_by_hand(kept, work, around)

    def _with_domain_ids(self, entry: Entry) -> list[Entry]:
        """In a zip, AD\\s1.py reads as a folder and a file. The roster shows that it is an id."""
        if not entry.is_folder or entry.name.casefold() not in self._names.domains:
            return [entry]
        return [
            Entry(f"{entry.name}\\{child.name}", child.depth, child.members)
            for child in entry.children.values()
        ]

    def _named_by_hand(
        self, level: dict[str, Entry], work: list[Entry], around: list[str]
    ) -> list[Packed]:
        """Where no LMS named anything: one student, a class, or a folder for each section."""
        if alone := self._as_one_student(level, around):
            return [alone]
        entries = list(level.values())
        if work and all(map(self._is_section, work)):
            entries = self._without_sections(entries, set(work))
            return gather(entries, uploads_among(entries, self._names), self.survey)
        return gather(entries, {}, self.survey)

    def _inside(
        self, wrapper: Entry, others: list[Entry], around: list[str]
    ) -> list[Packed] | None:
        """The class in a lone folder or archive. None if it belongs with what lies beside it."""
        if not wrapper.holds_files or len(around) > MAX_WRAPPERS:
            return None
        outer, strays = self.container, list(self.survey.strays)
        if inside := wrapper.children if wrapper.is_folder else self._open_wrapper(wrapper):
            handins = self._among(inside, [*around, wrapper.stem])
            if not (others and len(handins) == 1 and handins[0].alone):
                for entry in others:
                    self.survey.set_aside(entry, message("It lies outside the class."))
                return handins
        self.container, self.survey.strays = outer, strays
        return None

    def _open_wrapper(self, archive: Entry) -> dict[str, Entry] | None:
        self._archives_opened += 1
        if archive.members[0].kind != "file" or self._archives_opened >= MAX_NESTING:
            return None
        try:
            self.container = self._open(self._write(archive.members, CLASS_CEILING.size)[0])
        except Refused:
            return None  # it is then taken for a student's, and the reason shows on their row
        return entries_of(self.container.members)

    def _as_one_student(self, level: dict[str, Entry], around: list[str]) -> Packed | None:
        signature = next(filter(None, map(self._names.signature, around)), None)
        signed = bool(signature and signature.name)
        if not (self._came_from_submit(level) or is_one_student(level, self.survey, signed=signed)):
            return None
        personal = (stem for stem in reversed(around) if self._names.may_be_personal(stem))
        student_id, name = signature or Signature(next(personal, around[-1]))
        submission = Submission(Student(student_id or "student", name), source=around[-1])
        submission.partners = next(filter(None, map(self._names.partners, around)), ())
        return Packed(submission, [entry.as_item() for entry in level.values()], alone=True)

    def _came_from_submit(self, level: dict[str, Entry]) -> bool:
        """`submit` puts its manifest at the very top of an archive."""
        at_top = MANIFEST_FILE in level and not level[MANIFEST_FILE].depth
        is_archived = not isinstance(self.container, Folder)
        return at_top and is_archived and len(ids_named(list(level.values()), {}, self._names)) < 2

    def _is_section(self, entry: Entry) -> bool:
        """Whether a folder holds one section of the class."""
        if self._names.signature(entry.stem):
            return False
        children = [child for child in entry.children.values() if child.holds_work]
        return len(ids_named(children, uploads_among(children, self._names), self._names)) > 1

    def _without_sections(self, entries: list[Entry], sections: set[Entry]) -> list[Entry]:
        opened = (entry.children.values() if entry in sections else [entry] for entry in entries)
        return [entry for inside in opened for entry in inside if self._may_count(entry)]

    def _repository_of(self, packed: Packed) -> Repository | None:
        own = (member for item in packed.items for member in item.members)
        members = self.container.members if packed.alone else own
        found = [m for m in members if m.kind == "clutter" and m.parts[-1] == GIT_FOLDER]
        if not found:
            return None
        git = min(found, key=lambda member: len(member.parts))
        return Repository(len(git.parts) - 1, self.container.history(git))

    def _may_count(self, entry: Entry) -> bool:
        first = entry.members[0]
        if entry.name == "..":
            reason = message("Its path leads outside the download.")
            self.survey.strays += [Stray("/".join(m.parts), reason) for m in entry.members]
        elif entry.is_folder and entry.has_child(RESULTS_MARKER):
            self.survey.set_aside(entry, message("It holds the results of another run."))
        elif first.kind == "clutter" and len(first.parts) == entry.depth + 1:
            if not TOOL_FOLDER.fullmatch(entry.name):
                self.survey.set_aside(entry, message("It is hidden, or a Python environment."))
        else:
            return True
        return False

    def _write(self, members: list[Member], most: int) -> list[Path]:
        if sum(member.size for member in members) > most:
            raise OverLimit(TOO_LARGE)
        paths = [self._scratch / f"file-{self._files_written + n}" for n in range(len(members))]
        self._files_written += len(members)
        with refusing():
            targets = {}
            for member, path in zip(members, paths, strict=True):
                if member.kind == "file":
                    targets[member.index] = path
                else:
                    path.touch()
            self.container.extract(targets)
        return paths

    def _read(self, members: list[Member]) -> list[bytes]:
        return [path.read_bytes() for path in self._write(members, MAX_READ_BYTES)]

    def _peek(self, members: list[Member]) -> list[bytes]:
        try:
            return self._read(members)
        except Refused:
            # One bad file must not hide the others.
            half = len(members) // 2
            return self._peek(members[:half]) + self._peek(members[half:]) if half else [b""]
