"""Values as a student reads them in feedback."""

import re
import reprlib
from pathlib import Path
from typing import Any

import numpy as np

from autograder.live.files import SharedPath
from autograder.live.link import Broken
from autograder.live.remote import Drawn, Remote
from autograder.protocol import composites

MAX_CHARACTERS = 1500
MAX_ENTRIES = 60


class Shower(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother = 3, 300, 300
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = 20

    def repr1(self, x: object, level: int) -> str:
        if isinstance(x, Remote):
            return f"<{x._handle.type_name}>"
        if isinstance(x, Drawn):
            return f"<{type(x).__name__}>"
        if isinstance(x, SharedPath | Path):
            return repr(Path(x).name)
        if isinstance(x, np.ndarray | np.generic) and x.dtype.kind != "O":
            return _array(np.asarray(x))
        if isinstance(x, np.ndarray):
            return self.repr1(x.tolist(), level)
        if composites.is_table(x):
            return self._table(x)
        if isinstance(x, int) and x.bit_length() > 10_000:
            return "<int>"
        if callable(x) and hasattr(x, "__name__"):
            return str(x.__name__)
        return super().repr1(x, level)

    def repr_instance(self, x: object, level: int) -> str:
        # An object's own repr may reach into a child that has since been stopped.
        try:
            return super().repr_instance(x, level)
        except Broken:
            return f"<{type(x).__name__}>"

    def _table(self, table: Any) -> str:
        """On one line, as the code that would make it."""
        rows = table.iloc[: self.maxlist + 1]
        if table.ndim == 1:
            content = self.repr1(rows.tolist(), 2)
        else:
            columns = (
                f"{self.repr1(label, 1)}: {self.repr1(column.tolist(), 2)}"
                for label, column in rows.iloc[:, :MAX_ENTRIES].items()
            )
            content = f"{{{', '.join(columns)}}}"
        index = self.repr1(rows.index.tolist(), 2)
        return f"{type(table).__name__}({content}, index={index})"


def _array(array: Any) -> str:
    """On one line, as recorded checks show theirs."""
    text = np.array2string(
        array, separator=", ", threshold=MAX_ENTRIES, formatter={"float_kind": "{:.7g}".format}
    )
    return re.sub(r"\s*\n\s*", " ", text)


def shown(value: object) -> str:
    return Shower().repr(value)[:MAX_CHARACTERS]


def explain(assertion: str, *comparison: object) -> str:
    """For an assertion with no message: its text and, of a comparison, the two sides."""
    if not comparison:
        return assertion
    left, sign, right = comparison
    return f"{assertion} -> assert {shown(left)} {sign} {shown(right)}"
