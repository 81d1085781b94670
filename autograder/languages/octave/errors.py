"""From an error as Octave gives it to a problem in the student's own file."""

import re

from autograder.languages.octave.bundle import BROKEN_HELPER, Bundle
from autograder.languages.octave.definitions import Definition
from autograder.languages.octave.octave import BUNDLE, Failure
from autograder.languages.octave.templates import NOT_WRITTEN
from autograder.protocol.messages import sendable
from autograder.protocol.problems import MAX_MESSAGE, Location, Problem

UNDEFINED = re.compile(r"(?:feval: function )?'([A-Za-z_]\w{0,99})' (?:undefined|not found)")
# How Octave's library refuses an option in quotes, which MATLAB's may well accept.
REFUSED_OPTION = re.compile(
    r"^Invalid call to|^\w+: .*(?i:unrecognized|unknown|invalid|DIM must|must be|wrong type)"
)
TOO_MANY = re.compile(r"^(\w+): function called with too many")
TOO_FEW_OUTPUTS = re.compile("undefined in return list|too many outputs")
# These count the lines of a bundle, which the student has never seen.
PLACE_IN_BUNDLE = re.compile(r" near line \d+(, column \d+| of file [^\n]*)?")
PARSE_ERROR_LINE = re.compile(r"near line (\d+)")


def undefined_name(failure: Failure) -> str | None:
    found = UNDEFINED.match(failure.message)
    return found[1] if found else None


def may_suit_matlab(failure: Failure, bundle: Bundle) -> bool:
    """True if one of Octave's functions refuses an option or an output that MATLAB's may have."""
    if called := TOO_MANY.match(failure.message):
        return called[1] in bundle.others
    function, place = where_raised(failure, bundle)
    return bool(REFUSED_OPTION.search(failure.message)) and function.has_text_on(place.line)


def where_raised(failure: Failure, bundle: Bundle) -> tuple[Definition, Location]:
    """The innermost of the student's own lines."""
    lines = (line for file, line in failure.frames if file == BUNDLE)
    origins = filter(None, map(bundle.origin_of, lines))
    return next(origins, (bundle.graded, bundle.graded.start))


def problem_of(failure: Failure, bundle: Bundle) -> Problem:
    if failure.identifier == BROKEN_HELPER and (broken := bundle.problem_of(failure.message)):
        return broken
    function, place = where_raised(failure, bundle)
    text = sendable(PLACE_IN_BUNDLE.sub("", failure.message).strip(), MAX_MESSAGE)
    name = undefined_name(failure)
    if failure.identifier == NOT_WRITTEN:
        return Problem(text, place, "not_implemented")
    if name in function.parameters:
        # These are MATLAB's words, which say more than Octave's.
        return Problem(f"Not enough input arguments: '{name}' undefined", place)
    return Problem(text, place, "undefined_name", name) if name else Problem(text, place)


def syntax_error(failure: Failure, bundle: Bundle) -> tuple[Definition, Problem]:
    """The function that kept a bundle from loading, and why."""
    line = PARSE_ERROR_LINE.search(failure.message)
    origin = bundle.origin_of(int(line[1])) if line else None
    function, place = origin or (bundle.graded, bundle.graded.start)
    # Octave gives a heading, the reason, and then the line with a mark under it.
    paragraphs = PLACE_IN_BUNDLE.sub("", failure.message).split("\n\n")
    reason = next((each.strip() for each in paragraphs[1:2] if ">>>" not in each), "")
    return function, function.file.syntax_error(place.line, reason=reason or "syntax error")
