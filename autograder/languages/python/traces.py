"""Whether code can have left a trace in its process, outside the modules that were made for it.

If not, the same child can go on to the student's next exercise. The test errs towards yes.
"""

from functools import lru_cache

from autograder.languages.python import drawing
from autograder.languages.python.usage import Usage

# These keep no state that plain use changes, or are replaced by something that keeps none.
HARMLESS_LIBRARIES = frozenset({"numpy", "math", "copy", "__future__", "tqdm", *drawing.LIBRARIES})
# Each changes a setting of the process, or reaches what the text does not show.
FAR_REACHING = frozenset(
    {"seterr", "seterrcall", "errstate", "set_printoptions", "setbufsize", "ctypeslib"}
    # NumPy's generator is seeded before any use, so only replacing it can last.
    | {"set_bit_generator"}
    | {"setattr", "delattr", "getattr", "exec", "eval", "compile", "globals", "vars", "open"}
    | {"exit", "quit", "help", "breakpoint", "sys", "os", "load", "testing", "f2py"}
)


@lru_cache(maxsize=1024)
def may_leave_a_trace(usage: Usage) -> bool:
    imported = {each.name for node in usage.imports for each in node.names}
    names = usage.reads | usage.attributes | imported
    return (
        usage.sets_attributes
        or not FAR_REACHING.isdisjoint(names)
        or any(name.startswith("_") and name != "_" for name in usage.attributes)
        or any(name.startswith("__") for name in usage.reads)
    )
