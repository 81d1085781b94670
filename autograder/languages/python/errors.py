"""From an exception to the kind of problem that it shows."""

import re
import sys

from autograder.protocol.problems import ProblemKind

TABLE_ATTRIBUTES = frozenset(
    [
        "iloc",
        "loc",
        "at",
        "iat",
        "values",
        "columns",
        "index",
        "to_numpy",
        "apply",
        "iterrows",
        "itertuples",
        "drop",
        "head",
        "insert",
        "describe",
        "select_dtypes",
        "sub",
        "div",
        "mul",
        "pow",
        "assign",
    ]
)
REMOVED_METHODS = frozenset({"itemset", "ptp", "newbyteorder", "as_matrix", "ix", "iteritems"})
OLD_NUMPY_WORDS = re.compile(
    r"only 0-dimensional arrays|an array element with a sequence\.?$|np.sum\(generator"
)


def kind_of(error: BaseException, *, in_library: bool) -> tuple[ProblemKind, str]:
    """The kind of an error, and the name that it is about."""
    match error:
        case SyntaxError():
            return "syntax", ""
        case NotImplementedError():
            return "not_implemented", ""
        case NameError(name=str(name)):
            return "undefined_name", name
        case ModuleNotFoundError(name=str(name)):
            return _about_module(name)
        case ImportError(name=name):
            return "library_version", (name or "").partition(".")[0]
        case AttributeError():
            return _about_attribute(error)
        case KeyError():
            return "missing_member", ""
        case TypeError() | ValueError():
            return _about_value(str(error), in_library)
    return "raised", ""


def _about_module(name: str) -> tuple[ProblemKind, str]:
    library = name.partition(".")[0]
    is_installed = library != name and library in sys.modules
    return "library_version" if is_installed else "missing_library", library


def _about_attribute(error: AttributeError) -> tuple[ProblemKind, str]:
    owner = type(error.obj).__module__.partition(".")[0]
    if "was removed" in str(error) or (error.name in REMOVED_METHODS and owner != "builtins"):
        return "library_version", owner if owner != "builtins" else "numpy"
    if owner == "numpy" and error.name in TABLE_ATTRIBUTES:
        return "wants_table", error.name or ""
    return "missing_member", error.name or ""


def _about_value(text: str, in_library: bool) -> tuple[ProblemKind, str]:
    if OLD_NUMPY_WORDS.search(text):
        return "old_library", "numpy"
    if in_library and "got an unexpected keyword" in text:
        return "library_version", ""
    return "raised", ""
