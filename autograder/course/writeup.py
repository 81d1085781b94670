"""The written part of an assignment: [[questions]], [submit], and the archive's manifest."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.wording import _, course_text, language

MANIFEST_FILE = "autograder-submission.json"
PLACEHOLDER = re.compile(r"\{(assignment|id|name)\}")

Label = Annotated[str, Meta(min_length=1, max_length=100)]


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    """One thing that an answer can earn or lose points for."""

    text: Annotated[str, Meta(min_length=1, max_length=1000)]
    points: Annotated[float, Meta(ge=-1e6, le=1e6)]


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    """A discussion question. Its answer stands under the heading `## <id>` in answers.md."""

    id: Annotated[str, Meta(pattern=r"^\w+([-.]\w+)*$")]
    text: str
    text_zh: str = ""
    points: Annotated[float, Meta(ge=0, le=1e6)] = 0
    rubric: tuple[RubricItem, ...] = ()

    def worded(self) -> str:
        """The question in the current language."""
        return self.text_zh if self.text_zh and language() == "zh" else course_text(self.text)


class SubmitRules(Struct, frozen=True, forbid_unknown_fields=True):
    archive: str = "{assignment}+{id}+{name}"

    def __post_init__(self) -> None:
        if "{id}" not in self.archive or re.search("[{}]", PLACEHOLDER.sub("", self.archive)):
            raise ValueError(_("archive must hold {id}, and may hold only {name} and {assignment}"))

    def file_name(self, manifest: "Manifest") -> str:
        """The archive's name, in characters and at a length that every system allows."""
        pattern = self.archive.removesuffix(".zip")
        stem = PLACEHOLDER.sub(lambda field: getattr(manifest, field[1]), pattern)
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", stem)
        return stem.encode()[:200].decode(errors="ignore").strip(". ") + ".zip"


class CheckedDefinition(Struct, frozen=True):
    """Where the function that `submit` checked for an exercise is, within the archive."""

    name: str
    file: str
    line: int
    cell: int | None = None


class Manifest(Struct, frozen=True, kw_only=True):
    """Who packed an archive, exactly as typed. `submit` puts it at the archive's root."""

    format: Literal[1] = 1
    assignment: str
    id: Label
    name: Label
    # By exercise. Like the rest, these are the student's word, and never earn a point.
    definitions: dict[str, CheckedDefinition] = {}
    # By exercise: the points of the public checks that passed at home.
    public_scores: dict[str, float] = {}
    # The version of the release that packed it.
    version: str = ""
