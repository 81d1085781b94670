"""What the name of a file or folder says about whose it is."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import takewhile

from autograder.course.layout import Assignment
from autograder.intake.archives import ARCHIVE_SUFFIX
from autograder.intake.sheets import fold
from autograder.intake.submission import LmsIdentity

MATLAB_SUFFIXES = (".m", ".mlx")

CANVAS = re.compile(
    r"(?P<label>(?:(?P<anonymous>(?:LATE_)?anon)_(?P<token>[^\W_]+)"
    r"|(?P<name>[^A-Z\s+]*?)(?P<late>_LATE)?_(?P<user>\d+))"
    r"_(?P<attachment>\d+|text(?=\.html$)|link(?=\.html$)))(?:_(?P<file>.+)|(?<!\d)\.html)"
)
CANVAS_CLASH = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?P<tail>_(?P<file>.*))?")
BLACKBOARD = re.compile(
    r"(?P<who>.+?)_(?:attempt|尝试)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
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


@dataclass(frozen=True)
class Label:
    id: str
    name: str = ""
    lms: LmsIdentity | None = None
    file: str = ""  # the student's own name for it, where the LMS added a prefix
    attempt: int = 0  # a later one is greater
    time: datetime | None = None
    late: bool = False


def split_suffix(name: str) -> tuple[str, str]:
    found = ARCHIVE_SUFFIX.search(name) or re.search(r"(?<=.)\.[A-Za-z]\w{0,7}$", name)
    return (name[: found.start()], found[0]) if found else (name, "")


def shared_prefix(names: list[str], separator: str) -> str:
    """What all the names start with, up to and including a separator."""
    columns = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    return "".join(words[0] + separator for words in shared)


def _moodle(name: str) -> Label | None:
    if not (found := MOODLE.fullmatch(name)):
        return None
    folder = f"{found['name']}_{found['id']}_assignsubmission_file"
    identity = LmsIdentity("moodle", found["id"], folder + ("_" if found["tail"] else ""))
    return Label(found["id"], found["name"].replace("_", " "), identity, found["file"] or "")


def _blackboard(name: str) -> Label | None:
    if not (found := BLACKBOARD.fullmatch(name)):
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    identity, attempt = LmsIdentity("blackboard", found["who"]), int(found["time"].replace("-", ""))
    return Label(found["who"], "", identity, found["file"] or "", attempt, time)


def _canvas(name: str) -> Label | None:
    found = CANVAS.fullmatch(name)
    if not found or WORK_WORDS.fullmatch(person := found["name"] or ""):
        return None
    user = found["user"] or f"anon_{found['token']}"
    late = bool(found["late"]) or found["anonymous"] == "LATE_anon"
    if not found["file"]:  # a text entry or a link
        return Label(user, person, LmsIdentity("canvas", user), "entry.html", late=late)
    identity = LmsIdentity("canvas", user, found["label"])
    return Label(user, person, identity, found["file"], int(found["attachment"]), late=late)


def lms_labels(name: str, *, folder: bool) -> dict[str, Label]:
    """Each LMS that may have given this name, the likeliest first."""
    labels = (_moodle(name), _blackboard(name), None if folder else _canvas(name))
    return {label.lms.system: label for label in labels if label and label.lms}


class Names:
    """Reads names in the light of one assignment, and of the roster's ids if there is one."""

    def __init__(self, assignment: Assignment, on_roster: Callable[[str], object]) -> None:
        exercises = assignment.settings.exercises
        self.assignment = assignment.name
        self._on_roster = on_roster
        self._exercises = {fold(name) for e in exercises for name in (e.name, *e.aliases)}
        titles = (assignment.name, assignment.settings.title, *(e.name for e in exercises))
        words = (re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", title) for title in titles)
        spellings = "|".join("[-_ ]?".join(parts) for parts in words if parts)
        self._titles = re.compile(rf"(?<![a-z])(?:{spellings})(?![a-z])", re.IGNORECASE)
        self.numbered = lru_cache(maxsize=None)(self._numbered)

    def is_exercise(self, stem: str) -> bool:
        return fold(stem) in self._exercises

    def defined_in(self, code: bytes) -> frozenset[str]:
        """The exercises that a script or a notebook seems to define."""
        functions = re.findall(rb"def +(\w{1,100}) *\(", code)
        return frozenset(self._exercises.intersection(fold(name.decode()) for name in functions))

    def _without_work(self, text: str) -> str:
        return WORK_WORDS.sub("|", self._titles.sub("|", unicodedata.normalize("NFKC", text)))

    def is_generic(self, stem: str) -> bool:
        """Whether a name describes the work and says nothing of who did it."""
        rest = self._without_work(stem)
        return self.is_exercise(stem) or ("|" in rest and not fold(rest))

    def module_in(self, stem: str) -> str | None:
        """The exercise at the end of a name such as 2021001_Li_exercise."""
        tails = (stem[found.end() :] for found in re.finditer(r"[-+＋_ ]", stem))
        return next(filter(self.is_exercise, tails), None)

    def _person(self, text: str, *, last: bool = False) -> str:
        pieces = re.split(r"[|+]", self._without_work(text))
        pieces = [piece for piece in pieces if re.search(r"[^\W\d_]", piece)] or [""]
        piece = re.sub(r"[-_ ]\d{5,}.*", "", pieces[-1 if last else 0]).strip("-_ .,()[]—")
        if re.match(rf"[{CJK}]{{2}}", (words := re.split(r"[-_ ]+", piece))[-1 if last else 0]):
            return words[-1 if last else 0]
        return piece.replace("_", " ")

    def _numbered(self, stem: str) -> Label | None:
        """A student number and a name, in either order, as the lab and Chaoxing name hand-ins."""
        text = unicodedata.normalize("NFKC", stem)
        fields = [field.strip() for field in text.split("+")]
        if len(fields) >= 3 and self.is_generic(fields[0]) and len(fields[1]) and fold(fields[2]):
            is_id = re.fullmatch(r"[!-~]+", fields[1]) and not NUMBER.fullmatch(fields[2])
            if is_id and (len(fields) == 3 or re.search(r"\d", fields[1])):
                return Label(fields[1], self._person(fields[2]))
        options = []
        for found in [*NUMBER.finditer(text), *SHORT_NUMBER.finditer(text)]:
            number, before, after = found[0], text[: found.start()], text[found.end() :]
            name, earlier = self._person(after), self._person(before, last=True)
            listed, date = bool(self._on_roster(number)), bool(DATE.fullmatch(number))
            chinese = re.match(rf"[{CJK}]", name or earlier)
            # Anything less, such as student_0001 or 2027_notes, is a plain name.
            named = name and (chinese or len(number) > 4 or not date)
            with_work = self.is_generic(before + "|" + after) and fold(before + after) and not date
            if listed or named or (chinese and len(number) > 4) or with_work:
                rank = (listed, not date, len(number), bool(name))
                options.append((rank, Label(number, name or earlier)))
        return max(options, key=lambda option: option[0])[1] if options else None
