"""Whether a key on disk is the one that was just recorded, perhaps on another machine."""

from pathlib import Path
from typing import Any

import msgspec

from autograder.live.sketches import alike
from autograder.marking.comparison import same
from autograder.marking.key import Key, Values
from autograder.marking.live_key import HelperAnswers, Sketch
from autograder.protocol.value_types import Numbers

# Far below the checks' tolerance, and above the differences between machines.
SAME_RECORDING_RTOL = 1e-7


def is_recorded(key: Key, path: Path) -> bool:
    try:
        return _alike(key, msgspec.json.decode(path.read_bytes(), type=Key))
    except (OSError, msgspec.DecodeError):
        return False


def _alike(new: Any, old: Any) -> bool:
    """Equal, but for the last bits of the numbers."""
    if new == old:
        return True
    if type(new) is not type(old):
        return False
    if isinstance(new, Values | Numbers | Sketch | HelperAnswers):
        return _same_numbers(new, old)
    if isinstance(new, msgspec.Struct):
        return _alike(msgspec.structs.astuple(new), msgspec.structs.astuple(old))
    if isinstance(new, dict):
        return new.keys() == old.keys() and all(_alike(new[name], old[name]) for name in new)
    return isinstance(new, list | tuple) and len(new) == len(old) and all(map(_alike, new, old))


def _same_numbers(new: Values | Numbers | Sketch | HelperAnswers, old: Any) -> bool:
    if isinstance(new, Sketch):
        return alike(new, old, SAME_RECORDING_RTOL)
    if isinstance(new, HelperAnswers):
        # The last bits decide which arguments count as repeated, so the tables differ in length.
        # What they hold follows from the checks and the solutions, whose digests are compared.
        return bool(new.inputs) == bool(old.inputs) and bool(new.results) == bool(old.results)
    same_type = getattr(new, "kind", None) == getattr(old, "kind", None)
    one, other = Values(new.shape, new.data), Values(old.shape, old.data)
    return same_type and same(one, other, SAME_RECORDING_RTOL)
