"""Every programming language that the grader marks. A new one is a folder, and a line here."""

from pathlib import PurePath

from autograder.languages.base import Language
from autograder.languages.octave.language import Matlab
from autograder.languages.python.language import Python

LANGUAGES: dict[str, Language] = {
    "python": Python(),
    "matlab": Matlab(),
}


def language_of(file: str | PurePath) -> Language | None:
    """The language of a file, by its suffix."""
    suffix = PurePath(file).suffix.lower()
    return next((each for each in LANGUAGES.values() if suffix in each.suffixes), None)
