"""Downloads whose students and times are written in files: Gradescope, nbgrader, Blackboard."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.intake.layouts import Bundle, Entry, ReadAll
from autograder.intake.names import shared_prefix
from autograder.intake.sheets import fold
from autograder.intake.submission import LmsIdentity, Stray, Submission

GRADESCOPE_FILE = "submission_metadata.yml"
TIMESTAMP_FILE = "timestamp.txt"


def set_time(submission: Submission, text: str) -> None:
    """Both platforms write 2027-01-04 22:15:00.123456 and then a zone."""
    stamp = re.sub(r"\s*(UTC|GMT|Z)$", "+00:00", text.strip())
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", stamp))
        submission.time = time if time.tzinfo else time.replace(tzinfo=UTC)
    except ValueError:
        # A zone's abbreviation, such as CST, is ambiguous: leave the time as the clock showed it.
        try:
            submission.time = datetime.fromisoformat(re.sub(r" [A-Za-z]+$", "", stamp))
        except ValueError:
            submission.flag(f"Its time of hand-in, {text.strip()[:40]!r}, cannot be read.")


def gradescope(
    entries: dict[str, Entry], read: ReadAll, stray: Callable[[Stray], None]
) -> list[Bundle] | None:
    if GRADESCOPE_FILE not in entries or not any(
        re.fullmatch(r"submission_\d+", name) for name in entries
    ):
        return None
    import yaml

    # The base loader reads every value as text, so ids keep their zeros.
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    bundles, listed = [], {GRADESCOPE_FILE}
    try:
        records = yaml.load(decode(read(entries[GRADESCOPE_FILE].members)[0]), loader)
        for name, record in records.items():
            # Each member of a group gets a row, and a copy of the files.
            for person in record[":submitters"]:
                listed.add(name)
                sid, email = person.get(":sid", "").strip(), person.get(":email", "").strip()
                student_id = sid if sid not in ("", "~", "null") else email or name
                submission = Submission(student_id, person.get(":name", ""), source=name)
                submission.lms = LmsIdentity("gradescope", name)
                submission.aliases = [email] if email and email != student_id else []
                if created := record.get(":created_at"):
                    set_time(submission, created)
                items = [(name, entries[name])] if name in entries else []
                bundles.append(Bundle(submission, items))
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise UserError(
            f"{GRADESCOPE_FILE} is not as Gradescope writes it. Export the submissions again."
        ) from error
    for name in entries.keys() - listed:
        stray(Stray(entries[name].path, f"{GRADESCOPE_FILE} names no student for it."))
    return _latest_each(bundles)


def _latest_each(bundles: list[Bundle]) -> list[Bundle]:
    latest: dict[tuple[str, str], Bundle] = {}
    for bundle in sorted(bundles, key=lambda b: t.timestamp() if (t := b.submission.time) else 0):
        student = bundle.submission
        if earlier := latest.get((student.id, student.name)):
            student.notes.append(f"The earlier {earlier.submission.source} was left out.")
        latest[student.id, student.name] = bundle
    return list(latest.values())


def nbgrader(
    entries: dict[str, Entry],
    parent: str,
    assignment: str,
    read: ReadAll,
    stray: Callable[[Stray], None],
) -> list[Bundle] | None:
    if "submitted" in entries and entries.keys() & {"source", "gradebook.db", "nbgrader_config.py"}:
        entries, parent = entries["submitted"].children, "submitted"
    students = [entry for entry in entries.values() if entry.is_folder and entry.children]
    folders = [child for student in students for child in student.children.values()]
    stamped = {child.name for child in folders if TIMESTAMP_FILE in child.children}
    # One student's timestamp.txt must not change how a class is read.
    votes = sum(any(TIMESTAMP_FILE in c.children for c in s.children.values()) for s in students)
    titled = {child.name for child in folders if fold(child.name) == fold(assignment)}
    if not (2 * votes > len(students) or (parent == "submitted" and titled)):
        return None
    wanted = titled or stamped
    if len(wanted) > 1 and not titled:
        raise UserError(
            f"This nbgrader folder has no assignment {assignment!r}, but "
            f"{', '.join(sorted(wanted))}. Rename the right one, or give --assignment."
        )
    bundles, stamps = [], {}
    for entry in entries.values():
        work = next((c for name, c in entry.children.items() if name in wanted), None)
        if work is None:
            stray(Stray(entry.path, f"It holds no folder {min(wanted)}."))
            continue
        submission = Submission(entry.name, source=work.path)
        submission.lms = LmsIdentity("nbgrader", entry.name)
        bundles.append(Bundle(submission, [(work.name, work)]))
        if stamp := work.children.get(TIMESTAMP_FILE):
            stamps[stamp.members[0]] = submission
    for submission, text in zip(stamps.values(), read(list(stamps)), strict=True):
        set_time(submission, decode(text[:100]))
    return bundles


def name_blackboard(bundles: list[Bundle], read: ReadAll) -> None:
    """Split <assignment>_<username>. Either may hold underscores, so the receipts decide."""
    ours = [b for b in bundles if b.submission.lms and b.submission.lms.system == "blackboard"]
    receipts = {bundle.receipt: bundle.submission for bundle in ours if bundle.receipt}
    prefixes = []
    for student, text in zip(receipts.values(), read(list(receipts)), strict=True):
        found = re.match(r"[^:：\n]*[:：] *(.*?) *\(([^()\n]+)\)\s*$", decode(text[:500]), re.M)
        if found and student.id.endswith(f"_{found[2]}"):
            student.name = found[1]
            prefixes.append(student.id.removesuffix(found[2]))
    prefix = shared_prefix(prefixes or [bundle.submission.id for bundle in ours], "_")
    for bundle in ours:
        student = bundle.submission
        student.id = student.id.removeprefix(prefix) or student.id
        student.lms = LmsIdentity("blackboard", student.id)
