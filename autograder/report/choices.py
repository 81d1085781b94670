"""A student's report.toml: who they are, and what they chose to study."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import inspect
from msgspec.structs import FieldInfo, fields

from autograder.course.errors import UserError
from autograder.course.layout import Assignment, language_code
from autograder.report.own_files import copies_of, read_text, work_files
from autograder.wording import _

CHOICES_FILE = "report.toml"
MAX_KB = 8
MAX_QUOTED = 60

Short = Annotated[str, msgspec.Meta(max_length=100)]


class Author(msgspec.Struct, frozen=True):
    """The keys that every report.toml may have. The rest belong to the experiments."""

    format: Literal[1] = 1
    id: Short = ""
    name: Short = ""
    # Empty for the language of the course.
    language: str = ""


UNNAMED = Author()


def read_table(assignment: Assignment, work: Path) -> dict[str, Any]:
    found = copies_of(CHOICES_FILE, work_files(assignment, work))
    text = read_text(found[0], MAX_KB) if found else ""
    try:
        return {key.lower(): value for key, value in tomllib.loads(text).items()}
    except (ValueError, RecursionError) as error:
        lines = text.split("\n")
        # An error with no line number is at the end, such as a list that is never closed.
        place = re.search(r"at line (\d+)", str(error))
        number = min(int(place[1]), len(lines)) if place else len(lines)
        raise UserError(
            _(
                "report.toml is not valid at line {number}: `{line}`. Write text in plain quotes "
                '(id = "007") and lists with plain commas ([0.1, 0.3]), not “ ” or ，. Give each '
                "setting once, and retype any pasted spaces.",
                number=number,
                line=_shortened(lines[number - 1].strip()),
            )
        ) from error


def author_in(table: dict[str, Any]) -> Author:
    table = {key: str(v) if key == "id" and type(v) is int else v for key, v in table.items()}
    if isinstance(language := table.get("language"), str):
        try:
            table["language"] = language and language_code(language)
        except UserError as error:
            raise UserError(_("report.toml is not valid. {problem}", problem=error)) from error
    author: Author = _validated(table, Author)
    return author


def study_in(table: dict[str, Any], shape: type) -> Any:
    known = [*Author.__struct_fields__, *(field.encode_name for field in fields(shape))]
    if unknown := [key for key in table if key not in known]:
        raise UserError(
            _(
                "report.toml is not valid: there is no setting `{key}`. Choose from: {known}.",
                key=_shortened(unknown[0]),
                known=", ".join(known),
            )
        )
    return _validated(table, shape)


def _validated(table: dict[str, Any], shape: type) -> Any:
    """The keys of `table` that `shape` has."""
    values = {
        field.name: _value(field, table[field.encode_name], getattr(shape(), field.name))
        for field in fields(shape)
        if field.encode_name in table
    }
    try:
        return shape(**values)
    except ValueError as error:
        raise UserError(
            _("report.toml is not valid: {reason}. Correct it.", reason=error)
        ) from error


def _value(field: FieldInfo, given: object, default: object) -> object:
    kind = inspect.type_info(field.type)
    is_lone = isinstance(kind, inspect.CollectionType) and not isinstance(given, list)
    try:
        return msgspec.convert([given] if is_lone else given, field.type, strict=False)
    except msgspec.ValidationError as error:
        problem = _(
            "report.toml is not valid: `{key}` cannot be {value}. Write it like {example}.",
            key=field.encode_name,
            value=_shortened(_as_typed(given)),
            example=f"`{field.encode_name} = {_as_typed(default)}`",
        )
        raise UserError(" ".join([problem, *_limits(kind)])) from error


def _limits(kind: inspect.Type) -> Iterator[str]:
    if isinstance(kind, inspect.CollectionType):
        if kind.max_length:
            yield _("It may list at most {count} values.", count=kind.max_length)
        yield from _limits(kind.item_type)
    elif isinstance(kind, inspect.StrType) and kind.max_length:
        yield _("It may have at most {count} characters.", count=kind.max_length)
    elif isinstance(kind, inspect.IntType | inspect.FloatType):
        signs = {">": kind.gt, "≥": kind.ge, "<": kind.lt, "≤": kind.le}
        if bounds := [f"{sign} {bound:.15g}" for sign, bound in signs.items() if bound is not None]:
            yield _("A number there must be {bounds}.", bounds=", ".join(bounds))


def _as_typed(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "…"
