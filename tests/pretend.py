"""The marking core with no child process: a runner that calls plain functions in this one."""

import inspect
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from msgspec import structs
from styles import ASSIGNMENT

from autograder.checking.keys import load_keys
from autograder.marking.handin import Contents, HandInMarking
from autograder.marking.rulings import ruled
from autograder.marking.runner import Replies
from autograder.protocol.messages import Candidate, Found, Loaded, Returned
from autograder.protocol.problems import Location, Problem
from autograder.protocol.values import is_changed, pack_result, unpack_argument


@cache
def shipped_keys():
    return load_keys(ASSIGNMENT, hidden=True).exercises


def defined(function, name="computeCost", file="work.py", line=1, **facts):
    """A candidate and its code. Code that has a `setup` keyword is told how it was loaded."""
    parameters = tuple(each for each in inspect.signature(function).parameters if each != "setup")
    facts = {"parameters": parameters, "required": len(parameters), **facts}
    facts.setdefault("digest", str(id(function)))
    return Candidate(name, Location(file, line), line, **facts), function


@dataclass
class PretendRunner:
    key: object
    code: dict
    loaded: Loaded = field(default_factory=Loaded)
    # Each run's setup, and whether its calls were secret.
    runs: list = field(default_factory=list)

    def find(self):
        return Found(list(self.code))

    def key_for(self, candidate):
        return self.key

    def has_time(self, candidate):
        return True

    def has_conventions(self, candidate):
        return True

    def unanswered_helpers(self):
        return ()

    def renew(self):
        pass

    def lines(self, start, last_line):
        return ""

    def run(self, setup, calls, *, secret):
        self.runs.append((setup, secret))
        return Replies(self.loaded, [self._call(setup, arguments) for arguments in calls])

    def _call(self, setup, packed):
        function = self.code[setup.candidate]
        arguments = list(map(unpack_argument, packed, setup.forms or [""] * len(packed)))
        shapes = list(map(np.shape, arguments))
        told = {"setup": setup} if "setup" in inspect.signature(function).parameters else {}
        try:
            with np.errstate(all="ignore"):
                result = function(*arguments, **told)
        except Exception as error:
            kind = getattr(error, "kind", "raised")
            return Returned(problem=Problem(f"{type(error).__name__}: {error}", kind=kind))
        changed = list(map(is_changed, arguments, packed, shapes))
        return Returned(
            pack_result(result, len(self.key.dimensions) > 1, 10**6),
            changed=tuple(place for place, did in enumerate(changed) if did),
            forbidden=getattr(function, "calls", ()),
        )


def marked(*definitions, exercise="computeCost", manifest=None, keys=None, loaded=None, **marks):
    """One exercise's result, and its runner. `marks` changes the [marks] table."""
    settings = ASSIGNMENT.settings
    settings = structs.replace(settings, marks=structs.replace(settings.marks, **marks))
    runners = {}
    for each in settings.exercises:
        code = {c: f for c, f in definitions if c.name in each.names}
        key = ruled((keys or shipped_keys())[each.name], each.points, settings.marks.void)
        runners[each.name] = PretendRunner(key, code, loaded or Loaded())
    marking = HandInMarking(settings, runners, Contents(ASSIGNMENT.name, manifest=manifest))
    (result,) = marking.run(hidden=True, only=exercise)
    return result, runners[exercise]
