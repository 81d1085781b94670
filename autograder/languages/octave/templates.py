"""Telling a function that nobody has written yet, in our stubs or in any course's template."""

import re

from autograder.languages.octave.definitions import Definition, Statement, equals_sign, targets_of
from autograder.languages.octave.tokens import words

# The help of each of our stubs ends with this and the function's name, in every human language.
MARK_OF_OUR_STUBS = "autograder check --only"
# What our stubs raise.
NOT_WRITTEN = "lab:notWritten"
# With these a template measures its arguments, makes room for its results and speaks to a person.
PREPARING = words(
    """length size numel rows columns zeros ones cell nan NaN true false
    error warning disp fprintf printf"""
)
PLAIN_CALL = re.compile(r"a\(a(,a)+\)")
PUNCTUATION = frozenset("()[]{},;:=")


def is_template(function: Definition) -> bool:
    """True if it computes nothing. It may still record what a helper says, step after step."""
    return not function.is_anonymous and all(
        _only_prepares(statement, function) or _only_records(statement, function)
        for statement in function.body
    )


def _only_prepares(statement: Statement, function: Definition) -> bool:
    for token in statement:
        if token.kind == "operator" and token.text not in PUNCTUATION:
            return False
        is_familiar = token.text in PREPARING or token.text in function.variables
        if token.kind == "name" and not is_familiar:
            return False
    # A number that is typed in as a result is an answer, however poor.
    gives_result = not set(targets_of(statement)).isdisjoint(function.outputs)
    return not (gives_result and _has_typed_in_number(statement))


def _has_typed_in_number(statement: Statement) -> bool:
    value = statement[equals_sign(statement) :]
    if any(token.text in PREPARING for token in value):
        return False
    return any(token.kind == "number" and token.text.strip("0.") for token in value)


def _only_records(statement: Statement, function: Definition) -> bool:
    """True of `history(step) = helper(a, b, c)`, where the history is not the main result."""
    sign = equals_sign(statement)
    if sign is None or statement[0].text not in function.outputs[1:] or statement[1].text != "(":
        return False
    call = statement[sign + 1 :]
    shape = "".join("a" if token.kind == "name" else token.text for token in call)
    return PLAIN_CALL.fullmatch(shape) is not None
