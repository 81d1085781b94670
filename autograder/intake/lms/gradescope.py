"""Gradescope: its export, whose students and times are written in one YAML file."""

import re
from typing import Any

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.lms.base import Lms
from autograder.intake.records import LmsIdentity, Student, Submission
from autograder.intake.times import set_time
from autograder.wording import _, message

METADATA = "submission_metadata.yml"
FOLDER = re.compile(r"submission_\d+")
# These stand between records, where YAML would take them for the end of the file's one document.
DOCUMENT_MARK = re.compile(r"^(\.\.\.|---)[ \t\r]*$", re.MULTILINE)
YAML_BLANKS = ("", "~", "null")


class Gradescope(Lms):
    key = "gradescope"

    def read_class(
        self, entries: dict[str, Entry], parent: str, survey: Survey
    ) -> list[Packed] | None:
        if METADATA not in entries or not any(map(FOLDER.fullmatch, entries)):
            return None
        submissions = _read_metadata(decode(survey.read(entries[METADATA].members)[0]))
        listed = {METADATA, *(submission.source for submission in submissions)}
        for name in entries.keys() - listed:
            reason = message("{file} names no student for it.", file=METADATA)
            survey.set_aside(entries[name], reason)
        return [
            Packed(each, [entries[each.source].as_item()] if each.source in entries else [])
            for each in _one_each(submissions)
        ]


def _read_metadata(text: str) -> list[Submission]:
    import yaml

    # The base loader reads every value as text, so ids keep their zeros.
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return [
            _submission(folder, record, submitter)
            for folder, record in yaml.load(DOCUMENT_MARK.sub("", text), loader).items()
            for submitter in record[":submitters"]
        ]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise UserError(
            _("{file} is not as Gradescope writes it. Export the submissions again.", file=METADATA)
        ) from error


def _submission(folder: str, record: dict[str, Any], submitter: dict[str, str]) -> Submission:
    given = (submitter.get(field, "").strip() for field in (":sid", ":email"))
    student_id, *aliases = [text for text in given if text not in YAML_BLANKS] or [folder]
    identity = LmsIdentity(Gradescope.key, folder)
    student = Student(student_id, submitter.get(":name", ""), tuple(aliases), lms=identity)
    submission = Submission(student, source=folder, from_group=len(record[":submitters"]) > 1)
    if created := record.get(":created_at"):
        set_time(submission, created)
    return submission


def _one_each(submissions: list[Submission]) -> list[Submission]:
    """A student's own hand-in outranks their group's, and then the later outranks the earlier."""

    def rank(submission: Submission) -> tuple[bool, float]:
        return not submission.from_group, submission.time.timestamp() if submission.time else 0

    chosen: dict[tuple[str, str], Submission] = {}
    for submission in sorted(submissions, key=rank):
        who = submission.student.id, submission.student.name
        if other := chosen.get(who):
            submission.notes.append(
                message("{other} is theirs too, and was left out.", other=other.source)
            )
        chosen[who] = submission
    return list(chosen.values())
