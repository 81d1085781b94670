"""Fill the Typst template, as HTML and as PDF."""

import functools
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal

import msgspec
import typst

from autograder.course.errors import UserError
from autograder.wording import N_, _

NO_CHINESE_FONT = N_(
    "report.pdf was not written, because no font here has Chinese characters; report.html is "
    "complete. Install the font Noto Sans CJK SC (`sudo apt install fonts-noto-cjk`, or from "
    "https://github.com/notofonts/noto-cjk) and run again."
)


@functools.cache
def fonts(template: Path) -> typst.Fonts:
    """The system's fonts and the template's. One of matplotlib's would draw boxes for anything."""
    return typst.Fonts(font_paths=[template])


def as_html(main: Path, record: dict[str, Any], figures: dict[str, str]) -> bytes:
    try:
        page = _compile(main, "html", msgspec.json.encode(record).decode(), figures)
    except typst.TypstError as error:
        raise _template_fault(error) from error
    # Browsers draw a combining macron beside its letter, and an overline above it.
    return page.replace("\N{COMBINING MACRON}</mo>".encode(), "\N{OVERLINE}</mo>".encode())


def as_pdf(main: Path, record: dict[str, Any], figures: dict[str, str]) -> tuple[bytes, str]:
    """The PDF, and the characters that no font has, which it spells out as [U+1F996]."""
    text, absent = msgspec.json.encode(record).decode(), ""
    try:
        return _compile(main, "pdf", text, figures), absent
    except typst.TypstError:
        wording = main.read_text("utf-8") if record["language"] == "zh" else ""
        absent = _without_font(main.parents[1], text + wording)
    if any(unicodedata.name(c, "").startswith("CJK UNIFIED") for c in absent) and _without_font(
        main.parents[1], "实验"
    ):
        raise UserError(_(NO_CHINESE_FONT))
    spelt_out = text.translate({ord(c): f"[U+{ord(c):04X}]" for c in absent})
    try:
        return _compile(main, "pdf", spelt_out, figures), absent
    except typst.TypstError as error:
        raise _template_fault(error) from error


def _compile(main: Path, kind: Literal["pdf", "html"], text: str, figures: dict[str, str]) -> bytes:
    # As inputs, never as markup, a student's words stay text. PDF/A forbids a missing glyph.
    return typst.compile(
        main,
        root=main.parents[1],
        font_paths=fonts(main.parents[1]),
        format=kind,
        sys_inputs={"report": text, **{f"figure:{name}": svg for name, svg in figures.items()}},
        pdf_standards="a-2b" if kind == "pdf" else [],
    )


def _without_font(template: Path, text: str) -> str:
    """Typst reports one missing glyph a source line, so each character gets a line."""
    characters = sorted(character for character in set(text) if not character.isascii())
    probe = "".join(f'#"\\u{{{ord(character):x}}}" \\\n' for character in characters)
    try:
        typst.compile(probe.encode(), font_paths=fonts(template), pdf_standards="a-2b")
    except typst.TypstError as error:
        lines = {int(line) for line in re.findall(r"\.typ:(\d+):", error.diagnostic)}
        return "".join(characters[line - 1] for line in sorted(lines))
    return ""


def _template_fault(error: typst.TypstError) -> UserError:
    places = re.findall(r"[^\s]+\.typ:\d+", error.diagnostic)
    where = ", ".join(dict.fromkeys(places[:1] + places[-1:])) or "report.typ"
    return UserError(
        _("The report could not be typeset at {where}: {error}.", where=where, error=error.message)
    )
