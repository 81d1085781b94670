"""An exception that crosses between the parent and a child, and is raised again there."""

import sys

from autograder.protocol.live import Raised
from autograder.protocol.messages import sendable
from autograder.protocol.problems import MAX_MESSAGE

# Only these libraries' classes are looked up, so that a child cannot raise one that the grader
# or pytest would take for its own.
TRUSTED_LIBRARIES = {"builtins", "json", "numpy", "pandas", "scipy", "sklearn", "statistics"}


class RaisedElsewhere(Exception):
    """The base of every exception that was first raised on the other side."""

    def __init__(self, text: str) -> None:
        BaseException.__init__(self, text)

    def __str__(self) -> str:
        return str(self.args[0])


def raised_of(error: BaseException) -> Raised:
    try:
        text = str(error)
    except Exception:
        text = ""
    classes = [f"{kind.__module__}:{kind.__name__}" for kind in type(error).__mro__]
    return Raised(tuple(sendable(name, 200) for name in classes[:20]), sendable(text, MAX_MESSAGE))


def exception_of(raised: Raised) -> RaisedElsewhere:
    """An exception with the same name and text, of the nearest class that is known here."""
    base = next(filter(None, map(_known_class, raised.classes)), Exception)
    name = raised.classes[0].rpartition(":")[2]
    bases = (RaisedElsewhere,) if base is Exception else (RaisedElsewhere, base)
    try:
        error: RaisedElsewhere = type(name if name.isidentifier() else "Error", bases, {})(
            raised.text
        )
    except TypeError:
        # An ExceptionGroup cannot be made from its text alone.
        return RaisedElsewhere(raised.text)
    return error


def _known_class(label: str) -> type[Exception] | None:
    module, _colon, name = label.partition(":")
    if module.partition(".")[0] not in TRUSTED_LIBRARIES or module not in sys.modules:
        return None
    found = vars(sys.modules[module]).get(name)
    return found if isinstance(found, type) and issubclass(found, Exception) else None
