"""What markers enter: marks, rubric items, comments, overrides, corrections and extensions.

Each marker appends to a file of their own, and nothing is ever rewritten. An entry names the
entries that it replaces, so two that were made without knowledge of each other both stand, and
show as a disagreement. Merging is therefore no more than reading all the files.
"""

from autograder.gradebook.markers.entries import (
    AppliedItem,
    Entries,
    QuestionMark,
    StudentEntries,
    read_entries,
)
from autograder.gradebook.markers.log import MARKS_FOLDER
from autograder.gradebook.markers.work import WorkDigest, digest_work

__all__ = [
    "MARKS_FOLDER",
    "AppliedItem",
    "Entries",
    "QuestionMark",
    "StudentEntries",
    "WorkDigest",
    "digest_work",
    "read_entries",
]
