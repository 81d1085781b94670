"""The scripts and data files of a hand-in that a function names, which a bundle cannot hold.

Octave finds them in its working folder, as MATLAB would beside the function.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from autograder.languages.copying import copy_named_file
from autograder.languages.octave.bundle import Bundle
from autograder.languages.octave.definitions import Definition, File, equals_sign
from autograder.languages.octave.shims import IGNORED


def supply_companions(bundle: Bundle, root: Path | None, scratch: Path) -> bool:
    """True if the working folder has gained a file."""
    before = set(scratch.iterdir())
    for function in bundle.names:
        for name in function.mentions.intersection(bundle.others):
            _supply_script(name, function, bundle, scratch)
        if root:
            folder = (root.parent if root.is_file() else root) / function.file.path.parent
            for name in _file_names(function):
                copy_named_file(name, folder, scratch)
    return set(scratch.iterdir()) != before


def _supply_script(name: str, caller: Definition, bundle: Bundle, scratch: Path) -> None:
    if name in caller.variables:
        return
    for file in bundle.files_by_stem.get(name, ()):
        if file.is_script and file.path.parent == caller.file.path.parent:
            with contextlib.suppress(OSError):
                (scratch / f"{name}.m").write_bytes(_without_drawing(file).encode(errors="replace"))


def _without_drawing(script: File) -> str:
    """A script is out of the reach of the shims that make drawing and waiting do nothing."""
    pieces, place = [], 0
    for statement in script.statements:
        if statement[0].text in IGNORED and equals_sign(statement) is None:
            pieces += [script.text[place : statement[0].start], "0;"]
            place = statement[-1].end
    return "".join([*pieces, script.text[place:]])


def _file_names(function: Definition) -> Iterator[str]:
    """Each text in quotes, and each word after `load`, which adds .mat to a bare name."""
    for statement in function.body:
        texts = [token.text[1:-1] for token in statement if token.kind == "string"]
        if statement[0].text == "load":
            texts += function.file.text[statement[0].end : statement[-1].end].split()
        for text in texts:
            yield text if "." in text else f"{text}.mat"
