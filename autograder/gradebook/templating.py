"""What the static pages share: their templates, and the filters that those use."""

import html
import re
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from autograder.feedback.wording import failure_name, status_name
from autograder.gradebook.records import standing_word
from autograder.intake.ids import folder_name
from autograder.marking.scorecard import Status, tidy
from autograder.wording import _, course_text, language, ngettext

TEMPLATES = Path(__file__).with_name("templates")
BACKTICKS = re.compile(r"`([^`]+)`")
NUMBER = re.compile(r"(-?(?:\d+\.?\d*(?:e[-+]?\d+)?|\bnan\b|\binf\b))")


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling a template costs as much as grading a student, so each is kept as Python does."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


def render(name: str, **values: object) -> bytes:
    return _environment().get_template(name).render(values).encode(errors="replace")


def call_macro(template: str, macro: str, *arguments: object) -> Markup:
    return Markup(getattr(_environment().get_template(template).module, macro)(*arguments))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=CompiledTemplates(
            str(TEMPLATES / "__pycache__"), f"%s.jinja-{jinja2.__version__}"
        ),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(GLOBALS)
    environment.filters.update(FILTERS)
    return environment


def _status_name(status: Status) -> str:
    """A page goes to a student, for whom "failed" has another meaning."""
    return _("Not right yet") if status == "failed" else status_name(status).capitalize()


def _breakable(name: str) -> Markup:
    """A function's name, which a narrow column may wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[a-z_])(?=[A-Z])|(?<=_)", name))


def _signed(points: float) -> str:
    return f"{'−' if points < 0 else '+'}{tidy(abs(points))}"


def _prose(text: object) -> Markup:
    """Text in which backticks mark code."""
    return Markup(BACKTICKS.sub(r"<code>\1</code>", str(escape(text))))


def _differing(text: str, other: str) -> Markup:
    """`text`, with each number set off that is not the same in `other`."""
    # Splitting on a group puts the numbers at the odd places.
    parts, others = NUMBER.split(text), NUMBER.split(other)
    shown = [html.escape(part) for part in parts]
    if len(parts) == len(others):
        for index in range(1, len(parts), 2):
            if parts[index] != others[index]:
                shown[index] = f"<em>{shown[index]}</em>"
    return Markup("".join(shown))


def _folder(student_id: str) -> str:
    return quote(folder_name(student_id))


GLOBALS: dict[str, Any] = {"_": _, "ngettext": ngettext, "language": language}
FILTERS: dict[str, Callable[..., object]] = {
    "points": tidy,
    "cell": lambda points: "" if points is None else tidy(points),
    "signed": _signed,
    "prose": _prose,
    "differing": _differing,
    "base64": lambda content: b64encode(content).decode(),
    "folder": _folder,
    "course_text": course_text,
    "status_name": _status_name,
    "breakable": _breakable,
    "failure_name": failure_name,
    "standing_word": standing_word,
}
