"""What the names of a hand-in's files and folders say about the work in them."""

import posixpath
import re
from pathlib import PurePosixPath

WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
DRAFT_WORDS = re.compile(
    r"copy|copie|copia|kopie|backups?|bak|old(er)?|drafts?|scratch|temp|tmp|untitled|tests?"
    r"|attempts?|try|prev(ious)?|archived?|wip|unused|broken|wrong|trash|junk|playground"
)
DRAFT_SIGNS = re.compile(r"[(（]\d{1,2}[)）]|副本|备份|草稿|旧|未命名")
NUMBERED = re.compile(r"(.*?)(\d+|[一二三四五六七八九十]+)")
# Numbers after these words count the parts or the versions of one piece of work.
SAME_WORK = re.compile(
    r"part|p|q|question|task|problem|step|section|v|ver|version|rev|final|任务|问题|题|部分"
)


def draft_marks(file: str) -> int:
    """How many of the names on a file's path mark a copy or a draft."""
    return sum(map(_marks_a_draft, PurePosixPath(file).parts))


def branches_of(file: str, other: str) -> tuple[str, str] | None:
    """Each of two paths, up to the first name in which they differ."""
    parts, other_parts = file.split("/"), other.split("/")
    for depth, (one, two) in enumerate(zip(parts, other_parts, strict=False), 1):
        if one != two:
            return "/".join(parts[:depth]), "/".join(other_parts[:depth])
    return None


def weeks_of(file: str, other: str) -> tuple[str, str] | None:
    """Their branches, if two paths part as `week1` and `week5` do."""
    branches = branches_of(file, other)
    is_series = branches and _are_of_a_series(*map(posixpath.basename, branches))
    return branches if is_series else None


def is_numbered(path: str) -> bool:
    return bool(NUMBERED.match(posixpath.basename(path)))


def words_of(name: str) -> list[str]:
    """In lower case, however they are joined."""
    return [word.lower() for word in WORDS.findall(name)]


def _marks_a_draft(name: str) -> bool:
    return bool(DRAFT_SIGNS.search(name)) or any(map(DRAFT_WORDS.fullmatch, words_of(name)))


def _are_of_a_series(one: str, other: str) -> bool:
    first, second = NUMBERED.match(one), NUMBERED.match(other)
    if not (first and second) or _marks_a_draft(one) or _marks_a_draft(other):
        return False
    label, other_label = (re.sub(r"[\W_]+", "", each[1]).lower() for each in (first, second))
    last_word = [label, *words_of(first[1])][-1]
    differ = first[2].lstrip("0") != second[2].lstrip("0")
    return differ and label == other_label and not SAME_WORK.fullmatch(last_word)
