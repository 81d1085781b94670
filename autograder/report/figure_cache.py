"""Figures that are drawn already. Most of a class has the same right numbers to draw."""

import hashlib
import io
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.report.lab import Lab, Result

MAX_IN_MEMORY = 200


class Drawing(msgspec.Struct, frozen=True):
    svg: str
    # Which of the results among its arguments it shows, by their places in `Inputs.results`.
    shown: list[int]


class Inputs(pickle.Pickler):
    """Describes all that a figure depends on. Nothing is ever unpickled."""

    def __init__(self, *inputs: Any) -> None:
        description = io.BytesIO()
        super().__init__(description)
        # Equal inputs must give equal bytes, whether or not they share objects.
        self.fast = True
        self.results: list[Result] = []
        # It stays empty for what cannot be described, such as a nested function.
        self.fingerprint = ""
        with suppress(pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
            self.dump(inputs)
            self.fingerprint = hashlib.sha256(description.getvalue()).hexdigest()

    def persistent_id(self, item: Any) -> Any:
        if isinstance(item, Result):
            self.results.append(item)
            return item.values, item.gap
        if isinstance(item, np.ndarray) and item.dtype == np.float64:
            # Nine digits: right answers differ in their last bits.
            return item.shape, (item.ravel().view(np.uint64) >> np.uint64(20)).tobytes()
        return None


class FigureCache:
    """The latest are kept in memory. Processes that are given one `folder` share them all."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        # By fingerprint, least recently used first.
        self._latest: dict[str, Drawing] = {}

    def recall(self, lab: Lab, inputs: Inputs) -> Result | None:
        """Another report's figure, flagged with the functions behind this student's numbers."""
        drawing = self._latest.pop(inputs.fingerprint, None) or self._read(inputs.fingerprint)
        if drawing is None:
            return None
        self._keep(inputs.fingerprint, drawing)
        functions = {name for place in drawing.shown for name in inputs.results[place].functions}
        return Result(lab, {"svg": drawing.svg}, functions)

    def remember(self, figure: Result, inputs: Inputs) -> None:
        if not (figure and inputs.fingerprint):
            return
        shown = [place for place, each in enumerate(inputs.results) if each in figure.sources]
        drawing = Drawing(figure.values["svg"], shown)
        self._keep(inputs.fingerprint, drawing)
        if self._folder:
            # Windows refuses if another worker has drawn it too, and is reading it.
            with suppress(UserError):
                write_atomically(self._folder / inputs.fingerprint, msgspec.msgpack.encode(drawing))

    def _keep(self, fingerprint: str, drawing: Drawing) -> None:
        self._latest[fingerprint] = drawing
        if len(self._latest) > MAX_IN_MEMORY:
            del self._latest[next(iter(self._latest))]

    def _read(self, fingerprint: str) -> Drawing | None:
        if self._folder and fingerprint:
            with suppress(OSError):
                stored = (self._folder / fingerprint).read_bytes()
                return msgspec.msgpack.decode(stored, type=Drawing)
        return None
