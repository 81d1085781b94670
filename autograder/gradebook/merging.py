"""Adding a download to the class: who is who, and which of a student's hand-ins counts."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.course.late import LatePolicy
from autograder.gradebook.digests import digest_of, handin_digest
from autograder.gradebook.records import KeptHandIn, Row
from autograder.intake.ids import folder_name
from autograder.intake.records import Intake, Student, Submission
from autograder.wording import Message

# Kept folders have short names, since Windows limits the length of a whole path.
ID_CHARACTERS = 32
DIGEST_CHARACTERS = 10


@dataclass(frozen=True)
class Arrival:
    """A hand-in of this download, and where its files lie until the run ends."""

    handin: KeptHandIn
    folder: Path


@dataclass
class Merged:
    rows: list[Row] = field(default_factory=list)
    # By student id.
    arrivals: dict[str, Arrival] = field(default_factory=dict)
    # By student id: the row, as it was, whose files in the results are now this student's.
    origins: dict[str, Row] = field(default_factory=dict)


@dataclass(frozen=True)
class Merger:
    # A digest of the download's path.
    download: str
    policy: LatePolicy
    # Whether a hand-in's files are still in the results.
    is_kept: Callable[[KeptHandIn], bool]

    def merge(self, earlier: list[Row], intake: Intake, *, replace: bool) -> Merged:
        """The class after this download. `earlier` is left as it is."""
        merged = Merged()
        rows = self._carried_over(earlier, intake, merged.origins)
        if replace:
            rows = _only_those_in(intake, rows, merged.origins)
        handins: dict[Path, KeptHandIn] = {}
        for submission in intake.submissions:
            student = submission.student
            row = rows.setdefault(student.id, Row(student=student))
            row.student, row.due = student, submission.due or row.due
            if submission.missing:
                _take_roster_line(row, submission)
                continue
            row.roster_holds, row.roster_notes = [], []
            handin = self._take(row, self._describe(submission, handins), outright=replace)
            if submission.folder and handin.folder:
                merged.arrivals[row.id] = Arrival(handin, submission.folder)
        merged.rows = sorted(rows.values(), key=lambda row: row.id)
        _leave_groups(merged.rows)
        return merged

    def _carried_over(
        self, earlier: list[Row], intake: Intake, origins: dict[str, Row]
    ) -> dict[str, Row]:
        """The earlier rows under the ids that their students have now."""
        rows: dict[str, Row] = {}
        # The members of a group lose its id at one moment, by which its entries find them all.
        now = datetime.now(UTC)
        # Where two rows turn out to be one person and nothing tells which hand-in is the later,
        # the row that already had their id counts.
        for old in sorted(earlier, key=lambda row: _keeps_id(row, intake)):
            students = intake.known.get(old.id) or [old.student]
            for student in students:
                row = _renamed(old, student, now, in_group=len(students) > 1)
                # A roster shows such a doubt once, so it lasts until the hand-in is given again.
                holds = (*old.roster_holds, *intake.known_holds.get(old.id, ()))
                row.roster_holds = list(dict.fromkeys(holds))
                if twin := rows.get(student.id):
                    row = self._united(twin, row)
                if row is not twin:
                    rows[student.id], origins[student.id] = row, old
        return rows

    def _united(self, first: Row, second: Row) -> Row:
        """One of two rows of the same person, which takes in the other."""
        second_counts = first.handin is None or (
            second.handin is not None and self._outranks(second.handin, first.handin, seen=False)
        )
        row, other = (second, first) if second_counts else (first, second)
        row.former_ids = other.former_ids | row.former_ids
        row.due = row.due or other.due
        row.replaced += other.replaced
        if row.handin and other.handin:
            if not _is_same(row.handin, other.handin):
                row.replaced.append(other.handin)
            row.handin = _with_lateness_of(other.handin, row.handin)
        return row

    def _describe(self, submission: Submission, handins: dict[Path, KeptHandIn]) -> KeptHandIn:
        """`handins` has those already described, by folder, which a group's members share."""
        holds = tuple(submission.holds)
        digest, name = digest_of(submission.source, holds), ""
        if (folder := submission.folder) in handins:
            digest, name = handins[folder].digest, handins[folder].folder
        elif folder:
            try:
                digest = handin_digest(folder)
                owner = folder_name(submission.student.id)[:ID_CHARACTERS]
                name = f"{owner}-{digest_of(submission.student.id, digest)[:DIGEST_CHARACTERS]}"
            except UserError as error:
                holds = (*holds, Message(str(error)))
        handin = KeptHandIn(
            digest=digest,
            folder=name,
            source=submission.source,
            download=self.download,
            time=submission.time,
            late=submission.late,
            attempt=submission.attempt,
            committed=submission.committed,
            from_group=submission.from_group,
            holds=holds,
            identity_holds=tuple(submission.identity_holds),
            notes=tuple(submission.notes),
            unread=tuple(submission.unread),
        )
        if folder and name:
            handins[folder] = handin
        return handin

    def _take(self, row: Row, new: KeptHandIn, *, outright: bool) -> KeptHandIn:
        """Enter a hand-in in a row, as the one that counts or as a replaced one."""
        current = row.handin
        if current is None:
            row.handin = new
            return new
        for other in (current, *row.replaced):
            if other.folder and other.digest == new.digest:
                new = structs.replace(new, folder=other.folder)
        if _is_same(new, current):
            row.handin = _with_lateness_of(current, new)
        else:
            self._choose(row, current, new, outright=outright)
        return new

    def _choose(self, row: Row, current: KeptHandIn, new: KeptHandIn, *, outright: bool) -> None:
        """Given `outright`, `new` counts even if it is the earlier, to undo a wrong download."""
        before = next((other for other in row.replaced if _is_same(new, other)), None)
        others = [other for other in row.replaced if not _is_same(new, other)]
        is_later = self._outranks(new, current, seen=before is not None)
        # Deleting a kept hand-in is how an instructor goes back to an earlier one.
        if before and current.folder and not self.is_kept(current):
            row.handin, row.replaced = new, others
        elif is_later or outright:
            follows = current if is_later else before or new
            row.handin = _with_lateness_of(follows, new)
            # Version 0.1 kept no digest, so there this is most likely the same hand-in again.
            row.replaced = [*others, current] if current.digest else others
        elif before is None:
            row.replaced.append(new)

    def _outranks(self, new: KeptHandIn, current: KeptHandIn, *, seen: bool) -> bool:
        """Whether `new` is the later. If it was `seen` before, it has been replaced once."""
        if new.from_group != current.from_group and current.digest:
            return current.from_group
        if gap := self._time_gap(current, new):
            return gap > timedelta()
        if new.attempt and current.attempt and new.attempt != current.attempt:
            return new.attempt > current.attempt
        # Files that have changed in the very place that `current` came from are newer than it,
        # even where they have changed back.
        return not seen or new.download == current.download

    def _time_gap(self, first: KeptHandIn, second: KeptHandIn) -> timedelta | None:
        if first.time is None or second.time is None:
            return None
        try:
            return self.policy.time_between(first.time, second.time)
        except UserError:
            # Only one of them has a zone.
            return None


def _keeps_id(row: Row, intake: Intake) -> bool:
    return any(student.id == row.id for student in intake.known.get(row.id, ()))


def _renamed(old: Row, student: Student, now: datetime, *, in_group: bool) -> Row:
    row = copy(old)
    row.student, row.replaced = student, list(old.replaced)
    if student.id != old.id:
        row.former_ids = old.former_ids | {old.id: now}
        row.former_ids.pop(student.id, None)
    if in_group and old.handin:
        row.handin = structs.replace(old.handin, from_group=True)
    return row


def _leave_groups(rows: list[Row]) -> None:
    """What was entered under a group's id is not for a member with a hand-in of their own."""
    group_work = {
        (former, lost): row.handin.digest
        for row in rows
        if row.handin and row.handin.from_group
        for former, lost in row.former_ids.items()
    }
    for row in rows:
        if row.former_ids and row.handin and not row.handin.from_group:
            own = row.handin.digest
            row.former_ids = {
                former: lost
                for former, lost in row.former_ids.items()
                if group_work.get((former, lost), own) == own
            }


def _only_those_in(intake: Intake, rows: dict[str, Row], origins: dict[str, Row]) -> dict[str, Row]:
    """Under --replace, someone who is only on the roster keeps their ids and nothing else."""
    kept = {}
    for submission in intake.submissions:
        if row := rows.get(submission.student.id):
            dropped = row.dropped or row.handed_in
            bare = Row(student=row.student, former_ids=row.former_ids, dropped=dropped)
            kept[row.id] = bare if submission.missing else row
    for student_id in rows.keys() - kept.keys():
        del origins[student_id]
    return kept


def _take_roster_line(row: Row, submission: Submission) -> None:
    """The roster has the student, and this download has nothing of theirs."""
    if row.handin is None:
        row.roster_holds = [*submission.identity_holds, *submission.holds]
        row.roster_notes = list(submission.notes)
        return
    row.roster_notes = []
    if submission.time and row.handin.time is None:
        row.handin = structs.replace(row.handin, time=submission.time)


def _is_same(one: KeptHandIn, other: KeptHandIn) -> bool:
    """The same files, unless they were handed in twice at known times."""
    times = {each.time for each in (one, other) if each.time and not each.lateness_inherited}
    return one.digest == other.digest and len(times) < 2


def _with_lateness_of(earlier: KeptHandIn, new: KeptHandIn) -> KeptHandIn:
    """Known lateness stays: a hand-in is at least as late as the one that it follows."""
    attempt = max(new.attempt, earlier.attempt)
    if new.time or not (earlier.time or (earlier.late and not new.late)):
        return structs.replace(new, attempt=attempt)
    other_files = bool(earlier.digest) and earlier.digest != new.digest
    flag_withdrawn = bool(new.attempt) and earlier.late and not new.late
    return structs.replace(
        new,
        time=earlier.time,
        late=new.late or earlier.late,
        attempt=attempt,
        lateness_inherited=earlier.lateness_inherited or other_files or flag_withdrawn,
    )
