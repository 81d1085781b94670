"""What can go wrong with a student's code, as a kind and its details, and how each is worded."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.wording import N_, Message, message

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Name = Annotated[str, Meta(max_length=1000)]
MAX_MESSAGE = 2000

ProblemKind = Literal[
    # The code raised an error, and `message` holds the language's own words for it.
    "raised",  # any error that has no kind of its own
    "syntax",
    "not_implemented",  # what our stubs raise
    "undefined_name",  # `subject` has no value
    "missing_member",  # a key, attribute or import that other top-level code might have provided
    "wants_table",  # it treats an array as a table with labels
    "old_library",  # an older library allowed this, and `Setup.old_library` allows it again
    # It may well run on the student's own machine.
    "newer_syntax",  # `subject` is the version of the language that accepts it
    "missing_library",  # `subject` is the library
    "library_version",  # `subject` is the library, if it is known
    "unsupported",  # this runtime lacks `subject`, a feature such as threads
    # A file cannot be read. `location` names it.
    "conflicted",
    "damaged_notebook",
    "damaged_file",
    "lfs_pointer",
    "file_too_large",  # `limit` is in MB
    "unopenable",  # `message` holds the system's words
    "too_complex",
    # The child found this out for itself.
    "not_a_function",  # `subject` is the name
    "returned_too_much",  # `limit` is in MB
    # The child was stopped, or is gone.
    "cpu_limit",  # `limit` is in seconds
    "wall_limit",  # `limit` is in seconds
    "memory_limit",  # `limit` is in MB
    "scratch_limit",  # `limit` is in MB
    "file_count_limit",
    "thread_limit",
    "crashed",  # `subject` is the signal
    "exited",
    "interfered",
]
TIMEOUTS: frozenset[ProblemKind] = frozenset({"cpu_limit", "wall_limit"})
OTHER_INSTALLATION: frozenset[ProblemKind] = frozenset(
    {"newer_syntax", "missing_library", "library_version", "unsupported"}
)

SENTENCES: dict[ProblemKind, str] = {
    "newer_syntax": N_("{file} uses syntax that needs version {subject} of its language or later."),
    "unsupported": N_("It needs {subject}, which the grader cannot provide on this machine."),
    "conflicted": N_(
        "{file} holds an unresolved Git conflict. Keep one side of each part between <<<<<<< and "
        ">>>>>>>, delete the markers, and save it."
    ),
    "damaged_notebook": N_(
        "{file} is not a valid notebook. It may have been cut short: save it again from Jupyter."
    ),
    "damaged_file": N_("{file} is damaged, and cannot be read. Save it again."),
    "lfs_pointer": N_(
        "{file} is only a pointer to a file in Git LFS. Run `git lfs pull`, or hand in the file "
        "itself."
    ),
    "file_too_large": N_("{file} cannot be read, since it is larger than {limit:g} MB."),
    "unopenable": N_("{file} cannot be opened: {reason}."),
    "too_complex": N_("The code in {file} is too long or too deeply nested to read."),
    "not_a_function": N_("{subject} is not a function."),
    "returned_too_much": N_("It returned more than {limit:g} MB."),
    "cpu_limit": N_(
        "It was still running at the limit of {limit:g} s of CPU time. "
        "Look for a loop that never ends."
    ),
    "wall_limit": N_(
        "It had not returned after {limit:g} s. Look for a sleep, a wait or a loop that never ends."
    ),
    "memory_limit": N_("It used more than {limit:g} MB of memory."),
    "scratch_limit": N_("It wrote more than {limit:g} MB."),
    "file_count_limit": N_("It wrote more than {limit:g} files."),
    "thread_limit": N_("It started more than {limit:g} threads."),
    "crashed": N_("It crashed the interpreter ({subject})."),
    "exited": N_(
        "It ended the interpreter, or closed the grader's connection, before it returned."
    ),
    "interfered": N_("It interfered with the grader's connection."),
}


class Location(Struct, frozen=True):
    """A line of a hand-in. In a notebook, lines count from the top of the cell."""

    file: Name
    line: Count
    cell: Count | None = None

    def worded(self) -> Message | str:
        """The place as a value for a stored sentence."""
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return message(
            "{file}, cell {cell}, line {line}", file=self.file, cell=self.cell, line=self.line
        )

    def __str__(self) -> str:
        return str(self.worded())


class Problem(Struct, frozen=True, omit_defaults=True):
    """Decide by `kind`. `message` is never a sentence of ours, and `describe` words the whole."""

    # The language's own words, as in "NameError: name 'm' is not defined".
    message: Annotated[str, Meta(max_length=MAX_MESSAGE)] = ""
    location: Location | None = None
    kind: ProblemKind = "raised"
    subject: Name = ""
    limit: float = 0


def describe(problem: Problem) -> Message:
    """What happened, for a person to read."""
    sentence = SENTENCES.get(problem.kind)
    if sentence is None:
        return message("{error}", error=problem.message)
    values = {
        "file": problem.location.file if problem.location else "",
        "subject": problem.subject,
        "limit": problem.limit,
        "reason": problem.message,
    }
    return message(sentence, **{key: values[key] for key in values if f"{{{key}" in sentence})
