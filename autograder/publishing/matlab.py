"""An assignment in MATLAB: its stubs, its handout, and the proof of its references.

The key is recorded from the Python references alone. The .m references are marked against it like
any student's, so a course that has no Octave can still be built.
"""

import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from autograder.checking.dialect import ADVICE_FILE, dialect_of
from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment
from autograder.languages.handin import HandIn, Source
from autograder.languages.octave.templates import MARK_OF_OUR_STUBS, NOT_WRITTEN
from autograder.marking.key import ExerciseKey, Key
from autograder.protocol.errors import CannotMarkHere
from autograder.publishing.contents import Files
from autograder.publishing.translation import translated_prose
from autograder.wording import _, course_text

MATLAB = "matlab"
HANDOUT_FILE = "handout.md"

SOLUTION = re.compile(r"^([ \t]*)%+ BEGIN SOLUTION(.*?)^[ \t]*%+ END SOLUTION[^\n]*", re.M | re.S)
# The comments that follow a function's first line, which `help` shows.
HELP = re.compile(r"\A([^\n]*\n)((?:%[^\n]*\n)*)")
PYTHON_PASSAGE = re.compile(r"^<!-- python: ([\w-]+) -->\n.*?^<!-- /python -->\n", re.M | re.S)
MATLAB_PASSAGE = re.compile(r"^<!-- matlab: ([\w-]+) -->\n(.*?)^<!-- /matlab -->\n", re.M | re.S)
# Each kind of block in the Python handout, and the kind that replaces it.
BLOCKS = {"python": "matlab", "text": "text"}


def has_matlab(assignment: Assignment) -> bool:
    return any(map(Path.is_file, _reference_paths(assignment).values()))


def matlab_files(assignment: Assignment, translate: Callable[[str], str] = course_text) -> Files:
    """The stubs, by file name."""
    return {
        f"{name}.m": _stub(assignment, name, reference, translate).encode()
        for name, reference in _references(assignment).items()
    }


def matlab_handout(assignment: Assignment, markdown: str) -> str:
    """The handout `markdown`, with MATLAB in place of its Python."""
    path = assignment.folder / MATLAB / HANDOUT_FILE
    if not path.is_file():
        raise UserError(
            _("{path} does not exist. Write the handout's MATLAB code there.", path=path)
        )
    own = _text(path)
    passages = dict(MATLAB_PASSAGE.findall(own))
    # Blocks inside a passage come and go with that passage.
    pieces, own = PYTHON_PASSAGE.split(markdown), MATLAB_PASSAGE.sub("", own)
    for old, new in BLOCKS.items():
        pieces[::2] = _with_blocks(pieces[::2], old, _block(new).findall(own), path)
    pieces[1::2] = [passages.get(name, "") for name in pieces[1::2]]
    return "".join(pieces)


def matlab_texts(assignment: Assignment) -> list[str]:
    """The advice and the check sentences that only MATLAB students read."""
    dialect = dialect_of(assignment, MATLAB)
    return [*dialect.advice.values(), *dialect.checks.values()]


def matlab_solutions(assignment: Assignment) -> Iterator[tuple[Path, list[str]]]:
    """Each reference, and the lines of its code that no student may be given."""
    for path in filter(Path.is_file, _reference_paths(assignment).values()):
        code = "".join(solution[2] for solution in SOLUTION.finditer(_text(path)))
        yield path, [line.partition("%")[0] for line in code.split("\n")]


def matlab_faults(assignment: Assignment, keys: Sequence[Key] = ()) -> list[str]:
    """What keeps the MATLAB files from agreeing with new `keys`, or else from being released.

    Without Octave, the references cannot be run. That is no fault, but it is said.
    """
    if not has_matlab(assignment):
        return []
    with Marker(assignment, hidden=True, keys=keys) as marker:
        exercises = marker.keys.exercises
        live = [check.name for key in exercises.values() for check in key.checks if check.live]
        faults = list(_advice_faults(assignment, exercises))
        if live and not keys:
            faults.append(
                _("{check} is a live check, which MATLAB code cannot take.", check=live[0])
            )
        try:
            faults += _marking_faults(assignment, marker, live)
        except CannotMarkHere as refusal:
            warning = _("The MATLAB references were not checked. {reason}", reason=refusal)
            print(warning, file=sys.stderr)
    return faults


def _marking_faults(assignment: Assignment, marker: Marker, live: list[str]) -> Iterator[str]:
    references = _references(assignment)
    for result in marker.mark(_handin(references)).exercises:
        failed = [each.name for each in result.checks if not each.passed and each.name not in live]
        if failed:
            yield _(
                "{name}.m is meant to be right, but fails {check}.",
                name=result.name,
                check=failed[0],
            )
    stubs = {name: _stub(assignment, name, text, str) for name, text in references.items()}
    for result in marker.mark(_handin(stubs)).exercises:
        if result.status != "not_started" or result.score:
            yield _("The stub {name}.m is not marked as not started.", name=result.name)


def _advice_faults(assignment: Assignment, keys: dict[str, ExerciseKey]) -> Iterator[str]:
    path, dialect = assignment.folder / MATLAB / ADVICE_FILE, dialect_of(assignment, MATLAB)
    known = {each.id for key in keys.values() for each in key.mistakes}
    known |= {each.name for key in keys.values() for each in key.checks}
    named = {*dialect.advice, *dialect.raises, *dialect.checks} if path.is_file() else set()
    for name in sorted(named - known):
        yield _("{path} names {name}, which is no mistake and no check.", path=path, name=name)


def _reference_paths(assignment: Assignment) -> dict[str, Path]:
    names = (exercise.name for exercise in assignment.settings.exercises)
    return {name: assignment.solutions / f"{name}.m" for name in names}


def _references(assignment: Assignment) -> dict[str, str]:
    paths = _reference_paths(assignment)
    for path in paths.values():
        if not path.is_file():
            raise UserError(
                _("{path} does not exist. Write the MATLAB reference solution there.", path=path)
            )
    return {name: _text(path) for name, path in paths.items()}


def _text(path: Path) -> str:
    return decode(path.read_bytes()).replace("\r\n", "\n")


def _handin(files: dict[str, str]) -> HandIn:
    sources = [Source(f"{name}.m", [text], language=MATLAB) for name, text in files.items()]
    return HandIn(None, sources)


def _stub(
    assignment: Assignment, name: str, reference: str, translate: Callable[[str], str]
) -> str:
    refusal = f"error('{NOT_WRITTEN}', 'YOUR CODE HERE');"
    stub, count = SOLUTION.subn(rf"\1% YOUR CODE HERE\n\1{refusal}", reference)
    if not count or re.search("(BEGIN|END) SOLUTION", stub):
        raise UserError(
            _(
                "The solution in {path} must stand between `% BEGIN SOLUTION` and "
                "`% END SOLUTION`.",
                path=assignment.solutions / f"{name}.m",
            )
        )

    def translated(start: re.Match[str]) -> str:
        prose = re.sub(r"(?m)^% ?", "", start[2])
        # An example is code, in any human language.
        text = translated_prose(prose, lambda each: each if each[:3] == ">> " else translate(each))
        text += f"\n    {MARK_OF_OUR_STUBS} {name}\n"
        return start[1] + re.sub(r"(?m)^(?=\n)", "%", textwrap.indent(text, "% "))

    return HELP.sub(translated, stub)


def _block(kind: str) -> re.Pattern[str]:
    return re.compile(rf"^```{kind}\n.*?^```$", re.MULTILINE | re.DOTALL)


def _with_blocks(pieces: list[str], kind: str, blocks: list[str], path: Path) -> list[str]:
    pattern = _block(kind)
    count = sum(len(pattern.findall(piece)) for piece in pieces)
    if count != len(blocks):
        raise UserError(
            _(
                "The handout has {count} blocks of {kind}, but {path} has {given} to replace "
                "them. Give one for each, in the same order.",
                count=count,
                kind=kind,
                path=path,
                given=len(blocks),
            )
        )
    remaining = iter(blocks)
    return [pattern.sub(lambda found: next(remaining), piece) for piece in pieces]
