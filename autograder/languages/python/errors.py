"""From an exception to the kind of problem that it shows."""

import difflib
import re
import sys
import types
from collections.abc import Callable

from autograder.protocol.problems import ProblemKind

# A kind, and the name that the problem is about.
Kind = tuple[ProblemKind, str]

# What a pandas table has, and an array lacks.
TABLE_ATTRIBUTES = frozenset(
    {"iloc", "loc", "at", "iat", "values", "columns", "index", "to_numpy", "apply", "iterrows"}
    | {"itertuples", "drop", "head", "describe", "select_dtypes", "assign", "insert", "to_frame"}
    | {"sub", "div", "mul", "pow", "subtract", "divide", "multiply"}
)
REMOVED_METHODS = {
    "numpy": {"itemset", "newbyteorder", "tostring"},
    "pandas": {"as_matrix", "ix", "iteritems", "append", "applymap", "get_values", "mad"},
}
LIKENESS_OF_A_TYPING_SLIP = 0.8
# Older versions of NumPy took an array of one number as a number, and summed a generator.
ONCE_ALLOWED = re.compile(
    r"only 0-dimensional arrays|an array element with a sequence\.?$|np.sum\(generator"
)
UNKNOWN_KEYWORD = re.compile(r"(?:[\w.]*?(\w+)\(\) )?got an unexpected keyword")


def kind_of(error: BaseException, text: str, is_own: Callable[[str], bool]) -> Kind:
    """`text` is the error's message, and `is_own` tells if the student wrote a function."""
    match error:
        case SyntaxError():
            return "syntax", ""
        case NotImplementedError():
            return "not_implemented", ""
        case NameError(name=str(name)):
            return "undefined_name", name
        case ImportError(name=str(module)):
            return _about_import(error, module)
        case AttributeError(name=str(name)):
            return _about_attribute(error.obj, name, text)
        case AttributeError() if "was removed" in text:
            return "library_version", ""
        case AttributeError() | ImportError() | KeyError() | FileNotFoundError():
            return "missing_member", ""
        case TypeError() | ValueError():
            return _about_a_call(text, is_own)
    return "raised", ""


def _about_import(error: ImportError, module: str) -> Kind:
    library = module.partition(".")[0]
    if module.startswith("<"):
        return "missing_member", ""
    if isinstance(error, ModuleNotFoundError) and library not in sys.modules:
        return "missing_library", library
    return "library_version", library


def _about_attribute(owner: object, name: str, text: str) -> Kind:
    if isinstance(owner, types.ModuleType):
        library = owner.__name__.partition(".")[0]
        if not library.startswith("<") and _may_have_had(owner, name, text):
            return "library_version", library
        return "missing_member", name
    library = type(owner).__module__.partition(".")[0]
    if (library, name) == ("numpy", "ptp"):
        return "old_library", library
    if name in REMOVED_METHODS.get(library, ()):
        return "library_version", library
    if library == "numpy" and name in TABLE_ATTRIBUTES:
        return "wants_table", name
    return "missing_member", name


def _may_have_had(module: types.ModuleType, name: str, text: str) -> bool:
    """False where the name is more likely the student's slip than another version's."""
    if module.__name__ == "numpy":
        # NumPy knows all the names that it has dropped, and says so.
        return "removed" in text or "deprecated" in text
    return not difflib.get_close_matches(name, list(vars(module)), 1, LIKENESS_OF_A_TYPING_SLIP)


def _about_a_call(text: str, is_own: Callable[[str], bool]) -> Kind:
    if ONCE_ALLOWED.search(text):
        return "old_library", "numpy"
    if (call := UNKNOWN_KEYWORD.match(text)) and not is_own(call[1]):
        return "library_version", ""
    return "raised", ""
