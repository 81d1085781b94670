"""Which definitions in a hand-in may be the answer to an exercise, and what their text shows."""

import hashlib
import re
from collections.abc import Iterator

from msgspec import structs

from autograder.languages.names import fold, folded_stem, naming_of, near_names
from autograder.languages.octave.definitions import Definition, File
from autograder.languages.octave.explanations import NAMELESS
from autograder.languages.octave.templates import MARK_OF_OUR_STUBS, is_template
from autograder.protocol.messages import MAX_CANDIDATES, Candidate, Found, Naming
from autograder.protocol.problems import Location

NAMINGS: tuple[Naming, ...] = ("documented", "alias", "suffixed", "misspelt", "file")
# As in zeros(1, n) or [0, 0].
ROW = r"(?:zeros|ones|randn?)\( *1 *,[^;%\n']{1,80}\)|\[ *[-\d.]++(?:[ ,]++[-\d.]++)++ *\]"
STATES = ("written", "broken", "stub")


def find(files: list[File], names: tuple[str, ...]) -> Found:
    """`names` is the documented name, then its aliases."""
    found = [each for file in files for each in _candidates(file, names)]
    found = [_with_forms(each, files) if each.keeps_ours else each for each in found]
    found.sort(
        key=lambda each: (STATES.index(each.state), NAMINGS.index(each.naming), -each.start.line)
    )
    if found:
        return Found(_within_limit(found))
    return Found(
        [],
        near_names=near_names((n for file in files for n in file.declared_names), names),
        has_script=any(file.is_script and file.statements for file in files),
    )


def _with_forms(candidate: Candidate, files: list[File]) -> Candidate:
    """Our stubs mean columns, unless a script that calls the function gives it a row."""
    names = "|".join(map(re.escape, candidate.parameters))
    makes_a_row = re.compile(rf"^[ \t]*(?:{names})[ \t]*=[ \t]*(?:{ROW})[ \t]*(?:[;%]|$)", re.M)
    callers = (file for file in files if candidate.name in file.text and file.is_script)
    if any(makes_a_row.search(file.text) for file in callers):
        return structs.replace(candidate, called_with=("column", "row"))
    return candidate


def _within_limit(candidates: list[Candidate]) -> list[Candidate]:
    """Past the limit, repeats of the same code give way first."""
    if len(candidates) > MAX_CANDIDATES:
        first = {each.digest: each for each in reversed(candidates)}
        candidates = sorted(candidates, key=lambda each: first[each.digest] is not each)
    return candidates[:MAX_CANDIDATES]


def _candidates(file: File, names: tuple[str, ...]) -> Iterator[Candidate]:
    in_own_file = folded_stem(file.name) in map(fold, names)
    if in_own_file and file.source.problem:
        top = Location(file.name, 1)
        yield Candidate(
            names[0], top, 1, 0, "broken", (), file.source.problem, language=file.source.language
        )
    if not in_own_file and not any(naming_of(name, names) for name in file.declared_names):
        return
    namings = [_naming(function, names) for function in file.definitions]
    if in_own_file and not any(namings) and not file.is_script:
        namings[0] = "file"
    ours = MARK_OF_OUR_STUBS in file.text
    for index, (function, naming) in enumerate(zip(file.definitions, namings, strict=True)):
        if naming:
            yield _candidate(function, index, naming, in_own_file=in_own_file, ours=ours)


def _naming(function: Definition, names: tuple[str, ...]) -> Naming | None:
    own = naming_of(function.name, names)
    # MATLAB calls a file's first function by the file's name.
    by_file = naming_of(function.file.path.stem, names) if function.is_primary else None
    if by_file in ("documented", "alias") and own not in ("documented", "alias"):
        return by_file
    return own


def _candidate(
    function: Definition, index: int, naming: Naming, *, in_own_file: bool, ours: bool
) -> Candidate:
    problem = function.problem
    if not function.name:
        problem = function.file.syntax_error(function.start.line, NAMELESS)
    parameters = tuple(name[:100] for name in function.parameters[:100])
    read = {token.text for statement in function.body for token in statement}
    code = " ".join(token.text for statement in function.body for token in statement)
    return Candidate(
        (function.name or function.file.path.stem)[:1000],
        function.start,
        function.tokens[-1].line,
        index,
        "broken" if problem else "stub" if is_template(function) else "written",
        parameters,
        problem,
        required=_required(parameters, read),
        language=function.file.source.language,
        naming=naming,
        in_own_file=in_own_file,
        ignores=tuple(i for i, name in enumerate(parameters) if name not in read),
        digest=hashlib.sha256(f"{parameters} {code}".encode(errors="replace")).hexdigest()[:16],
        keeps_ours=ours,
        first_index=1,
    )


def _required(parameters: tuple[str, ...], read: set[str]) -> int | None:
    """MATLAB lets a caller leave out any last arguments, which is safe if they are not needed."""
    if "varargin" in parameters:
        return None
    if not read.isdisjoint(("nargin", "exist", "isargin", "arguments")):
        return 0
    return max((i + 1 for i, name in enumerate(parameters) if name in read), default=0)
