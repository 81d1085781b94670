"""The written part of an assignment: [[questions]] and [submit] in assignment.toml."""

from typing import Annotated

from msgspec import Meta, Struct


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    text: str
    text_zh: str = ""
    points: Annotated[float, Meta(ge=0)] = 0


class SubmitRules(Struct, frozen=True, forbid_unknown_fields=True):
    archive: str = "{assignment}+{id}+{name}"
