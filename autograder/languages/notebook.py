"""Reading a Jupyter notebook, in any version that Jupyter opens."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec

from autograder.course.files import decode

__all__ = ["Cell", "DamagedNotebook", "read_notebook"]


class DamagedNotebook(ValueError):
    """The bytes are not a notebook."""


@dataclass(frozen=True)
class Cell:
    # "code", "markdown" or "raw".
    kind: str
    text: str
    metadata: dict[str, Any]
    # As they are stored, which is differently in version 3.
    outputs: list[Any]
    # Pictures pasted into a text cell: for each name, its content in base64 by media type.
    attachments: dict[str, Any]


class _StoredCell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] | None = None
    # Version 3 keeps the text of a code cell here.
    input: str | list[str] | None = None
    metadata: dict[str, Any] | None = None
    outputs: list[Any] | None = None
    attachments: dict[str, Any] | None = None


class _Worksheet(msgspec.Struct):
    cells: list[_StoredCell] = []


class _StoredNotebook(msgspec.Struct):
    cells: list[_StoredCell] | None = None
    # Version 3 keeps its cells here.
    worksheets: list[_Worksheet] | None = None


def read_notebook(data: bytes | str) -> list[Cell]:
    """A notebook's cells, in order. Raises DamagedNotebook."""
    text = data if isinstance(data, str) else decode(data)
    try:
        # Jupyter reads with this parser too, which allows NaN and halves of characters.
        stored = msgspec.convert(json.loads(text), _StoredNotebook)
    except (ValueError, RecursionError) as error:
        raise DamagedNotebook(str(error)) from error
    if stored.cells is not None:
        return [_cell(cell) for cell in stored.cells]
    if stored.worksheets is not None:
        return [_cell(cell) for sheet in stored.worksheets for cell in sheet.cells]
    raise DamagedNotebook("no cells")


def _cell(stored: _StoredCell) -> Cell:
    kind = stored.cell_type if stored.cell_type in ("code", "raw") else "markdown"
    text = "".join(stored.source or stored.input or "").encode(errors="replace").decode()
    return Cell(kind, text, stored.metadata or {}, stored.outputs or [], stored.attachments or {})
