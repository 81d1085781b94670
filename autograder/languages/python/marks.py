"""Knowing work that was done in our stubs by the lines that it keeps of them."""

import re
import zlib

DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
# Anyone might write a shorter line for themselves.
DISTINCTIVE_LENGTH = 32
LINES_THAT_PROVE_IT = 2
PROMPT = "# YOUR CODE HERE"
OUR_NOTEBOOK = re.compile(r"^\s*(?:from|import) autograder(?:\.| import )student\b", re.MULTILINE)


def marks_of(stub: str) -> tuple[str, ...]:
    """A digest of each long line of a stub's docstrings, and of each annotated `def` line.

    A reference gives the same marks as its stub.
    """
    stub = re.sub(r"(?s)### BEGIN SOLUTION.*?### END SOLUTION", "", stub)
    lines = [line for docstring in DOCSTRING.findall(stub) for line in docstring.split("\n")]
    lines += re.findall(r"(?m)^def .*->.*", stub)
    return tuple(sorted(_digests(lines)))


def keeps_ours(text: str, marks: frozenset[str]) -> bool:
    if "autograder" in text and OUR_NOTEBOOK.search(text):
        return True
    if not marks:
        return False
    kept = marks & _digests(text.replace('"""', "").split("\n"))
    # Other courses have this prompt too, so alone it proves nothing.
    return len(kept) + (PROMPT in text) >= LINES_THAT_PROVE_IT


def _digests(lines: list[str]) -> set[str]:
    # Formatters change the spaces in a line, and nothing else.
    squeezed = ("".join(line.split()) for line in lines)
    return {
        f"{zlib.crc32(line.encode(errors='replace')):08x}"
        for line in squeezed
        if len(line) >= DISTINCTIVE_LENGTH
    }
