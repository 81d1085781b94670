"""What a name that a student chose for a file or a folder says about whose it is."""

import re
import unicodedata
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from autograder.course.layout import Assignment
from autograder.intake.archives import CODE_SUFFIXES
from autograder.intake.ids import IdIndex, fold

ARCHIVE_SUFFIX = re.compile(r"(\.(zip|7z|rar|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz)))+$", re.IGNORECASE)
ARCHIVE_ENDS = (".zip", ".7z", ".rar", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz")
FILE_SUFFIX = re.compile(r"(?<=.)\.[A-Za-z]\w{0,7}$")
CJK = "\u3400-\u9fff\uac00-\ud7af\u3040-\u30ff"
NUMBER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{0,4}\d{4,}(?:[A-Z]\d*)?(?![0-9a-z]|\s*[班级年届])")
SHORT_NUMBER = re.compile(rf"(?<![A-Za-z0-9{CJK}])\d{{2,}}(?=[-+_ ]+[{CJK}])")
DATE = re.compile(r"20\d\d((0[1-9]|1[0-2])([0-2]\d|3[01])(\d{4}|\d{6})?)?")
# Words that describe work, where one might have expected a person.
WORK_WORDS = re.compile(
    r"(?<![a-z])(?:assignments?|autograder|backup|code|copy|data(?:sets?)?|docs?|downloads?"
    r"|ex(?:ercises?|p|periment|port)?|figures?|files|final|hand.?ins?|helpers?|homework|hw|images?"
    r"|lab|main|multi|my|new|notebooks?|old|output|part|plot(?:s|data)?|project|ps|python|q"
    r"|reports?|results?|run|scripts?|solutions?|src|submissions?|submitted|task|template|tests?"
    r"|untitled|utils?|v(?=\d)|work)[ _]?\d*(?![a-z])"
    r"|第?[一二三四五六七八九十\d]*次?(?:实验|作业)[一二三四五六七八九十]*\d{0,2}(?!\d)"
    r"|报告|源?代码|源码|程序|数据集?|图片|结果|副本|最终版?|修改版?|附件|新建文件夹|\(\d+\)",
    re.IGNORECASE,
)
# A folder for one week of a course, or one try at it. A title may follow the number.
COURSE_PART = re.compile(
    r"(?:attempt|ch|chapter|day|draft|lec|lecture|lesson|module|semana|semaine|session|sheet|topic"
    r"|try|tutorial|unit|version|week|wk|woche)[-_ .]?\d{1,2}(?!\d)"
    r"|第[一二三四五六七八九十\d]+[周週章课讲节]",
    re.IGNORECASE,
)
# How the name of an archive of data ends, less its extension, or that of a folder for data.
DATA_NAME = re.compile(
    r"(?:data(?:sets?)?|figures?|images?|imgs?|photos|pictures|plots|数据集?|图片)[-_ ()\d]*$",
    re.IGNORECASE,
)
# Python's `def name(`, or MATLAB's `function [a, b] = name(`.
DEFINITION = re.compile(rb"(?:def +|function +(?:[][\w, ]{1,200}= *)?)(\w{1,100}) *\(")


class Signature(NamedTuple):
    """The student number and the name that a file's name gives."""

    id: str
    name: str = ""


class Likelihood(NamedTuple):
    """How likely a number in a name is the student's. An earlier field outweighs the later."""

    on_roster: bool
    is_no_date: bool
    digits: int
    name_follows: bool


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_ENDS) and bool(ARCHIVE_SUFFIX.search(name))


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE_SUFFIXES)


def is_work(name: str) -> bool:
    """Whether a file is code, or may hold some."""
    return is_code(name) or is_archive(name)


def split_suffix(name: str) -> tuple[str, str]:
    found = (ARCHIVE_SUFFIX if is_archive(name) else FILE_SUFFIX).search(name)
    return (name[: found.start()], found[0]) if found else (name, "")


def shared_prefix(names: list[str], separator: str) -> str:
    """What all the names start with, up to and including a separator."""
    columns = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    return "".join(words[0] + separator for words in shared)


class NameReader:
    """Reads names in the light of one assignment, and of the roster's ids if there is one."""

    def __init__(self, assignment: Assignment, roster_ids: Collection[str] = ()) -> None:
        exercises = assignment.settings.exercises
        self.assignment = assignment.name
        self._roster = IdIndex((student_id, True) for student_id in roster_ids)
        # What stands before the backslash in ids such as AD\s1.
        self.domains = {each.partition("\\")[0].casefold() for each in roster_ids if "\\" in each}
        self._exercises = {fold(name) for e in exercises for name in (e.name, *e.aliases)}
        titles = (assignment.name, assignment.settings.title, *(e.name for e in exercises))
        words = (re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", title) for title in titles)
        spellings = "|".join("[-_ ]?".join(parts) for parts in words if parts)
        self._titles = re.compile(rf"(?<![a-z])(?:{spellings})(?![a-z])", re.IGNORECASE)
        self._signatures: dict[str, Signature | None] = {}

    def is_on_roster(self, student_id: str) -> bool:
        return bool(self._roster.find(student_id))

    def is_exercise(self, stem: str) -> bool:
        return fold(stem) in self._exercises

    def defined_in(self, code: bytes) -> frozenset[str]:
        """The exercises that a script or a notebook seems to define."""
        functions = DEFINITION.findall(code)
        return frozenset(self._exercises.intersection(fold(name.decode()) for name in functions))

    def is_generic(self, stem: str) -> bool:
        """Whether a name describes the work and says nothing of who did it."""
        rest = self._without_work(stem)
        return self.is_exercise(stem) or ("|" in rest and not fold(rest))

    def personal_part(self, stem: str) -> str:
        """What is left of a name without the words that describe work, folded."""
        return fold(self._without_work(stem))

    def is_course_part(self, folder: str) -> bool:
        """Whether a folder is named like week3, and for no student."""
        return bool(COURSE_PART.match(folder)) and not self.signature(folder)

    def may_be_personal(self, folder: str) -> bool:
        return not (self.is_generic(folder) or self.is_course_part(folder))

    def exercise_at_end(self, stem: str) -> str | None:
        """The exercise at the end of a name such as 2021001_Li_exercise."""
        tails = (stem[found.end() :] for found in re.finditer(r"[-+＋_ ]", stem))
        return next(filter(self.is_exercise, tails), None)

    def partners(self, stem: str) -> tuple[str, ...]:
        """The roster's numbers in a name, if it has more than one."""
        numbers = set(NUMBER.findall(unicodedata.normalize("NFKC", stem)))
        listed = sorted(filter(self.is_on_roster, numbers)) if len(numbers) > 1 else []
        return tuple(listed) if len(listed) > 1 else ()

    def signature(self, stem: str) -> Signature | None:
        """A student number and a name, in either order, as the lab and Chaoxing name hand-ins."""
        if stem not in self._signatures:
            text = unicodedata.normalize("NFKC", stem)
            self._signatures[stem] = self._in_fields(text) or self._around_number(text)
        return self._signatures[stem]

    def _in_fields(self, text: str) -> Signature | None:
        """<assignment>+<id>+<name>, where the id may be any word."""
        fields = [field.strip() for field in text.split("+")]
        if len(fields) < 3 or not self.is_generic(fields[0]) or not fold(fields[2]):
            return None
        is_id = re.fullmatch(r"[!-~]+", fields[1]) and not NUMBER.fullmatch(fields[2])
        if is_id and (len(fields) == 3 or re.search(r"\d", fields[1])):
            return Signature(fields[1], self._person(fields[2]))
        return None

    def _around_number(self, text: str) -> Signature | None:
        numbers = [*NUMBER.finditer(text), *SHORT_NUMBER.finditer(text)]
        options = list(filter(None, map(self._as_student_number, numbers)))
        return max(options, key=lambda option: option[0])[1] if options else None

    def _as_student_number(self, found: re.Match[str]) -> tuple[Likelihood, Signature] | None:
        """None for a plain name that holds a number, such as student_0001 or 2027_notes."""
        number, before, after = found[0], found.string[: found.start()], found.string[found.end() :]
        following = self._person(after)
        name = following or self._person(before, last=True)
        on_roster, is_date = self.is_on_roster(number), bool(DATE.fullmatch(number))
        is_long, is_chinese = len(number) > 4, bool(re.match(rf"[{CJK}]", name))
        beside_name = (
            (is_chinese or is_long or not is_date) if following else is_chinese and is_long
        )
        beside_work = not is_date and fold(before + after) and self.is_generic(f"{before}|{after}")
        if not (on_roster or beside_name or beside_work):
            return None
        likelihood = Likelihood(on_roster, not is_date, len(number), bool(following))
        return likelihood, Signature(number, name)

    def _without_work(self, text: str) -> str:
        """The text with a bar in place of each word that describes the work."""
        return WORK_WORDS.sub("|", self._titles.sub("|", unicodedata.normalize("NFKC", text)))

    def _person(self, text: str, *, last: bool = False) -> str:
        """The first thing in the text that may be a person's name, or the last."""
        end = -1 if last else 0
        pieces = re.split(r"[|+]", self._without_work(text)) if text else []
        if not (pieces := [piece for piece in pieces if re.search(r"[^\W\d_]", piece)]):
            return ""
        piece = re.sub(r"[-_ ]\d{5,}.*", "", pieces[end]).strip("-_ .,()[]—")
        word: str = re.split(r"[-_ ]+", piece)[end]
        return word if re.match(rf"[{CJK}]{{2}}", word) else piece.replace("_", " ")
