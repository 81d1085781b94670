"""A student's report.toml: who they are, and what they chose to study."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from autograder.course.errors import UserError
from autograder.course.layout import Assignment, language_code
from autograder.report.own_files import copies_of, read_text, work_files
from autograder.wording import _

CHOICES_FILE = "report.toml"
MAX_KB = 8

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
        raise UserError(
            _(
                'report.toml is not valid: {error}. Write text in plain quotes (id = "007") '
                "and lists with plain commas ([0.1, 0.3]), not “ ” or ，. "
                "Retype any pasted spaces.",
                error=error,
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
    return _validated({k: v for k, v in table.items() if k not in Author.__struct_fields__}, shape)


def _validated(table: dict[str, Any], shape: type) -> Any:
    try:
        return msgspec.convert(table, shape, strict=False)
    except msgspec.ValidationError as error:
        reason = str(error).replace("`$.", "`")
        raise UserError(
            _("report.toml is not valid: {reason}. Correct it.", reason=reason)
        ) from error
