"""Reading an assignment's keys from its files. A stale key never grades."""

import contextlib
import difflib
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from autograder.course.errors import UserError
from autograder.course.layout import SETTINGS_FILE, Assignment
from autograder.course.settings import Exercise
from autograder.languages.table import LANGUAGES
from autograder.marking.key import ExerciseKey, Key, joined
from autograder.marking.rulings import is_void, ruled
from autograder.wording import N_, _

# A key records the numbers that a stand-in for a helper makes. Change this only when those numbers
# change, since every course with helpers must then be built again.
STAND_IN_EDITION = "fe99b9a82f33c611"
SOLUTIONS, GRADER = N_("the solutions"), N_("the grader")


class CheckOutline(Struct):
    name: str
    points: float


class ExerciseOutline(Struct):
    checks: list[CheckOutline]


class KeyOutline(Struct):
    """The checks' names and points, which are quick to read from a large key."""

    exercises: dict[str, ExerciseOutline]


@dataclass(frozen=True)
class Keys:
    """An assignment's keys as they were recorded, and each exercise's as it is marked."""

    public: Key
    hidden: Key | None
    exercises: dict[str, ExerciseKey]

    @classmethod
    def as_recorded(cls, public: Key, hidden: Key | None = None) -> "Keys":
        """With no ruling applied, for proving an assignment sound."""
        return cls(public, hidden, joined(public, hidden))

    @property
    def recorded(self) -> list[Key]:
        return [self.public, self.hidden] if self.hidden else [self.public]


def load_keys(assignment: Assignment, *, hidden: bool) -> Keys:
    """The keys, with the points and void checks that assignment.toml gives today."""
    public = read_key(assignment, hidden=False)
    secret = read_key(assignment, hidden=True) if hidden else None
    if secret is None:
        public = _with_hidden_points(assignment, public)
    elif public.sources[SOLUTIONS] != secret.sources[SOLUTIONS]:
        raise UserError(
            _("The public and hidden keys do not belong together: run `autograder build`.")
        )
    keys = joined(public, secret)
    check_rulings(assignment, keys)
    void = assignment.settings.marks.void
    exercises = {e.name: ruled(keys[e.name], e.points, void) for e in assignment.settings.exercises}
    return Keys(public, secret, exercises)


def check_rulings(assignment: Assignment, keys: dict[str, ExerciseKey]) -> None:
    """A ruling that names nothing would change no score, and nobody would notice."""
    _check_void(assignment, keys)
    _check_prices(assignment, keys)


def released_key(assignment: Assignment) -> bytes:
    """The public key, with all that marking would otherwise learn from the solutions."""
    key = _with_hidden_points(assignment, read_key(assignment, hidden=False))
    sources = {**key.sources, SETTINGS_FILE: _settings_digest(assignment.settings.exercises)}
    marks = {name: stub_marks(assignment, key, name) for name in LANGUAGES}
    return msgspec.json.encode(structs.replace(key, sources=sources, stub_marks=marks)) + b"\n"


def stub_marks(assignment: Assignment, public: Key, language_name: str) -> tuple[str, ...]:
    """What shows that work was done in our stubs. Students overwrite the stubs themselves."""
    if language_name in public.stub_marks:
        return public.stub_marks[language_name]
    language = LANGUAGES[language_name]
    suffix = language.suffixes[0]
    paths = (assignment.solutions / f"{e.name}{suffix}" for e in assignment.settings.exercises)
    texts = (language.text_of(suffix, path.read_bytes()) for path in paths if path.is_file())
    return tuple(sorted({mark for text in texts for mark in language.stub_marks(text)}))


def source_digests(assignment: Assignment, datafiles: list[str], *, hidden: bool) -> dict[str, str]:
    """A digest of each thing that a key depends on, as far as this copy of the course has it."""
    exercises = assignment.settings.exercises
    references = [assignment.solutions / f"{exercise.name}.py" for exercise in exercises]
    groups = {
        assignment.checks_file(hidden=hidden).name: [assignment.checks_file(hidden=hidden)],
        SOLUTIONS: [*references, *sorted(assignment.solutions.glob("mistakes/*.py"))],
        **{f"data/{name}": [assignment.course.data / name] for name in datafiles},
        **({"seed.txt": [assignment.seed_file]} if hidden else {}),
    }
    digests = {SETTINGS_FILE: _settings_digest(exercises)}
    for label, paths in groups.items():
        if all(map(Path.is_file, paths)):
            digests[label] = _digest(b"".join(path.read_bytes() for path in paths))
    if any(exercise.helpers for exercise in exercises):
        digests[GRADER] = STAND_IN_EDITION
    return digests


def read_key(assignment: Assignment, *, hidden: bool) -> Key:
    """One key as it was recorded."""
    if hidden and not assignment.solutions.is_dir():
        raise UserError(
            _(
                "{course} has no solutions/{name}, so it cannot run hidden checks. Give the "
                "instructor's course with --course.",
                course=assignment.course.root,
                name=assignment.name,
            )
        )
    path = assignment.key_file(hidden=hidden)
    try:
        key = msgspec.json.decode(path.read_bytes(), type=Key)
    except (OSError, msgspec.DecodeError) as error:
        fault = _("The key {path} is missing or damaged.", path=path)
        raise _with_remedy(fault, assignment) from error
    if label := _changed_source(assignment, key, hidden=hidden):
        raise _with_remedy(_("The key is stale, since {what} changed.", what=_(label)), assignment)
    return key


def _with_remedy(fault: str, assignment: Assignment) -> UserError:
    if assignment.solutions.is_dir():
        sentence = N_("{fault} Run `autograder build --assignment {name}`.")
    else:
        sentence = N_(
            "{fault} Restore it from your course's release. An instructor can run "
            "`autograder build --assignment {name}`."
        )
    return UserError(_(sentence, fault=fault, name=assignment.name))


def _changed_source(assignment: Assignment, key: Key, *, hidden: bool) -> str | None:
    datafiles = [label.removeprefix("data/") for label in key.sources if label.startswith("data/")]
    for label, digest in source_digests(assignment, datafiles, hidden=hidden).items():
        recorded = key.sources.get(label, "")
        if recorded == digest:
            continue
        if label != SETTINGS_FILE or recorded not in _digests_with_points(assignment):
            return label
    # The key has its own copy of each, so in a release students may change theirs.
    named_files = key.live.files if key.live and assignment.solutions.is_dir() else {}
    for name, content in named_files.items():
        path = assignment.course.root / name
        if path.is_file() and _digest(path.read_bytes()) != _digest(content):
            return name
    return None


def _settings_digest(exercises: Iterable[Exercise]) -> str:
    shape = [(e.name, e.parameters, e.returns, e.helpers) for e in exercises]
    return _digest(msgspec.json.encode(shape))


def _digests_with_points(assignment: Assignment) -> Iterable[str]:
    """The first keys' digest took in each exercise's points, which its checks then added up to."""
    exercises = assignment.settings.exercises

    def digest(points: Mapping[str, float]) -> str:
        shape = [(e.name, points[e.name], e.parameters, e.returns, e.helpers) for e in exercises]
        return _digest(msgspec.json.encode(shape))

    yield digest({each.name: each.points for each in exercises})
    outlines = [_outline(assignment, hidden=hidden) or {} for hidden in (False, True)]
    checks = {e.name: [c for each in outlines for c in each.get(e.name, ())] for e in exercises}
    yield digest({name: round(sum((c.points for c in checks[name]), 0.0), 6) for name in checks})


def _outline(assignment: Assignment, *, hidden: bool) -> dict[str, list[CheckOutline]] | None:
    with contextlib.suppress(OSError, msgspec.DecodeError):
        key = msgspec.json.decode(assignment.key_file(hidden=hidden).read_bytes(), type=KeyOutline)
        return {name: each.checks for name, each in key.exercises.items()}
    return None


def _with_hidden_points(assignment: Assignment, public: Key) -> Key:
    """The public checks' worth depends on how many points the hidden ones carry."""
    outline, void = _outline(assignment, hidden=True) or {}, assignment.settings.marks.void

    def hidden_points(exercise: Exercise, key: ExerciseKey) -> float:
        if exercise.name in outline:
            return sum(c.points for c in outline[exercise.name] if not is_void(c.name, void))
        if key.hidden_points is not None:
            return key.hidden_points
        return max(exercise.points - sum(check.points for check in key.checks), 0)

    exercises = {}
    for exercise in assignment.settings.exercises:
        key = public.exercises[exercise.name]
        exercises[exercise.name] = structs.replace(key, hidden_points=hidden_points(exercise, key))
    return structs.replace(public, exercises=exercises)


def _check_void(assignment: Assignment, keys: dict[str, ExerciseKey]) -> None:
    void = assignment.settings.marks.void
    if not void:
        return
    for name, key in keys.items():
        if not key.hidden_points and all(is_void(check.name, void) for check in key.checks):
            raise UserError(
                _("assignment.toml voids every check of {name}. Leave at least one.", name=name)
            )
    if (names := _every_checks_name(assignment, keys)) is None:
        return
    for ruling in void:
        if not any(is_void(name, [ruling]) for name in names):
            raise UserError(
                _(
                    "assignment.toml voids {name}, which is no check. The nearest is {nearest}.",
                    name=ruling,
                    nearest=_nearest(ruling, names),
                )
            )


def _every_checks_name(assignment: Assignment, keys: dict[str, ExerciseKey]) -> list[str] | None:
    """None in a student's release, which cannot know those of the hidden checks."""
    checks = [check for key in keys.values() for check in key.checks]
    names = [check.name for check in checks]
    if any(check.hidden for check in checks):
        return names
    if (hidden := _outline(assignment, hidden=True)) is None:
        return None
    return names + [check.name for outlines in hidden.values() for check in outlines]


def _check_prices(assignment: Assignment, keys: dict[str, ExerciseKey]) -> None:
    own = [id for language in LANGUAGES.values() for id in language.own_mistakes]
    ids = {
        f"{name}.{id}"
        for name, key in keys.items()
        for id in (*(mistake.id for mistake in key.mistakes), *own)
    }
    if unknown := assignment.settings.marks.price_by_id.keys() - ids:
        raise UserError(
            _(
                "assignment.toml prices {name}, which is no known mistake. The nearest is "
                "{nearest}.",
                name=min(unknown),
                nearest=_nearest(min(unknown), sorted(ids)),
            )
        )


def _nearest(name: str, names: list[str]) -> str:
    return next(iter(difflib.get_close_matches(name, names, 1, cutoff=0)), "-")


def _digest(content: bytes) -> str:
    # Git and editors change line endings without changing the meaning.
    return hashlib.sha256(b"\n".join(content.splitlines())).hexdigest()[:16]
