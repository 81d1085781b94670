"""Brightspace: the names in its download, one for each attempt."""

import re
from datetime import datetime

from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.lms.base import Lms, Upload, by_student, latest_attempt
from autograder.intake.records import LmsIdentity
from autograder.intake.times import read_time
from autograder.wording import message

# <user>-<assignment> - <full name> - Jan 4, 2027 905 AM, as a folder or with " - <file>" after it.
NAME = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<person>.+?) - (?P<date>(?:(?! - ).)*\d{4}(?:(?! - ).)*?)"
    r"\s(?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?\s?[Mm]\.?)?(?: - (?P<file>.+))?"
)


class Brightspace(Lms):
    key = "brightspace"
    numbers_its_users = True
    own_files = ("index.html",)

    def read_name(self, entry: Entry) -> Upload | None:
        if not (found := NAME.fullmatch(entry.name)):
            return None
        half = re.sub(r"\W", "", found["half"] or "")
        time = read_time(f"{found['date']} {found['hour']}:{found['minute']} {half}")
        attempt = int((time - datetime.min).total_seconds()) if time else 0
        identity = LmsIdentity(self.key, found["user"])
        return Upload(entry, identity, found["person"], found["file"] or "files", attempt, time)

    def pack(self, uploads: list[Upload], survey: Survey) -> list[Packed]:
        return [_latest_of(theirs) for theirs in by_student(uploads)]


def _latest_of(uploads: list[Upload]) -> Packed:
    packed = latest_attempt(uploads)
    undated = [upload for upload in uploads if upload.time is None]
    attempts = {upload.entry.name.removesuffix(f" - {upload.file}") for upload in uploads}
    if undated and len(attempts) > 1:
        packed.submission.hold(
            message(
                "The time in {name} cannot be read, so nothing tells which attempt is the latest. "
                "Remove the others.",
                name=undated[0].entry.name,
            )
        )
    return packed
