"""Blackboard: the names in its download, and the receipt that comes with each attempt."""

import re
from datetime import datetime

from autograder.course.files import decode
from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.lms.base import Lms, Upload, by_student, latest_attempt
from autograder.intake.names import shared_prefix
from autograder.intake.records import LmsIdentity, Student

# <assignment>_<username>_attempt_<time>_<file>. The receipt has .txt in place of _<file>.
NAME = re.compile(
    r"(?P<who>.+?)_(?:attempt|尝试)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
# Name: <full name> (<username>), in any language.
RECEIPT = re.compile(r"[^:：\n]*[:：] *(.*?) *\(([^()\n]+)\)\s*$", re.MULTILINE)


class Blackboard(Lms):
    key = "blackboard"

    def read_name(self, entry: Entry) -> Upload | None:
        if not (found := NAME.fullmatch(entry.name)):
            return None
        digits = found["time"].replace("-", "")
        try:
            time = datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
        except ValueError:
            return None
        identity = LmsIdentity(self.key, found["who"])
        return Upload(entry, identity, file=found["file"] or "", attempt=int(digits), time=time)

    def pack(self, uploads: list[Upload], survey: Survey) -> list[Packed]:
        """The assignment and the username may both hold underscores, so the receipts part them."""
        receipts = [upload for upload in uploads if not upload.file]
        texts = survey.peek([receipt.entry.members[0] for receipt in receipts])
        names, prefixes = {}, []
        for receipt, text in zip(receipts, texts, strict=True):
            who, found = receipt.identity.id, RECEIPT.match(decode(text[:500]))
            if found and who.endswith(f"_{found[2]}"):
                names[who] = found[1]
                prefixes.append(who.removesuffix(found[2]))
        prefix = shared_prefix(prefixes or [upload.identity.id for upload in uploads], "_")
        left_out = {receipt.entry.name for receipt in receipts}
        handins = [latest_attempt(theirs) for theirs in by_student(uploads)]
        for packed in handins:
            who = packed.submission.student.id
            identity = LmsIdentity(self.key, who.removeprefix(prefix) or who)
            packed.submission.student = Student(identity.id, names.get(who, ""), lms=identity)
            packed.items = [item for item in packed.items if item.download_name not in left_out]
        return handins
