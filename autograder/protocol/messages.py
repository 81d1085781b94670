"""What the grader and a child say to each other: plain data, of limited size."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.protocol.live import Act, Acted, Answer, Begin, Question
from autograder.protocol.problems import Count, Location, Name, Problem
from autograder.protocol.value_types import Handle, Numbers

Names = Annotated[tuple[Name, ...], Meta(max_length=100)]
Positions = Annotated[tuple[Count, ...], Meta(max_length=100)]
# How a definition's name leads to the exercise, from the surest way to the least sure.
Naming = Literal["documented", "alias", "suffixed", "misspelt", "file"]
MAX_PARTS = 6
MAX_CANDIDATES = 64


class Source(Struct, frozen=True):
    """A script (one cell) or a notebook. One that could not be read has a `problem`."""

    file: str
    # A notebook's text cells are empty here, so that cells are numbered as the student sees them.
    cells: list[str]
    notebook: bool = False
    problem: Problem | None = None
    language: str = "python"
    # By number, those text cells that look like code, as one does after a stray key in Jupyter.
    text_cells: dict[int, str] = {}

    def text(self, cell: int | None) -> str:
        """A script's text, or that of a notebook's cell of either type."""
        number = cell or 1
        return self.text_cells.get(number) or "".join(self.cells[number - 1 : number])


class Candidate(Struct, frozen=True, omit_defaults=True):
    """A definition that may be the student's answer, with what its text shows about it."""

    name: Name
    start: Location
    last_line: Count
    # Where its worker finds it again. It means nothing to anyone else.
    statement: Count = 0
    state: Literal["written", "broken", "stub"] = "written"
    parameters: Names = ()
    problem: Problem | None = None
    # How many of the parameters have no default, where its definition shows that.
    required: Count | None = None
    # A method, or a function imported under this name.
    indirect: bool = False
    language: Name = "python"
    naming: Naming = "documented"
    # Its file bears the exercise's name or an alias, perhaps with the "(1)" of a copy.
    in_own_file: bool = False
    # It stands in a notebook's text cell, which Jupyter would not run.
    in_text_cell: bool = False
    # The positions of the parameters that its body never reads.
    ignores: Positions = ()
    # Its body measures and copies its arguments, as a template does, and computes nothing.
    only_prepares: bool = False
    # Equal for definitions whose code differs only in layout, comments and docstring.
    digest: Name = ""
    # Its file keeps some of our stubs or our notebook.
    keeps_ours: bool = False
    # The forms that the hand-in's own calls give its arguments: "column", "row" and "matrix".
    called_with: Names = ()
    # The hand-in makes a matrix object somewhere, for which * is the matrix product.
    makes_matrix: bool = False
    # It uses what only a table with labels has, so the form "table" may suit it.
    uses_table: bool = False
    # It prints, and so may fail in a statement on which no result depends.
    prints: bool = False
    # Its language's index of a vector's first entry.
    first_index: Count = 0
    # The runtime's integers are narrower than on a student's machine, and `Setup` can widen them.
    narrow_integers: bool = False

    def accepts(self, count: int) -> bool:
        return self.required is None or self.required <= count <= len(self.parameters)


class Setup(Struct, frozen=True, omit_defaults=True):
    """One way to load and call a candidate."""

    candidate: Candidate
    # For each argument: "", "column", "row", "matrix", "matrix-column", "matrix-row", "table"
    # or "table-column".
    forms: tuple[str, ...] = ()
    # The folded names of the helpers that a stand-in replaces.
    stand_ins: tuple[str, ...] = ()
    # Run every top-level statement, and not only those that it is seen to need.
    whole_file: bool = False
    # Allow what only older versions of the language's libraries allowed.
    old_library: bool = False
    # Leave out what the file later does to names that had a value where it was defined.
    as_defined: bool = False
    # The last arguments of each call are not passed. They become global variables of these names.
    globals: tuple[str, ...] = ()
    # Libraries and functions, by dotted name, whose use is reported in `Returned.forbidden`.
    forbid: tuple[str, ...] = ()
    # Draw figures in earnest. Otherwise plotting does nothing, and needs no library.
    draws: bool = False
    # The names in `stand_ins` ask the parent for the right value, and return no token.
    asks_for_helpers: bool = False
    # Integers that the runtime would give 32 bits get 64.
    wide_integers: bool = False
    # Go on past an error in a statement that only prints.
    guards_printing: bool = False
    # Take the numbers out of a result that is a dict, nested pairs or text.
    unwraps: bool = False


class Open(Struct, tag=True):
    sources: list[Source]


class Find(Struct, tag=True):
    """Answered by one Found. `names` is the documented name, then its aliases."""

    names: tuple[str, ...]
    # What `Language.stub_marks` gives for all of the assignment's exercises.
    marks: tuple[str, ...] = ()


class Run(Struct, tag=True):
    """Answered by one Loaded and, unless that holds a problem, one Returned for each call."""

    setup: Setup
    # Whether a short list or tuple of numbers is several results, or one.
    several_parts: bool
    calls: list[list[Numbers]]
    # The documented names of the arguments and of the returned values.
    parameters: tuple[str, ...] = ()
    returns: tuple[str, ...] = ()


class Found(Struct, tag=True):
    candidates: Annotated[list[Candidate], Meta(max_length=MAX_CANDIDATES)]
    # Where it found only stubs or nothing: a definition inside a function, and similar names.
    nested: Location | None = None
    near_names: Names = ()
    # Some file holds code that does more than define things, as a script with no function does.
    has_script: bool = False


class Loaded(Struct, tag=True):
    problem: Problem | None = None
    is_function: bool = True
    # Variables outside the function that it, or a function that it calls, reads.
    variables: Names = ()
    # The statements that it needs and that could not run, and blocks with a syntax error.
    skipped: Annotated[tuple[Problem, ...], Meta(max_length=100)] = ()
    # The names that those statements would have given a value.
    unbound: Names = ()
    # A later statement changes a name that it needs, so `Setup.as_defined` would differ.
    redefined_later: bool = False


class Returned(Struct, tag=True, omit_defaults=True):
    """One call's outcome. A part that holds no numbers is a Handle that names its type."""

    parts: Annotated[list[Numbers | Handle], Meta(max_length=MAX_PARTS)] = []
    problem: Problem | None = None
    changed: Positions = ()
    printed: Annotated[str, Meta(max_length=101_000)] = ""
    # The parts that hold values from a stand-in, and whether one was called at all.
    stood_in: Annotated[tuple[Count, ...], Meta(max_length=MAX_PARTS)] | None = None
    # What it relied on that only an older library had, as code such as "np.mat".
    old_names: Names = ()
    # Those entries of `Setup.forbid` that it called.
    forbidden: Names = ()


Request = Open | Find | Run | Begin | Act | Answer
Reply = Found | Loaded | Returned | Acted | Question


def sendable(text: str, limit: int) -> str:
    """Student's text, cut to `limit` and free of halves of characters."""
    return text[:limit].encode(errors="replace").decode()
