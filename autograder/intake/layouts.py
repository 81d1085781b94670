"""Telling a class from one student, and gathering a download's entries by student."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from autograder.course.writeup import MANIFEST_FILE
from autograder.intake.archives import GIT_FOLDER
from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.ids import fold, id_key, may_be_one_name
from autograder.intake.lms import SYSTEMS
from autograder.intake.lms.base import Upload
from autograder.intake.names import NameReader, Signature, shared_prefix
from autograder.intake.records import Student, Submission
from autograder.wording import Message, message

MAX_PEEKED_FILES = 12

Uploads = dict[Entry, Upload]


def uploads_among(entries: list[Entry], names: NameReader) -> Uploads:
    """The entries that an LMS named."""
    readings = {
        key: [upload for entry in entries if (upload := lms.read_name(entry))]
        for key, lms in SYSTEMS.items()
    }
    # A student's own part of a name may mimic another LMS, so the class's usual one comes first.
    found: Uploads = {}
    for key in sorted(readings, key=lambda key: -len(readings[key])):
        if unclaimed := [upload for upload in readings[key] if upload.entry not in found]:
            found |= {upload.entry: upload for upload in SYSTEMS[key].genuine(unclaimed, names)}
    return found


def ids_named(entries: list[Entry], uploads: Uploads, names: NameReader) -> set[str]:
    """The ids that the names of these entries carry."""
    ids = set()
    for entry in entries:
        if entry.holds_work and (upload := uploads.get(entry)):
            ids.add(upload.identity.id)
        elif entry.holds_work and (signature := names.signature(entry.stem)):
            ids.add(signature.id)
    return set(map(id_key, ids))


def is_one_student(entries: dict[str, Entry], survey: Survey, *, signed: bool) -> bool:
    """Whether entries that no LMS named are one hand-in.

    `signed`: the folder around them carries a student's number and name.
    """
    names, has_manifest = survey.names, MANIFEST_FILE in entries
    work = [entry for entry in entries.values() if entry.holds_work]
    if len(ids_named(work, {}, names)) > 1:
        return False
    if not work:
        return has_manifest
    work = [entry for entry in work if not (entry.is_folder and names.is_course_part(entry.name))]
    personal = [entry for entry in work if not names.is_generic(entry.stem)]
    if sum(entry.holds_files for entry in personal) > 1:
        return False
    return has_manifest or _code_is_one_students(work, personal, survey, signed=signed)


def _code_is_one_students(
    work: list[Entry], personal: list[Entry], survey: Survey, *, signed: bool
) -> bool:
    """The names leave it open, so look at what the loose files define."""
    files = [entry for entry in work if not entry.holds_files]
    modules = {entry for entry in files if _is_module(entry, survey.names)}
    defined = _defined_by([entry for entry in files if entry not in modules], survey)
    if modules or signed:
        # The instructor's stubs may lie beside a class; a student may keep a draft or two.
        rivals = sum(entry.holds_files or entry in defined for entry in personal)
        return rivals < (3 if len(modules) > 1 or signed else 2)
    if personal:
        return _share_out_the_exercises(personal, list(defined.values()), survey.names)
    return not _differ_only_by_number(work, defined)


def _defined_by(scripts: list[Entry], survey: Survey) -> dict[Entry, frozenset[str]]:
    """The exercises that each of the first few scripts defines, if it defines any."""
    found = zip(scripts, survey.exercises_in(scripts[:MAX_PEEKED_FILES]), strict=False)
    return {script: exercises for script, exercises in found if exercises}


def _is_module(entry: Entry, names: NameReader) -> bool:
    """Whether a file is named for an exercise, or for the assignment."""
    return names.is_exercise(entry.stem) or fold(entry.stem) == fold(names.assignment)


def _share_out_the_exercises(
    personal: list[Entry], defined: list[frozenset[str]], names: NameReader
) -> bool:
    """Whether several scripts, named for nobody, each define different exercises."""
    if any(entry.holds_files or names.signature(entry.stem) for entry in personal):
        return False
    return len(defined) > 2 and sum(map(len, defined)) == len(frozenset().union(*defined))


def _differ_only_by_number(work: list[Entry], defined: dict[Entry, frozenset[str]]) -> bool:
    """test1 and test2, with the same kind of work in them, are a class."""
    kinds = [
        (re.sub(r"[\d()_ -]", "", entry.stem), defined.get(entry))
        for entry in work
        if entry.holds_files or entry in defined
    ]
    return len(set(kinds)) < len(kinds)


def gather(entries: list[Entry], uploads: Uploads, survey: Survey) -> list[Packed]:
    """A class's entries by student. Each entry is read alone, so layouts may be mixed."""
    by_system = defaultdict(list)
    for upload in uploads.values():
        by_system[upload.identity.system].append(upload)
    handins = [
        each for key, found in by_system.items() for each in SYSTEMS[key].pack(found, survey)
    ]
    extras = {name for key in by_system for name in SYSTEMS[key].own_files}
    others = [entry for entry in entries if entry not in uploads and entry.name not in extras]
    return handins + NamedByHand(survey).gather(others)


class NamedByHand:
    """Gathers the entries that students or the instructor named."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._names = survey, survey.names
        self._by_ids: dict[tuple[str, ...], list[Packed]] = defaultdict(list)

    def gather(self, entries: list[Entry]) -> list[Packed]:
        usernames = _usernames(entries, self._names)
        # Work first, so that a loose report finds its student.
        for entry in sorted(entries, key=lambda entry: not _is_handin(entry)):
            if entry in usernames:
                self._add(entry, Signature(usernames[entry]))
            else:
                self._add(entry, self._names.signature(entry.stem))
        return [packed for handins in self._by_ids.values() for packed in handins]

    def _add(self, entry: Entry, signature: Signature | None) -> None:
        student_id, name = signature or Signature(entry.stem)
        partners = self._names.partners(entry.stem)
        with_id = self._by_ids[partners or (student_id,)]
        owners = with_id
        if _is_handin(entry) and not partners:
            owners = [p for p in with_id if may_be_one_name(p.submission.student.name, name)]
        if not owners and not signature and (reason := self._why_nobodys(entry)):
            self._survey.set_aside(entry, reason)
        elif len(owners) > 1 and not _is_handin(entry):
            reason = message("More than one student has the id {id}.", id=student_id)
            self._survey.set_aside(entry, reason)
        elif owners:
            student = owners[0].submission.student
            owners[0].submission.student = replace(student, name=student.name or name)
            owners[0].items.append(entry.as_item(self._own_name(entry, signature)))
        else:
            submission = Submission(Student(student_id, name), source=entry.path)
            with_id.append(Packed(submission, [entry.as_item(self._own_name(entry, signature))]))

    def _own_name(self, entry: Entry, signature: Signature | None) -> str:
        """2021001_Li_<exercise>.py becomes <exercise>.py, which other files may import."""
        if (
            signature
            and not entry.holds_files
            and (name := self._names.exercise_at_end(entry.stem))
        ):
            return name + entry.name[len(entry.stem) :]
        return entry.name

    def _why_nobodys(self, entry: Entry) -> Message | None:
        if entry.members[0].kind == "link" and not entry.is_folder:
            return message("It is a link, and links are not followed.")
        is_nameless_file = not entry.holds_files and (
            not entry.holds_work or self._names.is_exercise(entry.stem)
        )
        if is_nameless_file and not self._survey.is_somebody(entry.stem):
            return message("Its name fits no student.")
        is_numbered = any(map(str.isdigit, entry.stem))
        if not entry.holds_work and not is_numbered and self._names.is_generic(entry.stem):
            return message("It holds no code, and its name fits no student.")
        return None


def _is_handin(entry: Entry) -> bool:
    return entry.is_folder or entry.holds_work


def _usernames(entries: list[Entry], names: NameReader) -> dict[Entry, str]:
    """The owners of cloned repositories, named <classroom>-<assignment>-<username>."""
    slug = "[-_]".join(map(re.escape, re.split("[-_]", names.assignment)))
    folders = [entry for entry in entries if entry.holds_files and "-" in entry.name]
    prefix = shared_prefix([entry.name for entry in folders if entry.has_child(GIT_FOLDER)], "-")
    starts = rf".+?-{slug}-" + (f"|{re.escape(prefix)}" if prefix.count("-") > 1 else "")
    pattern = re.compile(rf"({starts})([a-z0-9][-a-z0-9_]*)", re.IGNORECASE)
    found = {entry: match for entry in folders if (match := pattern.fullmatch(entry.stem))}
    uses = Counter(match[1] for match in found.values())
    return {entry: match[2] for entry, match in found.items() if uses[match[1]] > 1}
