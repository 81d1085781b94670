"""Loading a student's function into your own Python, as the grader loads it, to study a call.

The snippets on an instructor's page import this. The code runs with no sandbox.
"""

import sys
from pathlib import Path
from typing import Any

from autograder.course.errors import UserError
from autograder.languages.handin import read_handin
from autograder.languages.python.codebase import Codebase
from autograder.languages.python.finding import candidates
from autograder.languages.python.importing import SiblingFinder, Workspace
from autograder.languages.python.parsing import Program
from autograder.languages.python.tracing import Tracer
from autograder.protocol.messages import Setup
from autograder.protocol.problems import Location, describe
from autograder.wording import _

__all__ = ["load"]


def load(
    name: str,
    file: str,
    line: int,
    cell: int | None = None,
    *,
    global_values: dict[str, object] | None = None,
    **how: Any,
) -> Any:
    """The function that is defined at this place in the current folder.

    `how` may set the ways of loading that `Setup` has, such as `whole_file`.
    """
    folder, place = Path.cwd(), Location(file, line, cell)
    sources = read_handin(folder).sources
    code = Codebase([Program(each) for each in sources if each.language == "python"])
    candidate = next((each for each in candidates(code, (name,)) if each.start == place), None)
    if candidate is None:
        raise UserError(
            _("There is no {name} at {at}. Run this in the hand-in's folder.", name=name, at=place)
        )
    # The files that the code names are beside it already, so none is copied.
    tracer = Tracer(str(folder), str((folder / file).parent))
    setup = Setup(candidate, globals=tuple(global_values or ()), **how)
    workspace = Workspace(code, setup, tracer, make_stand_in=lambda helper: None)
    workspace.set_globals(global_values or {})
    finder = SiblingFinder()
    finder.use(workspace)
    sys.meta_path.append(finder)
    function = workspace.script(code.by_file[file]).function(name, candidate.statement)
    for problem in workspace.skipped.values():
        print(f"{problem.location}: {describe(problem)}", file=sys.stderr)
    return function
